// A witness's steps, taken again by the exact reference.

#include "truestep/properties/conjectures/examiner.h"
#include "truestep/reference/exact_optimizer.h"

namespace truestep::properties::conjectures {
namespace {

constexpr unsigned kReferenceDigits = 200;

reference::Vector<reference::Real> reals_of(std::span<const double> numbers) {
  reference::Vector<reference::Real> vector(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i)
    vector[static_cast<reference::Index>(i)] = reference::Real(Number::binary(numbers[i]).text());
  return vector;
}

/// To 40 digits, of the number or of 1. This can withhold a violation, but never makes one.
bool is_the_same(const Sure& ours, const reference::Real& theirs) {
  const std::string text = theirs.str(80, std::ios::scientific);
  const bool is_a_double = parse_double(text).has_value() && isfinite(theirs);
  if (!is_a_double && !(abs(theirs) < 1)) return false;
  const Sure other = is_a_double ? Sure(Number::decimal(text)) : Sure(0.0);
  const Sure gap = ours - other, room = larger(Sure(1.0), larger(other, -other)) * Sure(1e-40);
  return order_of(larger(gap, -gap), room) == Order::less;
}

}  // namespace

bool Examiner::reference_agrees(const Instance& instance) {
  const Rule rule = rule_of(question_, instance);
  const Shape& shape = question_.shapes[instance.shape];
  const std::size_t size = instance.start.size();
  const reference::WorkingPrecision digits(kReferenceDigits);
  const Sure::Precision bits(2048);
  Machine<Sure> machine(question_, shape);
  machine.begin(instance);
  try {
    reference::ExactOptimizer<reference::Real> optimizer(rule, {shape});
    reference::Vector<reference::Real> x = reals_of(instance.start);
    for (std::size_t t = 0; t < instance.steps(); ++t) {
      const auto g = reals_of(std::span(instance.gradients).subspan(t * size, size));
      optimizer.step(static_cast<std::int64_t>(t) + 1, rule.settings, {&x, 1}, {&g, 1});
      if (!machine.step()) return false;
    }
    for (std::size_t i = 0; i < size; ++i) {
      if (!is_the_same(machine.at(question_.graph.new_x, i), x[static_cast<reference::Index>(i)]))
        return false;
      for (const Slot slot : kSlots) {
        const std::vector<reference::Real>& state = optimizer.state(0, slot);
        if (state.empty()) continue;
        const std::size_t index = machine.grid().index(question_.formula->state[slot].extent, i);
        if (!is_the_same(machine.at(question_.graph.new_state[slot], i), state[index]))
          return false;
      }
    }
  } catch (const program::Undefined&) {
    return false;
  }
  return true;
}

}  // namespace truestep::properties::conjectures
