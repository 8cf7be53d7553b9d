#include "support/campaign.h"
#include "support/enclosures.h"
#include "support/honest_subject.h"
#include "support/properties.h"
#include "support/scenarios.h"
#include "truestep/oracle/check.h"
#include "truestep/oracle/witness/enclosed.h"
#include "truestep/oracle/witness/replay.h"
#include "truestep/rules/rule_string.h"

namespace truestep::testing {
namespace {

using oracle::Basis;
using oracle::Enclosed;
using Gaps = std::set<std::string>;

io::Arrays drawn_honest_trace() {
  return draw_from(std::array{honest_trace, honest_trace, honest_formula_trace, honest_codec_trace,
                              honest_muon_trace})(draw_seed());
}

/// The report on an honest run of `rule`, with the words of `claim` added to it.
oracle::Report report_on(const std::string& rule, const std::string& claim = "",
                         Format format = Format::float32, std::int64_t steps = 6) {
  const io::Arrays trace =
      record(*make_honest_subject(1), ordinary_run(parse_rule(rule), format, {33}, steps, 1));
  oracle::CheckOptions options;
  options.with_evidence = true;
  return oracle::check(trace, parse_rule(rule + " " + claim), options);
}

TEST(Enclosed, HasNoRoundingError) {
  const Enclosed third = Enclosed(1) / 3;
  EXPECT_EQ(third.below(), 1.0 / 3);
  EXPECT_EQ(third.above(), std::nextafter(1.0 / 3, 1));
  EXPECT_TRUE((Enclosed(1) + 0x1p-200) - 1 == 0x1p-200);
  EXPECT_THROW(static_cast<void>(third * 3 < 1), oracle::UndecidedComparison);
}

TEST(Enclosed, TreatsInfinitiesAndNaNAsADoubleDoes) {
  const Enclosed infinity = Enclosed(1) / 0;
  EXPECT_TRUE(infinity.is_infinite() && infinity > 0);
  EXPECT_TRUE((infinity * 0).is_nan());
  EXPECT_TRUE(1 / infinity == 0);
  EXPECT_TRUE(oracle::exactly::exp(oracle::exactly::log(0)) == 0);
  EXPECT_TRUE(oracle::exactly::sqrt(-1).is_nan());
  EXPECT_FALSE(Enclosed(NAN) <= infinity);
}

RC_GTEST_PROP(Witness, TheDoublesContainWhatMpfiAllowsAndThatContainsAnHonestRun, ()) {
  RC_ASSERT(check_enclosures(drawn_honest_trace(), draw_seed()).fault == "");
}

RC_GTEST_PROP(Witness, AValueJustOutsideIsConfirmed, ()) {
  io::Arrays arrays = drawn_honest_trace();
  const Rule rule = oracle::recorded_rule(arrays).value();
  const oracle::Trace honest = oracle::bind_trace(arrays, rule);
  const oracle::TraceTensor& tensor = honest.tensors.front();
  const auto row = draw<std::size_t>(0, std::min<std::size_t>(tensor.rows(), 20) - 1);
  const oracle::Position position{tensor.step(row), 0, draw<std::size_t>(0, tensor.size - 1), row};
  const oracle::Judge judge(honest, rule, {});
  const double most = judge.explain(position).allowed.bounds.hi;
  const FormatInfo format = info(tensor.param.format());
  RC_PRE(std::abs(most) < format.largest / 2 && !rule.orthogonalises());

  io::Array& param = arrays.by_name.at(tensor.param.name);
  std::vector<double> values = param.values();
  const double size = std::max(std::abs(most), format.smallest_normal);
  values[(row + 1) * tensor.size + position.element] = round_to(
      tensor.param.format(), most + std::ldexp(2 * format.unit_roundoff, std::ilogb(size)));
  param = io::Array::of(param.shape(), param.type().format, values);
  const oracle::Trace wrong = oracle::bind_trace(arrays, rule);
  RC_ASSERT(oracle::Replay(wrong, rule, {}, position).witness().seen > most);
}

TEST(Witness, AnEnvelopeThatIsTooNarrowIsOurFailureAndNoVerdict) {
  const Rule rule = parse_rule("torch.adamw lr=0.1");
  oracle::Recording run = ordinary_run(rule, Format::float32, {101}, 8, 1);
  run.show_state = true;
  const io::Arrays trace = record(*make_honest_subject(1), run);
  EXPECT_EQ(oracle::check(trace, rule).verdict, oracle::Verdict::pass);
  EXPECT_THROW(oracle::check(trace, rule, {{.budget_share = 0.01}}), oracle::Disagreement);
}

TEST(Basis, IsProvedUnderFloat32Compute) {
  for (const Format format : {Format::float32, Format::bfloat16, Format::float16}) {
    for (const char* claim : {"", "maximize=true"}) {
      const oracle::Report report =
          report_on("torch.adamw lr=0.1 eps=1e-3 compute=float32", claim, format);
      EXPECT_EQ(report.basis, Basis::proved) << to_text(report);
      EXPECT_EQ(report.certificate.empty(), report.verdict != oracle::Verdict::fail);
    }
  }
}

TEST(Basis, NamesWhatIsOnlyTested) {
  const std::map<std::string, std::string> gaps{
      {"compute=float64", "float64 arithmetic"},
      {"scalars=float64", "float64 scalars"},
      {"approximate=4", "approximate division"},
      {"master=float64", "master weights"},
      {"kahan=true", "Kahan summation"},
      {"state.m=bfloat16", "state in two formats"},
      {"set=box(0,inf)", "settings, bounds or gradients that are not finite"}};
  for (const auto& [words, gap] : gaps) {
    const oracle::Report passing = report_on("torch.adamw lr=0.1 " + words);
    EXPECT_EQ(passing.basis, Basis::tested) << words;
    EXPECT_EQ(passing.unproved, Gaps{gap});
    const oracle::Report failing = report_on("torch.adamw lr=0.1 " + words, "maximize=true");
    EXPECT_EQ(failing.certificate, "");
    EXPECT_EQ(failing.why_no_certificate, "the proof of the rounding bound does not cover " + gap);
  }
}

TEST(Basis, AFailureOfOneStoreDoesNotRestOnTheBiasTest) {
  const std::string rule = "torch.adamw lr=0.1 compute=float32 state=float32 rounding=stochastic";
  EXPECT_EQ(report_on(rule, "", Format::bfloat16).unproved, Gaps{"the bias test"});
  EXPECT_EQ(report_on(rule, "maximize=true", Format::bfloat16).basis, Basis::proved);
}

TEST(Certificate, SaysWhenItAssumesTheBoundsOfASum) {
  const oracle::Report report = report_on("paper.adagrad-scalar lr=0.1", "eps=0.5");
  EXPECT_EQ(report.unproved, Gaps{"sums over elements"});
  EXPECT_NE(report.certificate.find("Assumed: each sum"), std::string::npos);
}

}  // namespace
}  // namespace truestep::testing
