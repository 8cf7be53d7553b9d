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
/// before, and does not check a list again that is the same as the last.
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
    bool is_written;
  };
  class Checker;

  void require_no_overlap();
  void require_distinct_noise();

  std::optional<Body> body_;  ///< set once `given_` has passed
  std::vector<Buffers> given_;
  std::vector<Operands> operands_;
  std::vector<Extent> extents_;
  std::vector<std::pair<std::uint64_t, std::size_t>> keys_;  ///< of noise, each with its tensor
  unsigned formats_ = 0;                                     ///< a bit for each parameter's format
};

}  // namespace truestep::fast
