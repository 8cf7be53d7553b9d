// Highway compiles this file once per instruction set. Intervals are structs of two vectors, which
// SVE does not allow, so Arm uses NEON. single_lanes.cpp takes what vectors leave.

#include "truestep/oracle/envelope/block.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "truestep/oracle/envelope/elementary.h"
#include "truestep/oracle/envelope/stores.h"
#include "truestep/oracle/envelope/tile.h"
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
#include "truestep/oracle/envelope/general-inl.h"
#include "truestep/oracle/envelope/pass-inl.h"
#include "truestep/oracle/envelope/judge_block-inl.h"
// clang-format on

Counts judge_block(const StepModel& model, const Block& block) {
  return judge_tiles<VectorLanes>(model, block);
}

void add_block(const StepModel& model, const Block& block, std::size_t stage, TermSums& sums) {
  add_tiles<VectorLanes>(model, block, stage, sums);
}
}  // namespace truestep::oracle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace truestep::oracle {
namespace {

std::vector<Target> supported_targets() {
  std::vector<Target> found;
  [[maybe_unused]] const auto offer = [&](std::int64_t bit, const Target& target) {
    if (target.judge != nullptr && (hwy::SupportedTargets() & bit) != 0) found.push_back(target);
  };
#if HWY_ARCH_X86
  offer(HWY_AVX3, {"avx512", HWY_CHOOSE_AVX3(judge_block), HWY_CHOOSE_AVX3(add_block)});
  offer(HWY_AVX2, {"avx2", HWY_CHOOSE_AVX2(judge_block), HWY_CHOOSE_AVX2(add_block)});
#elif HWY_ARCH_ARM_A64
  offer(HWY_NEON, {"neon", HWY_CHOOSE_NEON(judge_block), HWY_CHOOSE_NEON(add_block)});
#endif
  found.push_back({"scalar", judge_on_single_lanes, add_on_single_lanes});
  return found;
}

const std::vector<Target>& targets() {
  static const auto supported = supported_targets();
  return supported;
}

}  // namespace

std::vector<std::string> envelope_targets() {
  std::vector<std::string> names;
  for (const Target& target : targets()) names.emplace_back(target.name);
  return names;
}

const Target& target_named(const std::string& name) {
  for (const Target& target : targets()) {
    if (name.empty() || name == target.name) return target;
  }
  throw Unsupported("this machine has no target " + quote(name));
}

Block Block::part(std::size_t begin, std::size_t count) const {
  Block own = *this;
  if (begin == first && count == size) return own;
  const auto advance = [&](auto*&... arrays) {
    ((arrays = arrays == nullptr ? nullptr : arrays + (begin - first)), ...);
  };
  advance(own.grad, own.x, own.new_x, own.allowed_x.lo, own.allowed_x.hi, own.carried.lo,
          own.carried.hi, own.radius.grad, own.radius.x, own.radius.new_x);
  for (const Slot slot : kSlots) {
    advance(own.before[slot], own.after[slot], own.state[slot].lo, own.state[slot].hi,
            own.radius.before[slot], own.radius.after[slot]);
  }
  own.first = begin;
  own.size = count;
  return own;
}

void Counts::add(const Counts& other, std::size_t offset) {
  total += other.total;
  judged += other.judged;
  outside += other.outside;
  param_outside += other.param_outside;
  outside_and_still += other.outside_and_still;
  moved += other.moved;
  stalled += other.stalled;
  dense += other.dense;
  bias.add(other.bias);
  for (const Doubt doubt : kDoubts) doubts[doubt] += other.doubts[doubt];
  if (other.outside == 0) return;
  lowest_outside = std::min(lowest_outside, other.lowest_outside + offset);
  highest_outside = std::max(highest_outside, other.highest_outside + offset);
}

}  // namespace truestep::oracle
#endif
