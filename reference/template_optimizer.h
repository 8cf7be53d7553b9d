#pragma once

#include <span>
#include <vector>

#include "truestep/reference/vectors.h"
#include "truestep/rules/state.h"

namespace truestep::reference {

/// One element's state before step 1.
template <class S>
PerSlot<S> initial_state(const Rule& rule) {
  PerSlot<S> state;
  for (const Slot slot : kSlots) {
    state[slot] = to_scalar<S>(initial_value(rule.axes, rule.settings, slot));
  }
  return state;
}

/// The library template with its exact meaning, over a list of tensors. S is Real or double.
/// A set constrains each tensor on its own.
template <class S>
class TemplateOptimizer {
 public:
  TemplateOptimizer(Rule rule, const std::vector<Index>& sizes);

  void step(std::int64_t t, const Settings& settings, std::span<Vector<S>> params,
            std::span<const Vector<S>> grads);

  /// One entry per element. Every element has its own copy of a scalar state.
  [[nodiscard]] std::span<PerSlot<S>> state(std::size_t tensor) { return state_.at(tensor); }
  [[nodiscard]] std::span<const PerSlot<S>> state(std::size_t tensor) const {
    return state_.at(tensor);
  }

  /// The diagonal of H in the latest step; ones for a rule that does not divide.
  [[nodiscard]] const Vector<S>& metric(std::size_t tensor) const { return metric_.at(tensor); }

  /// Call after loading a momentum buffer, so that the next step does not count as the first.
  void mark_buffer_loaded() { buffer_is_new_ = false; }

 private:
  Rule rule_;
  std::vector<std::vector<PerSlot<S>>> state_;
  std::vector<Vector<S>> metric_;
  bool buffer_is_new_ = true;
};

extern template class TemplateOptimizer<Real>;
extern template class TemplateOptimizer<double>;

}  // namespace truestep::reference
