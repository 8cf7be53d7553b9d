// Highway compiles this file once per instruction set. Only those with a fused multiply-add get
// vector loops: elsewhere MulAdd rounds twice, and the scalar loops are used instead.

#include "truestep/fast/cpu/targets.h"

#include <array>
#include <utility>

#include "truestep/fast/norm_order.h"
#include "truestep/fast/scalar_ops.h"

#ifndef HWY_DISABLED_TARGETS
#define HWY_COMPILE_ALL_ATTAINABLE  // also those below a -march baseline
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_SVE_256 | HWY_SVE2_128)
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "truestep/fast/cpu/targets.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#undef TRUESTEP_KERNEL
#define TRUESTEP_KERNEL HWY_INLINE

// On x86, GCC leaves instructions in the source's order unless asked. Before version 12 this
// attribute would also drop -ffp-contract=off.
#if HWY_ARCH_X86 && HWY_COMPILER_GCC_ACTUAL >= 1200
#define TRUESTEP_INTERLEAVE [[gnu::optimize("schedule-insns", "sched-pressure")]]
#else
#define TRUESTEP_INTERLEAVE
#endif

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3 || \
    (HWY_ARCH_ARM_A64 && (HWY_TARGET & (HWY_NEON | HWY_SVE | HWY_SVE2)))
HWY_BEFORE_NAMESPACE();
namespace truestep::fast::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
// clang-format off
#include "truestep/fast/cpu/vector_ops-inl.h"
#include "truestep/fast/arithmetic-inl.h"
#include "truestep/fast/cpu/loops-inl.h"
// clang-format on
constexpr Target kTarget = target_with<VectorOps>();
}  // namespace truestep::fast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace truestep::fast::cpu {
namespace one_lane {
// clang-format off
#include "truestep/fast/arithmetic-inl.h"
#include "truestep/fast/cpu/loops-inl.h"
// clang-format on
}  // namespace one_lane

const std::vector<Target>& supported_targets() {
  static const std::vector<Target> targets = [] {
    std::vector<Target> found;
    [[maybe_unused]] const auto offer = [&](std::int64_t bit, const char* name,
                                            const Target* target) {
      if (target == nullptr || (hwy::SupportedTargets() & bit) == 0) return;
      found.emplace_back(*target).name = name;
    };
#if HWY_ARCH_X86
    offer(HWY_AVX3, "avx512", HWY_CHOOSE_AVX3(kTarget));
    offer(HWY_AVX2, "avx2", HWY_CHOOSE_AVX2(kTarget));
#elif HWY_ARCH_ARM_A64
    offer(HWY_SVE2, "sve2", HWY_CHOOSE_SVE2(kTarget));
    offer(HWY_SVE, "sve", HWY_CHOOSE_SVE(kTarget));
    offer(HWY_NEON, "neon", HWY_CHOOSE_NEON(kTarget));
#endif
    found.emplace_back(one_lane::target_with<ScalarOps>()).name = "scalar";
    return found;
  }();
  return targets;
}

}  // namespace truestep::fast::cpu
#endif
