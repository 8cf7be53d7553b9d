#pragma once

// A rule on one number, at fixed settings, as a straight line of real operations. It is the same at
// every step, and the step's number is one of its inputs.

#include <array>
#include <string>
#include <vector>

#include "truestep/rules/rule.h"

namespace truestep::properties {

// clang-format off
enum class Gate : std::uint8_t {
  number, step, parameter, gradient, state,
  add, subtract, multiply, divide, negate, sqrt, max, exp, log, cos, power,
  if_less,  ///< of a, b, and its values where a < b and where not
};
// clang-format on

/// What a value depends on. Each includes those before it.
enum class Depends : std::uint8_t { on_nothing, on_the_step, on_data };

struct Line {
  Gate gate = Gate::number;
  std::vector<std::size_t> in;  ///< earlier lines
  double number = 0;
  std::size_t state = 0;
  Depends depends = Depends::on_nothing;
};

struct Circuit {
  struct State {
    std::string name;
    double first = 0;
    std::size_t next = 0;  ///< a line
  };

  std::vector<Line> lines;
  std::size_t new_x = 0;
  std::vector<State> state;  ///< only what x depends on

  /// Whether x is more to the step than where it starts from, as with weight decay.
  [[nodiscard]] bool reads_x() const;
  /// Whether t is only an exponent of a number from 0 to 1, or compared with a number, after a
  /// number is added to it at most.
  [[nodiscard]] bool uses_t_plainly() const;
};

/// Each setting and number is its nearest double, and a tensor has one element. Throws Unsupported
/// for a rule with a matrix iteration, or with `mod`.
Circuit circuit_of(const Rule& rule);

/// A circuit on values of type V. `Math` has V's functions, under the gates' names.
template <class V, class Math>
class Machine {
 public:
  explicit Machine(const Circuit& circuit, Math math = {})
      : circuit_(circuit), math_(math), values_(circuit.lines.size()) {
    for (std::size_t k = 0; k < values_.size(); ++k)
      order_[static_cast<std::size_t>(circuit.lines[k].depends)].push_back(k);
    run(Depends::on_nothing);
  }

  [[nodiscard]] std::vector<V> first_state() const {
    std::vector<V> state;
    for (const Circuit::State& one : circuit_.state) state.emplace_back(one.first);
    return state;
  }

  /// Later steps have this number, until it is set again.
  void set_step(const V& t) {
    t_ = &t;
    run(Depends::on_the_step);
  }

  /// Gives the new x.
  const V& step(const V& x, const V& g, std::vector<V>& state) {
    x_ = &x;
    g_ = &g;
    state_ = state.data();
    run(Depends::on_data);
    for (std::size_t k = 0; k < state.size(); ++k) state[k] = values_[circuit_.state[k].next];
    return values_[circuit_.new_x];
  }

 private:
  void run(Depends level) {
    for (const std::size_t k : order_[static_cast<std::size_t>(level)])
      values_[k] = value_of(circuit_.lines[k]);
  }

  [[nodiscard]] V value_of(const Line& line) const {
    const auto in = [&](std::size_t k) -> const V& { return values_[line.in[k]]; };
    // clang-format off
    switch (line.gate) {
      case Gate::number: return V(line.number);
      case Gate::step: return *t_;
      case Gate::parameter: return *x_;
      case Gate::gradient: return *g_;
      case Gate::state: return state_[line.state];
      case Gate::add: return in(0) + in(1);
      case Gate::subtract: return in(0) - in(1);
      case Gate::multiply: return in(0) * in(1);
      case Gate::divide: return math_.divide(in(0), in(1));
      case Gate::negate: return -in(0);
      case Gate::sqrt: return math_.sqrt(in(0));
      case Gate::max: return math_.max(in(0), in(1));
      case Gate::exp: return math_.exp(in(0));
      case Gate::log: return math_.log(in(0));
      case Gate::cos: return math_.cos(in(0));
      case Gate::power: return math_.power(in(0), in(1));
      default: return math_.if_less(in(0), in(1), in(2), in(3));
    }
    // clang-format on
  }

  const Circuit& circuit_;
  Math math_;
  std::vector<V> values_;
  std::array<std::vector<std::size_t>, 3> order_;
  const V *t_ = nullptr, *x_ = nullptr, *g_ = nullptr, *state_ = nullptr;
};

}  // namespace truestep::properties
