// Honest subjects pass a probe, and a probe that saw too little does not.

#include <set>

#include "support/honest_subject.h"
#include "truestep/oracle/check.h"
#include "truestep/oracle/gtest.h"
#include "truestep/oracle/probe/inputs.h"
#include "truestep/reference/reference_subject.h"
#include "truestep/rules/dialects.h"
#include "zoo/kernel.h"

namespace truestep::testing {
namespace {

using oracle::Implements;
using oracle::Verdict;

/// One dialect for each point of the axes.
std::vector<std::string> distinct_dialects() {
  std::vector<std::string> names;
  std::vector<Axes> seen;
  for (const Dialect& dialect : axes_dialects()) {
    if (dialect.axes.factored || std::ranges::count(seen, dialect.axes) > 0) continue;
    seen.push_back(dialect.axes);
    names.emplace_back(dialect.name);
  }
  return names;
}

class HonestProbe : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Each, HonestProbe, ::testing::ValuesIn(distinct_dialects()));

TEST_P(HonestProbe, RandomProgramsPass) {
  EXPECT_THAT(make_honest_subject(1), Implements(GetParam()));
}

TEST(Probe, TheExactAdafactorIsInsideItsEnvelope) {
  for (const char* rule : {"torch.adafactor weight_decay=0.1",
                           "optax.adafactor min_factored=5 beta1=0.9", "transformers.adafactor"}) {
    for (const char* family : {"formula", "options", "resume", "sizes/three-axes"}) {
      const oracle::Report report =
          oracle::probe(*reference::make_subject(20), parse_rule(rule), {.only = family});
      EXPECT_EQ(report.verdict, Verdict::inconclusive) << to_text(report);
      EXPECT_GT(report.checked, 10 * report.unjudged) << to_text(report);
    }
  }
}

TEST(Probe, ASubjectThatDeclinesEverythingDoesNotPass) {
  const auto subject = oracle::callback_subject(
      "shy", TRUESTEP_FLOAT32, 0, [](const truestep_request& /*request*/) { return "no"; });
  const oracle::Report report = oracle::probe(*subject, parse_rule("torch.adamw"));
  EXPECT_EQ(report.verdict, Verdict::inconclusive);
  EXPECT_EQ(report.checked, 0U);
}

TEST(Probe, ASubjectThatRunsOnlyItsOwnSettingsLeavesASiblingStanding) {
  const auto subject = oracle::callback_subject(
      "fixed", TRUESTEP_FLOAT32, 0, [](const truestep_request& request) -> const char* {
        const truestep_tensor& x = *request.tensors[0];
        if (x.settings->lr != 1e-9 || x.settings->weight_decay != 1e-9) return "other settings";
        for (std::int64_t i = 0; i < x.size; ++i)
          static_cast<float*>(x.param.data)[i] -= 1e-9F * static_cast<float*>(x.grad.data)[i];
        return nullptr;
      });
  const oracle::Report report =
      oracle::probe(*subject, parse_rule("torch.sgd lr=1e-9 weight_decay=1e-9"));
  EXPECT_EQ(report.verdict, Verdict::inconclusive) << to_text(report);
  EXPECT_NE(report.reason.find("axis.decay=post"), std::string::npos) << report.reason;
}

TEST(Probe, AnExceptionIsAFailure) {
  const auto subject = oracle::callable_subject<float>(
      [](const auto& /*step*/) { throw std::runtime_error("oops"); });
  const oracle::Report report = oracle::probe(*subject, parse_rule("torch.sgd"));
  EXPECT_EQ(report.verdict, Verdict::fail);
  EXPECT_EQ(report.causes.at(0).id, "crash/subject");
  EXPECT_NE(report.diagnosis.find("oops"), std::string::npos);
}

TEST(Probe, TheSmallestCaseIsSmallAndFailsAgainInCheck) {
  const oracle::Report report = oracle::probe(*make_zoo_subject("the counter never advances"),
                                              parse_rule("torch.adamw"), {.with_evidence = true});
  const io::Arrays& trace = report.smallest_case.value();
  EXPECT_EQ(trace.by_name.at("grad").shape(), (io::Shape{2, 1}));
  EXPECT_EQ(oracle::check(trace, parse_rule(trace.metadata.at("rule"))).verdict, Verdict::fail);
}

}  // namespace
}  // namespace truestep::testing
