#include "truestep/properties/refutation/steady.h"

#include <algorithm>

namespace truestep::properties {

SteadyMoves::SteadyMoves(const Circuit& circuit, double x)
    : machine_(circuit), state_(machine_.first_state()), x_(x) {
  machine_.set_step(1);  // the first step can differ in kind from all others
}

double SteadyMoves::operator()(double g) {
  const double move = machine_.step(x_, g, state_) - x_;
  for (double& value : state_) {
    if (std::abs(value) < 0x1p-1000) value = 0;  // subnormal numbers are slow
  }
  if (!has_begun_) machine_.set_step(0x1p30);
  has_begun_ = true;
  return move;
}

std::int64_t patience_for(const Circuit& circuit) {
  double steps = 0x1p15;
  for (const Line& line : circuit.lines) {
    if (line.number > 0 && line.number < 1) steps = std::max(steps, 32 / (1 - line.number));
  }
  return static_cast<std::int64_t>(std::min(steps, 0x1p22));
}

std::optional<SteadyPeriod> steady_period(const Circuit& circuit, const Period& period, double x) {
  SteadyMoves move(circuit, x);
  std::vector<double> before, largest(move.state().size());
  const std::int64_t length = period.length(), patience = patience_for(circuit) + 3 * length;
  for (std::int64_t steps = 0; steps < patience; steps += length) {
    before = move.state();
    SteadyPeriod last{.after = steps};
    period.for_each([&](double g) {
      const double moved = move(g);
      last.drift += moved;
      last.travel += std::abs(moved);
      last.dip = std::max(last.dip, -last.drift);
    });
    if (!std::isfinite(last.travel)) break;
    bool repeats = steps > 0;
    for (std::size_t k = 0; k < before.size(); ++k) {
      largest[k] = std::max(largest[k], std::abs(move.state()[k]));
      repeats &= std::abs(move.state()[k] - before[k]) <= 0x1p-36 * largest[k];
    }
    if (repeats) return last;
  }
  return std::nullopt;
}

}  // namespace truestep::properties
