#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "truestep/rules/error.h"
#include "truestep/rules/rule.h"

namespace truestep {

/// Values in row-major order. A double holds every value of every format exactly.
struct Tensor {
  std::vector<std::size_t> shape;
  std::vector<double> values;

  bool operator==(const Tensor&) const = default;
};
using Tensors = std::vector<Tensor>;

/// What a subject can opt in to, beyond plain steps. Those that need a Request are marked.
enum class Ability : std::uint8_t {
  groups,             ///< each tensor has its own settings; a Request
  mixed_dtypes,       ///< and its own format
  missing_gradients,  ///< a tensor without a gradient is left alone; a Request
  loss_scaling,       ///< scaled gradients, and steps skipped on overflow; a Request
  strides,            ///< transposed, sliced and channels-last arrays
  misaligned,         ///< arrays that are aligned to one element only
  huge,               ///< a tensor of more than 2^31 elements
  options,            ///< it has every option of its dialect, so ignoring one is a fault
  writes_gradient,    ///< it may change the gradient by design
  large,              ///< a tensor of more than 2^22 elements
  processes,          ///< renew() starts a new process
  checkpoints,        ///< it has save() and load()
  sparse_gradients,   ///< it can be sent one, and may refuse it
  default_dtype,      ///< its framework has a default dtype that can be changed; a Request
};

struct Capabilities {
  std::vector<Format> formats;
  bool any_shape = false;     ///< otherwise one dimension only
  bool tensor_lists = false;  ///< several tensors in one step
  bool readable_state = false;
  bool settable_state = false;
  std::vector<SetKind> sets;  ///< the sets that it can project onto
  std::set<Ability> abilities;
  std::set<Setting> fixed;  ///< it cannot be told these, so they stay as its rule has them
  /// A compiler writes its loops anew for each shape, which is slow and leaves it no tails to miss.
  bool compiles_each_shape = false;
  bool recovers = false;  ///< after a SubjectFailure, start() still begins a fresh run

  [[nodiscard]] bool has(Ability ability) const { return abilities.contains(ability); }
};

/// How an array lies in memory. A huge one holds the tensor's values at its two ends and around
/// element 2^31, and zeros elsewhere; a large one does so around 2^22. A sparse gradient is a
/// contiguous one, from which the subject leaves out the rows that are all zero.
enum class Layout : std::uint8_t {
  contiguous,
  transposed,
  sliced,
  channels_last,
  misaligned,
  huge,
  large,
  sparse
};

/// Whether the array has more elements than the tensor has values.
constexpr bool is_padded(Layout layout) {
  return layout == Layout::huge || layout == Layout::large;
}

struct Placement {
  Format format = Format::float32;
  Layout param = Layout::contiguous, grad = Layout::contiguous, state = Layout::contiguous;

  bool operator==(const Placement&) const = default;
};

/// One tensor's part in a step.
struct Turn {
  std::int64_t t = 1;
  Settings settings;
  bool has_gradient = true;
};

/// A step in full. The gradients are `grad_scale` times too large, and on `overflow` nothing may
/// change.
struct Request {
  std::vector<Turn> turns;
  double grad_scale = 1;
  bool overflow = false;
  bool narrow_default = false;  ///< the framework's default dtype is bfloat16 during the step
};

/// The subject crashed, hung or answered nonsense. That is its fault, not the caller's.
class SubjectFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Anything that steps: the reference, a kernel of ours, or someone else's optimizer.
/// A request beyond its capabilities throws Unsupported.
class Subject {
 public:
  virtual ~Subject() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual Capabilities capabilities() const = 0;

  /// Begins a fresh run, with the rule's initial state, for tensors shaped like `params`.
  virtual void start(const Rule& rule, Format format, const Tensors& params) = 0;

  /// Takes step number `t` (the first is 1) from `params`, in place, with these settings.
  virtual void step(std::int64_t t, const Settings& settings, Tensors& params,
                    const Tensors& grads) = 0;

  /// start() and step() in full. The defaults serve a subject without abilities.
  virtual void start_placed(const Rule& rule, const std::vector<Placement>& placements,
                            const Tensors& params) {
    start(rule, placements.at(0).format, params);
  }
  /// Leaves `grads` as the subject left them. Returns the memory that it had no right to write, in
  /// words, or nothing.
  virtual std::string answer(const Request& request, Tensors& params, Tensors& grads) {
    step(request.turns.at(0).t, request.turns.at(0).settings, params, grads);
    return "";
  }
  /// Goes on in a new process with this many threads, or with the default for 0.
  virtual void renew(int /*threads*/) { throw Unsupported(name() + " is not a process"); }
  /// Makes its count say that this many steps were taken. One that goes by `t` has nothing to do.
  virtual void set_count(std::int64_t /*steps*/) {}
  /// Keeps a checkpoint in its own format, step counts included, which outlasts start().
  virtual void save() { throw Unsupported(name() + " has no checkpoints"); }
  virtual void load() { throw Unsupported(name() + " has no checkpoints"); }

  /// One tensor per parameter; a scalar state has the empty shape and one value, and state that a
  /// tensor of that shape does not have is empty.
  /// The momentum buffer has the formula's sign, even where the dialect stores it negated.
  [[nodiscard]] virtual Tensors state(Slot /*slot*/) const {
    throw Unsupported(name() + " does not show its state");
  }
  /// Where state() shows quantised state as codes, one for each element, the scales of its blocks.
  [[nodiscard]] virtual Tensors scales(Slot /*slot*/) const { return {}; }

  virtual void set_state(Slot /*slot*/, const Tensors& /*values*/) {
    throw Unsupported(name() + " cannot load state");
  }
};

/// Throws InputError unless the two lists have the same length and tensor sizes.
inline void require_same_sizes(const Tensors& expected, const Tensors& given, const char* what) {
  bool same = expected.size() == given.size();
  for (std::size_t i = 0; same && i < given.size(); ++i) {
    same = expected[i].values.size() == given[i].values.size();
  }
  if (!same) throw InputError(std::string(what) + " do not have the sizes that the run began with");
}

}  // namespace truestep
