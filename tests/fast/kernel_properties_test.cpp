#include "support/kernel_digest.h"
#include "support/properties.h"
#include "support/scenarios.h"
#include "truestep/fast/cpu/step.h"
#include "truestep/fast/cuda/emulated.h"
#include "truestep/oracle/check.h"

namespace truestep::testing {
namespace {

Format draw_format() { return draw(0, 1) == 0 ? Format::float32 : Format::float64; }

/// Lengths around the widths of vectors, of CUDA blocks and of the threads' blocks.
std::vector<std::size_t> draw_sizes() {
  std::vector<std::size_t> sizes{draw<std::size_t>(1, 131)};
  if (draw(0, 1) == 1) sizes.push_back(draw<std::size_t>(0, 3));
  if (draw(0, 1) == 1) sizes.push_back(draw<std::size_t>(254, 259));
  if (draw(0, 19) == 19) sizes.push_back(draw<std::size_t>(16382, 16387));
  return sizes;
}

fast::cuda::EmulatedGrid draw_grid() { return {draw(0U, 3U), draw(1U, 40U), draw(0, 1) == 1}; }

/// A pass on ordinary numbers, and nothing outside on extreme ones.
void assert_passes(Subject& subject, const std::string& rule_text) {
  RC_LOG() << subject.name() << ": " << rule_text << '\n';
  const Rule rule = parse_rule(rule_text);
  const Format format = draw_format();
  std::vector<std::size_t> sizes = draw_sizes();
  const bool show_state = draw(0, 1) == 1;
  const auto judged = [&](oracle::Recording run) {
    run.show_state = show_state;
    oracle::Report report = oracle::check(record(subject, run), rule);
    RC_LOG() << to_text(report);
    return report;
  };
  RC_ASSERT(judged(hostile_run(rule, format, sizes, draw(1, 6), draw_seed())).outside == 0U);
  sizes.push_back(17);  // a box can pin a single element, which would leave rivals standing
  RC_ASSERT(judged(ordinary_run(rule, format, sizes, draw(1, 6), draw_seed())).verdict ==
            oracle::Verdict::pass);
}

class EachKernel : public ::testing::TestWithParam<std::size_t> {};

TEST_P(EachKernel, PassesTheOracleOnEachCpuTarget) {
  for (const std::string& target : fast::cpu::targets()) {
    EXPECT_TRUE(rc::check(target, [&] {
      assert_passes(*fast::cpu::make_subject({target}), kernel_rules()[GetParam()]);
    }));
  }
}

TEST_P(EachKernel, HasTheSameBitsOnEveryTargetAndThreadCount) {
  const std::string rule = kernel_rules()[GetParam()];
  for (const Format format : {Format::float32, Format::float64}) {
    for (const bool wild : {false, true}) {
      const auto hash = [&](const fast::cpu::Execution& execution) {
        return digest(*fast::cpu::make_subject(execution), rule, format, {63, 0, 33001, 1, 16385},
                      wild, 7);
      };
      const std::uint64_t expected = hash({"scalar", 1});
      for (const std::string& target : fast::cpu::targets()) {
        for (const int threads : {1, 2, 3, 7}) {
          EXPECT_EQ(hash({target, threads}), expected)
              << rule << " on " << target << " x" << threads;
        }
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Rules, EachKernel,
                         ::testing::Range<std::size_t>(0, kernel_rules().size()));

RC_GTEST_PROP(Kernels, AdamixPassesTheOracleAtAnyGamma, ()) {
  const auto subject = fast::cpu::make_subject({draw_from(fast::cpu::targets())});
  assert_passes(*subject,
                "paper.adamix lr=0.02 eps=0 gamma=" + std::to_string(draw(1, 999)) + "e-3");
}

RC_GTEST_PROP(Kernels, AnyRuleIsEitherRefusedOrComputedRightly, ()) {
  Dice dice(draw_seed());
  const auto subject = fast::cpu::make_subject();
  const Format format = draw_format();
  while (true) {
    const Rule rule = random_rule(dice);
    try {
      const oracle::Report report =
          oracle::check(record(*subject, ordinary_run(rule, format, {37}, 4, 1)), rule);
      RC_LOG() << to_text(report);
      RC_ASSERT(report.outside == 0U);
      return;
    } catch (const Unsupported&) {  // draw another
    }
  }
}

RC_GTEST_PROP(EmulatedCuda, PassesTheOracle, ()) {
  assert_passes(*fast::cuda::make_emulated_subject(draw_grid()), draw_from(adamix_rules()));
}

RC_GTEST_PROP(EmulatedCuda, HasTheBitsOfTheCpuKernel, ()) {
  const std::string rule = draw_from(adamix_rules());
  const Format format = draw_format();
  const std::vector<std::size_t> sizes = draw_sizes();
  const std::uint64_t seed = draw_seed();
  const auto emulated = fast::cuda::make_emulated_subject(draw_grid());
  RC_ASSERT(digest(*emulated, rule, format, sizes, true, seed) ==
            digest(*fast::cpu::make_subject(), rule, format, sizes, true, seed));
}

}  // namespace
}  // namespace truestep::testing
