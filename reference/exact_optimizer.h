#pragma once

#include <span>
#include <vector>

#include "truestep/reference/exact.h"
#include "truestep/reference/vectors.h"
#include "truestep/rules/state.h"

namespace truestep::reference {

/// A rule's program with its exact meaning, over a list of tensors. S is Real or double.
/// A set constrains each tensor on its own.
template <class S>
class ExactOptimizer {
 public:
  using Shape = std::vector<std::size_t>;

  /// `format` is only what epsilon(x) is taken from.
  ExactOptimizer(Rule rule, const std::vector<Shape>& shapes, Format format = Format::float64);

  /// If it throws, no tensor and no state has changed.
  void step(std::int64_t t, const Settings& settings, std::span<Vector<S>> params,
            std::span<const Vector<S>> grads);

  /// In the state's own shape, and empty if the tensor has none.
  [[nodiscard]] std::vector<S>& state(std::size_t tensor, Slot slot) {
    return tensors_.at(tensor).state[slot];
  }
  [[nodiscard]] const std::vector<S>& state(std::size_t tensor, Slot slot) const {
    return tensors_.at(tensor).state[slot];
  }

  /// The diagonal of H in the latest step; ones for a rule that does not divide.
  [[nodiscard]] const Vector<S>& metric(std::size_t tensor) const {
    return tensors_.at(tensor).metric;
  }

  /// Call after loading a momentum buffer, so that the next step does not count as the first.
  void mark_buffer_loaded() { buffer_is_new_ = false; }

 private:
  struct TensorRun {
    formula::TensorFacts facts;
    formula::Specialization run;
    PerSlot<std::vector<S>> state, next_state;
    Vector<S> next_x, metric;
    std::vector<std::vector<S>> reduced;
    program::Interpreter<ExactAlgebra<S>, ExactOps<S>, S> interpreter;
  };

  void run_element(TensorRun& tensor, std::span<const program::Register> code, const Vector<S>& x,
                   const Vector<S>& g, Index i);
  void reduce(std::size_t stage, std::span<Vector<S>> params, std::span<const Vector<S>> grads);
  void iterate(std::size_t stage, const Settings& settings, TensorRun& tensor);
  void update(TensorRun& tensor, const Vector<S>& x, const Vector<S>& g);

  Rule rule_;
  std::shared_ptr<const formula::Formula> formula_;
  std::vector<TensorRun> tensors_;
  bool buffer_is_new_ = true;
};

extern template class ExactOptimizer<Real>;
extern template class ExactOptimizer<double>;

}  // namespace truestep::reference
