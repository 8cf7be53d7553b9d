// What holds for every rule in rules/library. tests/frameworks and the survey run the real classes.

#include "truestep/rules/library.h"

#include "support/honest_formula.h"
#include "support/random_formula.h"
#include "truestep/oracle/gtest.h"
#include "truestep/oracle/probe/inputs.h"
#include "truestep/oracle/variants/equivalence.h"
#include "truestep/rules/rule_string.h"

namespace truestep::testing {
namespace {

std::vector<std::string> every_fifth(const std::vector<std::string>& names) {
  std::vector<std::string> some;
  for (std::size_t k = 0; k < names.size(); k += 5) some.push_back(names[k]);
  return some;
}

class Library : public ::testing::TestWithParam<std::string> {
 protected:
  const Rule rule_ = oracle::with_an_lr(parse_rule(GetParam()));

  /// The first slip from this seed on that changes the steps on moderate numbers by a tenth.
  [[nodiscard]] Rule with_a_plain_slip(std::uint64_t seed) const {
    const std::vector<std::int64_t> thresholds = oracle::step_thresholds(rule_);
    const oracle::ExactMoves right(rule_, thresholds);
    for (Dice dice(seed);;) {
      const std::optional<Rule> slipped = accepted(with_a_slip(rule_.formula->text, dice));
      if (!slipped) continue;
      Rule mutant = rule_;
      mutant.formula = slipped->formula;
      const auto gap = right.gap_to({mutant, thresholds});
      if (gap && gap->on_moderate_numbers > 0.1) return mutant;
    }
  }
};
INSTANTIATE_TEST_SUITE_P(Each, Library, ::testing::ValuesIn(library_names()));

TEST_P(Library, IsWellFormedAndPassesAnHonestProgram) {
  EXPECT_THAT(rule_.formula->warnings, ::testing::IsEmpty()) << GetParam();
  EXPECT_NE(rule_.formula->syntax.citation, "") << GetParam();
  EXPECT_EQ(to_string(parse_rule(to_string(rule_))), to_string(rule_));

  const oracle::ProbeOptions quick{.only = "formula/given"};
  const oracle::Report honest = oracle::probe(*make_honest_formula(1), rule_, quick);
  EXPECT_EQ(honest.outside, 0U) << to_text(honest);
  EXPECT_GT(honest.checked, honest.unjudged) << to_text(honest);
}

/// Every fifth rule. The whole probe below takes them all.
class SomeOfTheLibrary : public Library {};
INSTANTIATE_TEST_SUITE_P(Each, SomeOfTheLibrary, ::testing::ValuesIn(every_fifth(library_names())));

TEST_P(SomeOfTheLibrary, FailsASlip) {
  const Rule mutant = with_a_plain_slip(1);
  oracle::Report slipped =
      oracle::probe(*make_honest_formula(1, mutant), rule_, {.only = "formula"});
  if (slipped.verdict != oracle::Verdict::fail && rule_.orthogonalises())
    slipped = oracle::probe(*make_honest_formula(1, mutant), rule_, {.only = "matrices/tall"});
  EXPECT_EQ(slipped.verdict, oracle::Verdict::fail) << mutant.formula->text << to_text(slipped);
}

// `./test --long` runs this one.
TEST_P(Library, DISABLED_AWholeProbePassesAnHonestProgramAndFailsASlip) {
  EXPECT_THAT(make_honest_formula(2), oracle::Implements(GetParam()));
  const Rule mutant = with_a_plain_slip(2);
  const oracle::Report slipped = oracle::probe(*make_honest_formula(2, mutant), rule_);
  EXPECT_EQ(slipped.verdict, oracle::Verdict::fail) << mutant.formula->text << to_text(slipped);
}

TEST(Surroundings, AnHonestProgramPassesInEach) {
  for (const char* rule :
       {"torch.adamw clip_global_norm=1 warmup_steps=10 total_steps=50 decay_min_rank=2",
        "optax.lamb clip_value=0.5 clip_norm=1 total_steps=40 end_lr=1e-5 lr_curve=linear",
        "optax.sgd momentum=0.9 warmup_steps=5 start_lr=1e-4 lazy=true"})
    EXPECT_THAT(make_honest_formula(3), oracle::Implements(rule));
}

}  // namespace
}  // namespace truestep::testing
