// The claims on floating-point subjects: honest ones are never accused, and wrong ones are caught.

#include <cmath>
#include <limits>

#include "properties/support.h"
#include "support/honest_subject.h"
#include "truestep/fast/cpu/step.h"
#include "truestep/fast/cuda/emulated.h"
#include "truestep/reference/reference_subject.h"
#include "truestep/rules/dialects.h"

namespace truestep::testing {
namespace {

/// The reference in a format, with a fault in what it is asked or in what it answers.
class Faulty final : public Subject {
 public:
  std::function<void(Rule&)> on_rule = [](Rule& /*rule*/) {};
  std::function<void(Settings&)> on_settings = [](Settings& /*settings*/) {};
  std::function<void(Row&)> on_result = [](Row& /*x*/) {};

  [[nodiscard]] std::string name() const override { return "faulty"; }
  [[nodiscard]] Capabilities capabilities() const override { return inner_->capabilities(); }
  void start(const Rule& rule, Format format, const Tensors& params) override {
    Rule changed = rule;
    on_rule(changed);
    inner_->start(changed, format, params);
  }
  void step(std::int64_t t, const Settings& settings, Tensors& params,
            const Tensors& grads) override {
    Settings changed = settings;
    on_settings(changed);
    inner_->step(t, changed, params, grads);
    on_result(params[0].values);
  }

 private:
  std::unique_ptr<Subject> inner_ = reference::make_subject();
};

bool runs_on_subjects(const Claim& claim) {
  return has_property(claim) && claim.needs.reference_only.empty();
}

class SubjectBound : public ClaimTest {};
INSTANTIATE_TEST_SUITE_P(Each, SubjectBound, ids_where(runs_on_subjects), ClaimTest::name_of);

TEST_P(SubjectBound, NeverAccusesAnHonestProgram) {
  const Claim generated = generated_part(claim());
  std::uint64_t seed = 0;
  for (const Format format : kFormats) {
    const auto subject = make_honest_subject(++seed);
    const Outcome outcome = check_claim(generated, {{subject.get(), format}, seed, 20});
    EXPECT_EQ(outcome.result, Result::confirmed) << to_string(format) << "\n" << to_text(outcome);
  }
}

// A bound that is attained has no room of its own, so here the slack does all the work.
TEST_P(SubjectBound, NeverAccusesAnHonestProgramOnAShortTightCase) {
  for (const Case& instance : claim().property.tight) {
    if (instance.steps > 100) continue;
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
      const auto subject = make_honest_subject(seed);
      const Implementation honest{subject.get(), kFormats[seed % kFormats.size()]};
      EXPECT_EQ(evaluate(claim(), instance, honest, {}, no_ratio).violation, std::nullopt)
          << "seed " << seed;
    }
  }
}

TEST_P(SubjectBound, StillRejectsItsPlantedFaultsInFloat32) {
  for (const Fault& fault : claim().property.faults) {
    Faulty subject;
    if (fault.tampering.substitute.empty()) {
      EXPECT_TRUE(evaluate(claim(), fault.instance, {&subject}, fault.tampering).violation)
          << fault.description;
      continue;
    }
    Rule substitute = parse_rule(fault.tampering.substitute);
    substitute.set = fault.instance.rule.set;
    subject.on_rule = [=](Rule& rule) { rule = substitute; };
    subject.on_settings = [=](Settings& settings) { settings = substitute.settings; };
    // The suite must run the subject on the fault's case, and that alone must expose it.
    Claim alone = generated_part(claim());
    alone.property.faults = {fault};
    const Implementation claimed{&subject, Format::float32, fault.instance.rule};
    EXPECT_EQ(check_claim(alone, {claimed, 1, 0}).result, Result::violated) << fault.description;
  }
}

TEST_P(SubjectBound, HoldsOnTheCpuKernelsAndTheEmulatedCudaOnes) {
  const Claim generated = generated_part(claim());
  for (const auto& kernels : {fast::cpu::make_subject(), fast::cuda::make_emulated_subject()}) {
    for (const Format format : {Format::float32, Format::float64}) {
      const Outcome outcome = check_claim(generated, {{kernels.get(), format}, 3, 15});
      EXPECT_EQ(outcome.result, Result::confirmed) << to_text(outcome);
    }
  }
}

TEST(Subjects, EveryDialectMeetsTheClaimsThatAreAboutIt) {
  int checked = 0;
  for (const Dialect& dialect : axes_dialects()) {
    if (!dialect.is_common() && dialect.source() != "optimisers")
      continue;  // the rest repeat their axes
    const std::string name(dialect.name);
    for (const std::string& id : claims_about(name)) {
      if (!has_property(find_claim(id))) continue;
      const Claim generated = generated_part(find_claim(id));
      const auto subject = make_honest_subject(++checked);
      const Outcome outcome =
          check_claim(generated, {{subject.get(), Format::float32, parse_rule(name)}, 1, 8});
      EXPECT_EQ(outcome.result, Result::confirmed) << name << "\n" << to_text(outcome);
    }
  }
  EXPECT_GT(checked, std::ranges::count_if(axes_dialects(), &Dialect::is_common));
}

TEST(Subjects, AWitnessShrinksToAFewStepsInOneDimension) {
  Faulty subject;
  subject.on_rule = [](Rule& rule) { rule.axes.maximum = Maximum::none; };
  const Implementation implementation{&subject, Format::float32, parse_rule("paper.amsgrad")};
  const Claim claim = generated_part(find_claim("step-monotone"));
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    const Outcome outcome = check_claim(claim, {implementation, seed});
    EXPECT_EQ(outcome.result, Result::violated);
    EXPECT_TRUE(outcome.witness.find("x_1 = 0; T = 2;") != std::string::npos ||
                outcome.witness.find("x_1 = 0; T = 3;") != std::string::npos)
        << outcome.witness;
  }
  EXPECT_FALSE(holds("step-monotone", subject, "paper.amsgrad"));
}

TEST(Subjects, AViolationIsReportedWithItsReplayAndAsAFailedTest) {
  Faulty subject;
  subject.on_settings = [](Settings& settings) {
    settings[Setting::lr] = Number::binary(settings[Setting::lr].value() * (1 + 0x1p-12));
  };
  SuiteReport report{.options = {{&subject}}, .replay = [](const std::string& id) {
                       return "truestep claims " + id + " --seed 1";
                     }};
  report.outcomes =
      check_claims({&find_claim("gd-descent"), &find_claim("sum-lemma")}, report.options);
  EXPECT_NE(to_text(report, false).find("truestep claims gd-descent --seed 1"), std::string::npos);
  const io::TestSuite suite = to_test_suite(report);
  EXPECT_EQ(suite.cases.at(0).result, io::TestResult::failed);
  EXPECT_EQ(suite.cases.at(1).result, io::TestResult::skipped);
}

TEST(Subjects, AnAnswerThatNoClaimCanUseIsAViolation) {
  const std::vector<std::pair<std::string, std::function<void(Row&)>>> faults{
      {"gives nan", [](Row& x) { x[0] = std::numeric_limits<double>::quiet_NaN(); }},
      {"outside the box", [](Row& x) { x[0] += 64; }},
      {"changes the size", [](Row& x) { x.push_back(0); }}};
  for (const auto& [words, fault] : faults) {
    Faulty subject;
    subject.on_result = fault;
    const Outcome outcome = check_claim(find_claim("step-lemma"), {{&subject}});
    EXPECT_EQ(outcome.result, Result::violated);
    EXPECT_NE(outcome.reason.find(words), std::string::npos) << outcome.reason;
  }
}

TEST(Subjects, AClaimThatDoesNotApplyIsNoSuccess) {
  const auto subject = reference::make_subject();
  EXPECT_TRUE(holds("gd-descent", *subject, "torch.sgd"));
  EXPECT_FALSE(holds("gd-descent", *subject, "torch.adam"));
  EXPECT_FALSE(holds("gd-descent", *subject, "torch.sgd rounding=stochastic"));
  EXPECT_THROW(cases_for(find_claim("gd-descent"), {.rule = parse_rule("torch.adam")}),
               Unsupported);
}

TEST(Subjects, AComparisonThatRoundingSwampsIsNotCounted) {
  const auto subject = reference::make_subject();
  const Case tiny_steps = online("paper.adagrad lr=1e-6", {1}, 1, 4);
  EXPECT_TRUE(holds_on(tiny_steps, "step-monotone", {subject.get(), Format::float64}));
  EXPECT_FALSE(holds_on(tiny_steps, "step-monotone", {subject.get(), Format::bfloat16}));
}

TEST(Subjects, OneThatEscapesReddisProblemIsNotAdam) {
  Faulty subject;
  subject.on_rule = [](Rule& rule) { rule.axes.maximum = Maximum::raw; };
  EXPECT_EQ(reproduce(find_claim("reddi-1"), {{&subject}}).result(), Result::violated);
}

}  // namespace
}  // namespace truestep::testing
