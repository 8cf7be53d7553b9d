#pragma once

// The envelope applied to one step of a run of neighbouring elements.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "truestep/oracle/envelope/bias.h"
#include "truestep/oracle/envelope/doubt.h"
#include "truestep/oracle/envelope/step_model.h"

namespace truestep::oracle {

struct Range {
  double* lo = nullptr;
  double* hi = nullptr;
};

/// How far each number of a block may be from the true one. Null where they are exact.
struct Radii {
  const double* grad = nullptr;
  const double* x = nullptr;
  const double* new_x = nullptr;
  PerSlot<const double*> before, after;

  bool operator==(const Radii&) const = default;
};

/// State that elements share, as a row's or a tensor's, is repeated for each of them.
struct Block {
  std::size_t first = 0;  ///< in the tensor
  std::size_t size = 0;
  const double* grad = nullptr;
  const double* x = nullptr;
  const double* new_x = nullptr;
  /// The state as the trace shows it; null where it is hidden.
  PerSlot<const double*> before, after;
  /// Written: what the step allows. For hidden state it is also read, as the state before.
  /// Null for state that the rule does not keep.
  PerSlot<Range> state;
  Range allowed_x;
  /// The parameter with its hidden part, if the profile has one: read, and then written.
  Range carried;
  Radii radius;
  bool is_exact = true;  ///< it has no radius

  /// So many of its elements, from this one of the tensor.
  [[nodiscard]] Block part(std::size_t begin, std::size_t count) const;
};

/// Each count is of element-steps.
struct Counts {
  static constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();

  std::uint64_t total = 0;
  std::uint64_t judged = 0;
  std::uint64_t outside = 0;  ///< in the parameter or in any state that is shown
  std::uint64_t param_outside = 0;
  std::uint64_t outside_and_still = 0;  ///< the parameter had to move, and did not
  std::uint64_t moved = 0;              ///< judged, and the parameter changed
  std::uint64_t stalled = 0;            ///< a real step that rounding is allowed to lose, and lost
  std::uint64_t dense = 0;             ///< in a matrix whose iteration is not judged entry by entry
  PerDoubt<std::uint64_t> doubts;      ///< where each arose; it then lasts while state is hidden
  std::size_t lowest_outside = kNone;  ///< element numbers
  std::size_t highest_outside = 0;
  Bias bias;

  /// Adds counts whose element numbers start at `offset`.
  void add(const Counts& other, std::size_t offset);
  bool operator==(const Counts&) const = default;
};

/// A step's reductions while their terms come in.
struct TermSums {
  std::vector<std::vector<TermSum>> reductions;
  bool may_spread_nan = false;
};

/// The envelope on one instruction set. All give the same bits.
struct Target {
  const char* name;
  std::function<Counts(const StepModel& model, const Block& block)> judge;
  /// Adds the block's terms to the reductions of one of the program's stages.
  void (*add)(const StepModel& model, const Block& block, std::size_t stage, TermSums& sums);
};

/// Those that this machine can run, fastest first.
std::vector<std::string> envelope_targets();

/// One of them, or the first if `name` is empty.
const Target& target_named(const std::string& name);

}  // namespace truestep::oracle
