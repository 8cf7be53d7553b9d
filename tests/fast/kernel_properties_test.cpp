// The kernels against the oracle, and each back end against the others.

#include "fast/digest.h"
#include "support/properties.h"
#include "support/scenarios.h"
#include "truestep/fast/cpu/step.h"
#include "truestep/fast/cuda/emulated.h"
#include "truestep/oracle/check.h"
#include "truestep/oracle/gtest.h"

namespace truestep::testing {
namespace {

/// Lengths around the widths of vectors, tiles, CUDA chunks and a norm's blocks.
std::vector<std::size_t> draw_sizes() {
  std::vector<std::size_t> sizes{draw<std::size_t>(1, 131)};
  if (draw(0, 1) == 1) sizes.push_back(draw<std::size_t>(0, 3));
  if (draw(0, 1) == 1) sizes.push_back(draw<std::size_t>(254, 259));
  if (draw(0, 19) == 19) sizes.push_back(draw<std::size_t>(4094, 4099));
  if (draw(0, 39) == 39) sizes.push_back(draw<std::size_t>(16382, 16387));
  return sizes;
}

fast::cuda::EmulatedGrid draw_grid() { return {draw(0U, 3U), draw(1U, 40U), draw(0, 1) == 1}; }

std::vector<std::unique_ptr<Subject>> every_back_end() {
  std::vector<std::unique_ptr<Subject>> all;
  for (const std::string& target : fast::cpu::targets())
    all.push_back(fast::cpu::make_subject({target}));
  all.push_back(fast::cuda::make_emulated_subject());
  return all;
}

/// Nothing outside, on extreme numbers or ordinary ones. Where all is 32 bits or more, so few
/// ordinary ones also rule out the rivals.
void assert_passes(Subject& subject, const std::string& rule_text) {
  const std::vector<Storage> storages = kernel_storages();
  const int last = static_cast<int>(storages.size()) - 1;
  const Storage& storage = storages[draw(0, 1) == 0 ? draw(0, 1) : draw(2, last)];
  RC_LOG() << subject.name() << ": " << rule_text << " in " << storage.name() << '\n';
  const Rule rule = parse_rule(rule_text + storage.profile);
  std::vector<std::size_t> sizes = draw_sizes();
  const bool show_state = draw(0, 1) == 1;
  const auto judged = [&](oracle::Recording run) {
    run.show_state = show_state;
    oracle::Report report = oracle::check(record(subject, run), rule);
    RC_LOG() << to_text(report);
    RC_ASSERT(report.outside == 0U);
    RC_ASSERT(report.verdict != oracle::Verdict::fail);
    return report.verdict;
  };
  judged(hostile_run(rule, storage.format, sizes, draw(1, 6), draw_seed()));
  sizes.push_back(17);  // a box can pin a single element, which would leave rivals standing
  const oracle::Verdict verdict =
      judged(ordinary_run(rule, storage.format, sizes, draw(1, 6), draw_seed()));
  RC_ASSERT(verdict == oracle::Verdict::pass || !storage.profile.empty());
}

class EachKernel : public ::testing::TestWithParam<std::size_t> {
 protected:
  static std::string rule() { return kernel_rules()[GetParam()]; }
};

TEST_P(EachKernel, PassesTheOracleOnEachBackEnd) {
  const auto subjects = every_back_end();
  EXPECT_TRUE(rc::check(
      [&] { assert_passes(*subjects[draw<std::size_t>(0, subjects.size() - 1)], rule()); }));
}

TEST_P(EachKernel, HasTheSameBitsOnEveryBackEndInEveryFormat) {
  const auto scalar = fast::cpu::make_subject({"scalar"});
  for (const Storage& storage : kernel_storages()) {
    for (const bool wild : {false, true}) {
      const Trial trial{{291, 0, 1, 63}, wild, GetParam()};
      const std::uint64_t expected = digest(*scalar, rule(), storage, trial);
      for (const auto& subject : every_back_end()) {
        EXPECT_EQ(digest(*subject, rule(), storage, trial), expected)
            << rule() << " in " << storage.name() << " on " << subject->name();
      }
    }
  }
}

TEST_P(EachKernel, HasTheSameBitsOnAnyNumberOfThreads) {
  const Storage storage = kernel_storages()[GetParam() % kernel_storages().size()];
  const Trial trial{{63, 0, 66001, 1, 16385}, false, 7};
  const std::uint64_t expected =
      digest(*fast::cuda::make_emulated_subject(), rule(), storage, trial);
  for (const int threads : {1, 2, 5})
    EXPECT_EQ(digest(*fast::cpu::make_subject({"", threads}), rule(), storage, trial), expected);
}

// The back ends agree in bits, so here each rule meets two formats and back ends in turn.
TEST_P(EachKernel, PassesAProbe) {
  const auto subjects = every_back_end();
  for (const std::size_t turn : {GetParam() % 2, 2 + GetParam() % (kernel_storages().size() - 2)}) {
    const Storage storage = kernel_storages()[turn];
    EXPECT_THAT(subjects[(GetParam() + turn) % subjects.size()],
                oracle::Implements(rule() + storage.profile, {storage.format}));
  }
}

// The long campaign of docs/measurements.md.
TEST_P(EachKernel, DISABLED_PassesAProbeOnEveryBackEndInEveryFormat) {
  for (const Storage& storage : kernel_storages()) {
    for (const auto& subject : every_back_end())
      EXPECT_THAT(subject, oracle::Implements(rule() + storage.profile, {storage.format}));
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
  const Format format = draw_from(kFormats);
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

RC_GTEST_PROP(EmulatedCuda, HasTheBitsOfTheCpuKernelOnAnyGrid, ()) {
  const std::string rule =
      draw(0, 3) == 0 ? "paper.adagrad-scalar lr=0.5" : draw_from(kernel_rules());
  const Storage storage = draw_from(kernel_storages());
  Trial trial{draw_sizes(), draw(0, 1) == 1, draw_seed()};
  for (int more = draw(0, 3) == 0 ? draw(1, 5) * fast::cuda::kBatchSize / 2 : 0; more > 0; --more)
    trial.sizes.push_back(more % 11);
  const auto emulated = fast::cuda::make_emulated_subject(draw_grid());
  RC_ASSERT(digest(*emulated, rule, storage, trial) ==
            digest(*fast::cpu::make_subject(), rule, storage, trial));
}

}  // namespace
}  // namespace truestep::testing
