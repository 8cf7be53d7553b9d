#pragma once

// A named rule's program on one coordinate, in any arithmetic.

#include "truestep/properties/case.h"
#include "truestep/reference/exact.h"
#include "truestep/rules/state.h"

namespace truestep::properties {

template <class S>
PerSlot<S> initial_state(const Rule& rule) {
  PerSlot<S> state;
  for (const Slot slot : kSlots)
    state[slot] = reference::to_scalar<S>(initial_value(rule, rule.settings, slot));
  return state;
}

/// Step t, ready to be taken from any state.
template <class Algebra, class Ops, class S>
class CoordinateStep {
 public:
  CoordinateStep(const Rule& rule, const Settings& settings, std::int64_t t, Algebra algebra = {}) {
    const formula::TensorFacts coordinate{formula::Grid({1})};
    interpreter_.begin_step(program::program_at(rule, settings, t, coordinate),
                            {settings, t, coordinate}, algebra);
  }

  /// Gives the new x.
  S operator()(const S& x, const S& g, PerSlot<S>& state) {
    const program::Program& program = interpreter_.program();
    const auto read = [&](program::Op op, int index) -> const S& {
      if (op < program::Op::state) return op == program::Op::gradient ? g : x;
      return op == program::Op::state ? state[static_cast<Slot>(index)] : squared_norm_;
    };
    for (const program::Stage& stage : program.stages) {
      interpreter_.run(stage.code, read);
      squared_norm_ = interpreter_.result(stage.terms.at(0).value);
    }
    interpreter_.run(program.update, read);
    for (const Slot slot : kSlotsOfAxes) {
      if (const auto& result = program.new_state[slot]) state[slot] = interpreter_.result(*result);
    }
    return interpreter_.result(program.new_x);
  }

 private:
  program::Interpreter<Algebra, Ops, S> interpreter_;
  S squared_norm_{0};
};

/// With eta = 1 and no set. Without weight decay, a step from 0 is then the move per unit of eta.
inline Case per_unit_step(Case instance) {
  instance.rule.settings[Setting::lr] = Number::binary(1);
  instance.rule.schedule = Schedule::constant;
  instance.rule.set = {};
  return instance;
}

}  // namespace truestep::properties
