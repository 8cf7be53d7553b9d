#pragma once

#include <cstddef>
#include <cstdint>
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

struct Capabilities {
  std::vector<Format> formats;
  bool any_shape = false;     ///< otherwise one dimension only
  bool tensor_lists = false;  ///< several tensors in one step
  bool readable_state = false;
  bool settable_state = false;
  std::vector<SetKind> sets;  ///< the sets that it can project onto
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

  /// One tensor per parameter; a scalar state has the empty shape and one value.
  /// The momentum buffer has the template's sign, even where the dialect stores it negated.
  [[nodiscard]] virtual Tensors state(Slot /*slot*/) const {
    throw Unsupported(name() + " does not show its state");
  }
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
