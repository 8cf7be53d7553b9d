#pragma once

#include <optional>
#include <span>
#include <vector>

#include "truestep/fast/buffers.h"
#include "truestep/fast/operands.h"
#include "truestep/rules/rule.h"

namespace truestep::fast {

inline bool count_their_own_steps(std::span<const Buffers> tensors) {
  return !tensors.empty() && tensors[0].steps_taken != nullptr;
}

/// Checks the tensors of one rule's steps. It allocates only for a list that is longer than any
/// before. Of a list that differs from the last only in its gradients, it checks only those.
class TensorList {
 public:
  /// Throws InputError, naming the array, if one is missing, mismatched or overlaps another.
  void assign(const Rule& rule, Body body, std::uint64_t seed, std::span<const Buffers> tensors);

  /// Throws InputError if these bytes overlap any array.
  void require_apart(const void* first, std::size_t bytes, const char* name) const;

  [[nodiscard]] std::span<const Operands> operands() const { return operands_; }
  /// Whether some tensor is computed in this format.
  [[nodiscard]] bool computes_in(Format compute) const;

 private:
  /// The addresses of one array.
  struct Extent {
    std::uintptr_t begin, end;
    std::size_t tensor;
    const char* name;
  };
  class Checker;

  void assign_written_arrays(const Rule& rule, Body body, std::uint64_t seed,
                             std::span<const Buffers> tensors);
  [[noreturn]] static void refuse_overlap(const Extent& a, const Extent& b);
  [[nodiscard]] const Extent* written_array_in(std::uintptr_t begin, std::uintptr_t end) const;
  void require_no_overlap();
  void require_distinct_noise();

  std::optional<Body> body_;  ///< set once `given_` has passed
  std::vector<Buffers> given_;
  std::vector<Operands> operands_;
  std::vector<Extent> extents_;  ///< of all but the gradients, which may overlap each other
  std::vector<std::pair<std::uint64_t, std::size_t>> keys_;  ///< of noise, each with its tensor
  unsigned formats_ = 0;                                     ///< a bit for each parameter's format
};

}  // namespace truestep::fast
