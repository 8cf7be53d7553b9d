// Highway compiles this file once per instruction set. Intervals are structs of two vectors, which
// SVE does not allow, so Arm uses NEON. Elements left over from whole vectors take the scalar path.

#include "truestep/oracle/envelope/block.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "truestep/oracle/envelope/scalar_lanes.h"
#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

#ifndef HWY_DISABLED_TARGETS
#define HWY_COMPILE_ALL_ATTAINABLE  // also those below a -march baseline
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "truestep/oracle/envelope/block.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#undef TRUESTEP_INLINE
#define TRUESTEP_INLINE HWY_INLINE

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3 || (HWY_ARCH_ARM_A64 && HWY_TARGET == HWY_NEON)
HWY_BEFORE_NAMESPACE();
namespace truestep::oracle::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
// clang-format off
#include "truestep/oracle/envelope/vector_lanes-inl.h"
#include "truestep/oracle/envelope/primitives-inl.h"
#include "truestep/reference/template/update-inl.h"
#include "truestep/oracle/envelope/inexact-inl.h"
#include "truestep/oracle/envelope/stores-inl.h"
#include "truestep/oracle/envelope/judge_block-inl.h"
// clang-format on

Counts judge_block(const StepModel& model, const Block& block) {
  Counts counts{.total = block.size};
  const std::size_t rest = model.budgets.stores_plainly && block.is_exact()
                               ? judge_vectors<VectorLanes>(model, block, 0, counts)
                               : 0;
  judge_vectors<ScalarLanes>(model, block, rest, counts);
  return counts;
}
}  // namespace truestep::oracle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace truestep::oracle {
namespace scalar {
// clang-format off
#include "truestep/oracle/envelope/primitives-inl.h"
#include "truestep/reference/template/update-inl.h"
#include "truestep/oracle/envelope/inexact-inl.h"
#include "truestep/oracle/envelope/stores-inl.h"
#include "truestep/oracle/envelope/judge_block-inl.h"
#include "truestep/oracle/envelope/factored-inl.h"
// clang-format on

Counts judge_block(const StepModel& model, const Block& block) {
  Counts counts{.total = block.size};
  judge_vectors<ScalarLanes>(model, block, 0, counts);
  return counts;
}
}  // namespace scalar

namespace {

std::vector<std::pair<std::string, JudgeBlock>> supported_judges() {
  std::vector<std::pair<std::string, JudgeBlock>> found;
  [[maybe_unused]] const auto offer = [&](std::int64_t bit, const char* name, JudgeBlock judge) {
    if (judge != nullptr && (hwy::SupportedTargets() & bit) != 0) found.emplace_back(name, judge);
  };
#if HWY_ARCH_X86
  offer(HWY_AVX3, "avx512", HWY_CHOOSE_AVX3(judge_block));
  offer(HWY_AVX2, "avx2", HWY_CHOOSE_AVX2(judge_block));
#elif HWY_ARCH_ARM_A64
  offer(HWY_NEON, "neon", HWY_CHOOSE_NEON(judge_block));
#endif
  found.emplace_back("scalar", scalar::judge_block);
  return found;
}

const std::vector<std::pair<std::string, JudgeBlock>>& judges() {
  static const auto supported = supported_judges();
  return supported;
}

}  // namespace

std::vector<std::string> envelope_targets() {
  std::vector<std::string> names;
  for (const auto& [name, judge] : judges()) names.push_back(name);
  return names;
}

JudgeBlock block_judge(const std::string& target) {
  for (const auto& [name, judge] : judges()) {
    if (target.empty() || target == name) return judge;
  }
  throw Unsupported("this machine has no target " + quote(target));
}

Counts judge_factored(const StepModel& model, const Block& block) {
  return scalar::judge_factored(model, block);
}

Bounds norm_of_block(const StepModel& model, const Block& block) {
  PerDoubt<std::uint64_t> counted_in_the_update;
  scalar::Envelope<ScalarLanes> ops(model.budgets, counted_in_the_update);
  Bounds sum;
  for (std::size_t i = 0; i < block.size; ++i) {
    auto x = scalar::load_within(ops, block.x[i], scalar::radius_at(block.radius.x, i),
                                 model.budgets.param);
    if (model.budgets.arithmetic.carries())
      x = scalar::visible_or_hidden(x,
                                    scalar::hidden_before(model.budgets, {kNaN, kNaN}, block.x[i]));
    const auto grad = scalar::load_within(
        ops, block.grad[i], scalar::radius_at(block.radius.grad, i), model.budgets.grad);
    const auto term = scalar::norm_term(ops, model.k, x, grad);
    sum = {sum.lo + term.lo, sum.hi + term.hi};
  }
  return widened(sum, 0, 0, static_cast<double>(block.size));
}

void Counts::add(const Counts& other, std::size_t offset) {
  total += other.total;
  judged += other.judged;
  outside += other.outside;
  param_outside += other.param_outside;
  outside_and_still += other.outside_and_still;
  moved += other.moved;
  stalled += other.stalled;
  bias.add(other.bias);
  for (const Doubt doubt : kDoubts) doubts[doubt] += other.doubts[doubt];
  if (other.outside == 0) return;
  lowest_outside = std::min(lowest_outside, other.lowest_outside + offset);
  highest_outside = std::max(highest_outside, other.highest_outside + offset);
}

}  // namespace truestep::oracle
#endif
