#include "truestep/oracle/judge/dense_matrices.h"

#include <algorithm>
#include <cmath>

#include "truestep/oracle/judge/trial.h"

namespace truestep::oracle {
namespace {

/// The step on one block, with other values for one of its reductions.
class Supposition {
 public:
  Supposition(const StepModel& step, std::size_t reduction, const Block& block,
              const Target& target)
      : step_(step), reduction_(reduction), target_(target) {
    for (const Reduced& one : step.sums->reductions) {
      const bool is_replaced = sums_.reductions.size() == reduction;
      sums_.reductions.push_back(is_replaced ? Reduced{.first = block.first} : one);
    }
    sums_.may_spread_nan = step.sums->may_spread_nan;
    step_.sums = &sums_;
  }
  Supposition(const Supposition&) = delete;
  Supposition& operator=(const Supposition&) = delete;

  template <class Value>
  Counts run(const Block& block, const Value& value_at) {
    std::vector<Bounds>& values = sums_.reductions[reduction_].values;
    values.clear();
    for (std::size_t i = 0; i < block.size; ++i) values.push_back(value_at(i));
    return target_.judge(step_, block);
  }

 private:
  StepModel step_;
  StepSums sums_;
  std::size_t reduction_;
  const Target& target_;
};

// If the errors have a Frobenius norm of at most R, no more than a quarter of n entries can err by
// more than 2 R / sqrt(n).
Counts judge_jointly(const StepModel& step, std::size_t reduction, const Block& block,
                     const Target& target) {
  Trial narrowed(block);
  const Counts each = target.judge(step, block);
  if (each.outside > 0) return each;
  const Reduced& wide = step.sums->reductions[reduction];
  const double radius = 2 * wide.joint.radius / std::sqrt(static_cast<double>(block.size));
  const Counts together =
      Supposition(step, reduction, block, target).run(narrowed.block, [&](std::size_t i) {
        const auto [lo, hi] = wide.values[block.first + i];
        const double middle = lo + (hi - lo) / 2;
        const double half_width = radius + 0x1p-50 * (hi - lo);
        if (!wide.joint.is_member[block.first + i]) return Bounds{lo, hi};
        return Bounds{std::max(lo, middle - half_width), std::min(hi, middle + half_width)};
      });
  if (4 * together.outside <= block.size) return each;
  narrowed.adopt();
  return together;
}

/// The two neighbouring numbers of the format around a value.
Bounds neighbours_of(double value, Format format) {
  const double size = std::max(std::abs(value), info(format).smallest_normal);
  const double spacing = 2 * info(format).unit_roundoff * std::ldexp(1.0, std::ilogb(size));
  const double inner = std::floor(std::abs(value) / spacing) * spacing;
  return value < 0 ? Bounds{-inner - spacing, -inner} : Bounds{inner, inner + spacing};
}

// Both ends of the parameter's range are monotone in the entry. So a parameter that lies between
// the ranges of two neighbouring 16-bit numbers comes of none.
Counts judge_on_the_lattice(const StepModel& step, std::size_t reduction, const Block& block,
                            const Target& target) {
  Supposition supposing(step, reduction, block, target);
  Trial at_zero(block), at_one(block), below(block), above(block);
  Counts counts = target.judge(step, block);
  if (counts.outside > 0) return counts;
  supposing.run(at_zero.block, [](std::size_t /*i*/) { return Bounds{0, 0}; });
  supposing.run(at_one.block, [](std::size_t /*i*/) { return Bounds{1, 1}; });
  const auto range_in = [](const Trial& trial, std::size_t i) {
    return Bounds{trial.block.allowed_x.lo[i], trial.block.allowed_x.hi[i]};
  };
  std::vector<Bounds> around(block.size);
  for (std::size_t i = 0; i < block.size; ++i) {
    const Bounds zero = range_in(at_zero, i), one = range_in(at_one, i);
    const double entry =
        (2 * block.new_x[i] - zero.lo - zero.hi) / (one.lo + one.hi - zero.lo - zero.hi);
    if (std::isfinite(entry))
      around[i] = neighbours_of(entry, step.sums->reductions[reduction].lattice.value());
  }
  supposing.run(below.block, [&](std::size_t i) { return Bounds{around[i].lo, around[i].lo}; });
  supposing.run(above.block, [&](std::size_t i) { return Bounds{around[i].hi, around[i].hi}; });
  for (std::size_t i = 0; i < block.size; ++i) {
    Bounds low = range_in(below, i), high = range_in(above, i);
    if (high.lo < low.lo) std::swap(low, high);
    const double seen = block.new_x[i];
    if (!(low.hi < seen && seen < high.lo)) continue;
    const Bounds nearer = seen - low.hi < high.lo - seen ? low : high;
    block.allowed_x.lo[i] = nearer.lo;
    block.allowed_x.hi[i] = nearer.hi;
    counts.add({.judged = 1, .outside = 1, .param_outside = 1, .lowest_outside = 0}, i);
  }
  return counts;
}

}  // namespace

Counts judge_with_dense_matrices(const StepModel& step, const Block& block, const Target& target) {
  for (const program::Iteration& iteration : step.program->iterations) {
    const Reduced& result = step.sums->reductions[iteration.reduction];
    if (!result.is_dense) continue;
    Counts counts = result.lattice ? judge_on_the_lattice(step, iteration.reduction, block, target)
                    : result.joint.is_member.empty()
                        ? target.judge(step, block)
                        : judge_jointly(step, iteration.reduction, block, target);
    counts.dense = block.size;
    return counts;
  }
  return target.judge(step, block);
}

}  // namespace truestep::oracle
