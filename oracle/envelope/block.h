#pragma once

// The envelope applied to one step of a run of neighbouring elements.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "truestep/oracle/envelope/bias.h"
#include "truestep/oracle/envelope/budgets.h"
#include "truestep/oracle/envelope/scalar_envelope.h"
#include "truestep/reference/template/coefficients.h"
#include "truestep/reference/template/factored.h"

namespace truestep::oracle {

/// Why an element cannot be judged.
enum class Doubt : std::uint8_t { not_finite, overflow, zero_divisor, negative_root };
inline constexpr std::array kDoubts{Doubt::not_finite, Doubt::overflow, Doubt::zero_divisor,
                                    Doubt::negative_root};
template <class Value>
using PerDoubt = EnumArray<Doubt, Value, kDoubts.size()>;

/// What all elements of one step share.
struct StepModel {
  const Budgets& budgets;
  reference::Coefficients<ScalarEnvelope> k;
  Bounds norm2;
  /// For Adafactor, in place of `k`. A block is then a whole tensor.
  std::optional<reference::FactoredPlan> factored;
};

/// Where in a block's state an element finds its own.
inline std::size_t state_index(const StepModel& model, Slot slot, std::size_t element) {
  if ((slot != Slot::row && slot != Slot::col) || !model.factored || !model.factored->factors)
    return element;
  const FactoredAxes& factors = *model.factored->factors;
  return (slot == Slot::row ? factors.along_row : factors.along_col).dropped_from(element);
}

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

struct Block {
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
  PerSlot<std::size_t> state_size;
  /// The parameter with its hidden part, if the profile has one: read, and then written.
  Range carried;
  Radii radius;

  [[nodiscard]] bool is_exact() const { return radius == Radii(); }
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
  PerDoubt<std::uint64_t> doubts;       ///< where each arose; it then lasts while state is hidden
  std::size_t lowest_outside = kNone;   ///< element numbers
  std::size_t highest_outside = 0;
  Bias bias;

  /// Adds counts whose element numbers start at `offset`.
  void add(const Counts& other, std::size_t offset);
  bool operator==(const Counts&) const = default;
};

using JudgeBlock = Counts (*)(const StepModel&, const Block&);

/// The instruction sets that this machine can run, fastest first. All give the same bits.
std::vector<std::string> envelope_targets();

/// The judge for one of envelope_targets(), or for the first if `target` is empty.
JudgeBlock block_judge(const std::string& target);

/// The judge of a factored rule, on any machine.
Counts judge_factored(const StepModel& model, const Block& block);

/// The reduce phase: encloses the block's part of |g|^2, but for the subject's own additions.
Bounds norm_of_block(const StepModel& model, const Block& block);

}  // namespace truestep::oracle
