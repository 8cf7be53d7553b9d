#include "truestep/oracle/check.h"

#include <algorithm>

#include "support/errors.h"
#include "support/honest_subject.h"
#include "support/scenarios.h"
#include "truestep/fast/cpu/step.h"
#include "truestep/oracle/variants/siblings.h"
#include "truestep/reference/reference_subject.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/rule_string.h"

namespace truestep::testing {
namespace {

using oracle::Verdict;

const char* const kLoud = "torch.adamw lr=0.23 betas=0.61,0.83 eps=0.013 weight_decay=0.37";

io::Arrays trace_of(const std::string& rule, bool show_state = false,
                    Format format = Format::float32,
                    const std::vector<std::size_t>& sizes = {101}) {
  oracle::Recording run = ordinary_run(parse_rule(rule), format, sizes, 8, 1);
  run.show_state = show_state;
  return record(*make_honest_subject(1), run);
}

oracle::Report check(const io::Arrays& trace, const std::string& rule, bool strict = false) {
  oracle::CheckOptions options;
  options.strict = strict;
  return oracle::check(trace, parse_rule(rule), options);
}

template <class Edit>
void edit(io::Arrays& trace, const std::string& name, const Edit& change) {
  io::Array& array = trace.by_name.at(name);
  std::vector<double> values = array.values();
  change(values);
  array = io::Array::of(array.shape(), array.type().format, values);
}

std::vector<std::string> hazards_of(const oracle::Report& report) {
  std::vector<std::string> names;
  for (const oracle::Hazard& hazard : report.hazards) names.push_back(hazard.name);
  return names;
}

using Ids = std::vector<std::string>;

Ids causes_of(const oracle::Report& report) {
  Ids ids;
  for (const oracle::Cause& cause : report.causes) ids.push_back(cause.id);
  return ids;
}

TEST(Check, EveryDialectPassesAsItselfInEveryFormat) {
  for (const Dialect& dialect : axes_dialects()) {
    if (dialect.axes.factored || !dialect.is_common()) continue;  // the probe's tests have those
    const std::string rule = std::string(dialect.name) + " lr=0.05";
    for (const Format format : kFormats) {
      for (const bool show_state : {false, true}) {
        const oracle::Report report = check(trace_of(rule, show_state, format), rule);
        EXPECT_EQ(report.verdict, Verdict::pass) << to_text(report);
      }
    }
  }
}

TEST(Check, EverySiblingOfALoudRuleFailsAndIsNamed) {
  for (const std::string rule :
       {kLoud, "torch.sgd lr=0.2 momentum=0.7 dampening=0.3 weight_decay=0.3 schedule=inverse"}) {
    const io::Arrays own = trace_of(rule);
    EXPECT_EQ(check(own, rule, true).verdict, Verdict::pass);
    const auto siblings = siblings_of(parse_rule(rule), oracle::bind_trace(own, parse_rule(rule)));
    EXPECT_GT(siblings.size(), 10U);
    for (const oracle::Sibling& sibling : siblings) {
      const oracle::Report report = check(trace_of(to_string(sibling.rule)), rule);
      EXPECT_EQ(report.verdict, Verdict::fail) << sibling.change;
      ASSERT_EQ(report.causes.size(), 1U) << report.diagnosis;
      EXPECT_EQ(report.causes[0].rule, to_string(sibling.rule));
    }
  }
}

TEST(Check, ASiblingThatIsTheSameFunctionIsNoRival) {
  for (const char* rule :
       {"torch.sgd lr=0.1 weight_decay=0.1", "keras.sgd momentum=0.9", "paper.adagrad lr=0.1",
        "torch.adam lr=0.1 betas=0,0.5 eps=0", "paper.adamix lr=0.1 gamma=1 eps=0.1 beta2=0.5",
        "paper.adamix lr=0.1 gamma=0", "paper.adagrad-scalar lr=1"}) {
    const oracle::Report report = check(trace_of(rule), rule, true);
    EXPECT_EQ(report.verdict, Verdict::pass) << to_text(report);
  }
}

TEST(Check, StrictRequiresTheSiblingsThatADefaultPassOnlyLists) {
  const io::Arrays trace = trace_of("torch.adamw");
  const oracle::Report report = check(trace, "torch.adamw");
  EXPECT_EQ(report.verdict, Verdict::pass);
  EXPECT_NE(to_detailed_text(report).find("axis.decay=post"), std::string::npos);
  EXPECT_EQ(check(trace, "torch.adamw", true).verdict, Verdict::inconclusive);
}

TEST(Check, NamesAnotherLibraryWhoseDefaultsFit) {
  const oracle::Report report = check(trace_of("keras.rmsprop lr=0.1"), "torch.rmsprop lr=0.1");
  ASSERT_EQ(causes_of(report), (Ids{"formula/eps", "setting/beta2", "setting/eps"}));
  EXPECT_EQ(parse_rule(report.causes[0].rule).dialect, "keras.rmsprop");
}

// Beside a v that starts at 1, neither the place of eps nor its value shows.
TEST(Check, ADifferenceOfALibraryThatTheDataDoNotShowIsNoCause) {
  const oracle::Report report = check(trace_of("timm.rmsproptf lr=0.1"), "torch.rmsprop lr=0.1");
  EXPECT_EQ(causes_of(report), (Ids{"setting/beta2", "setting/initial-accumulator"}))
      << report.diagnosis;
}

TEST(Check, NamesAnArithmeticThatSaysWhichWayEachErrorGoes) {
  const oracle::Report report = check(trace_of("torch.adamw state.v=bfloat16"), "torch.adamw");
  EXPECT_EQ(causes_of(report), Ids{"arithmetic/state-format"}) << report.diagnosis;
}

TEST(Check, AWiderEnvelopeAloneIsNoCause) {
  const oracle::Report report = check(trace_of("torch.adamw approximate=4096"), "torch.adamw");
  EXPECT_EQ(report.verdict, Verdict::fail);
  EXPECT_EQ(causes_of(report), Ids{}) << report.diagnosis;
}

TEST(Check, Float32ScalarsUnderFloat64AreAskedFor) {
  const io::Arrays trace = trace_of(
      "torch.adamw lr=0.0010000000474974513 "
      "betas=0.8999999761581421,0.9990000128746033",
      false, Format::float64);
  EXPECT_EQ(check(trace, "torch.adamw").verdict, Verdict::inconclusive);
  EXPECT_EQ(check(trace, "torch.adamw scalars=float32").verdict, Verdict::pass);
  EXPECT_EQ(check(trace, "torch.adamw scalars=float64").verdict, Verdict::fail);
  // A fault that is as slight, and exactly known, is not excused by them.
  const io::Arrays slight = trace_of("torch.adamw eps=2e-8", false, Format::float64);
  EXPECT_EQ(causes_of(check(slight, "torch.adamw")), Ids{"setting/eps"});
}

TEST(Check, FindsOneWrongValueWhereverItIsAndOnAnyNumberOfThreads) {
  constexpr std::size_t size = 9001;
  oracle::Recording run = ordinary_run(parse_rule(kLoud), Format::float32, {5, size}, 3, 1);
  run.show_state = true;
  const io::Arrays honest = record(*fast::cpu::make_subject(), run);
  for (const std::string array : {"param", "m", "v"}) {
    for (const std::size_t element : std::vector<std::size_t>{0, 4095, 4096, size - 1}) {
      io::Arrays trace = honest;
      edit(trace, "1/" + array, [&](auto& values) { values[3 * size + element] += 0x1p-10; });
      oracle::CheckOptions options;
      options.threads = 1;
      const oracle::Report report = oracle::check(trace, run.rule, options);
      const oracle::Witness witness = report.first_outside.value_or(oracle::Witness{});
      EXPECT_EQ(std::tuple(report.verdict, report.outside, witness.tensor, witness.allowed.name,
                           witness.step, witness.element),
                std::tuple(Verdict::fail, 1U, "1", array, 3, element));
      options.threads = 5;
      EXPECT_EQ(to_json(oracle::check(trace, run.rule, options)), to_json(report));
    }
  }
}

TEST(Check, ACauseIsConfirmedBeyondTheSample) {
  // Every element follows the sibling but the last, which no sample includes.
  const Rule actual = parse_rule("paper.adam-eps-inside lr=0.1 eps=0.01");
  io::Arrays trace =
      record(*fast::cpu::make_subject(), ordinary_run(actual, Format::float32, {200'001}, 1, 1));
  const std::string claimed = "paper.adam lr=0.1 eps=0.01";
  EXPECT_EQ(causes_of(check(trace, claimed)), Ids{"formula/eps"});
  edit(trace, "param", [](auto& values) { values.back() = 7; });
  EXPECT_EQ(causes_of(check(trace, claimed)), Ids{});
}

TEST(Check, PlainSgdIsHeldToItsLastBit) {
  const auto outside = [](double result) {
    const io::Arrays trace{
        {{"param", io::Array::of({2}, Format::float32, std::vector{1.5, result})},
         {"grad", io::Array::of({1}, Format::float32, std::vector{0x1p-10})}}};
    return check(trace, "paper.gd lr=0.5").outside;
  };
  EXPECT_EQ(outside(1.5 - 0x1p-11), 0U);
  EXPECT_EQ(outside(1.5 - 0x1p-11 + 0x1p-23), 1U);
  EXPECT_EQ(outside(1.5 - 0x1p-11 - 0x1p-23), 1U);
  EXPECT_EQ(outside(std::nan("")), 1U);
}

TEST(Check, AnUncertainSignAllowsWholeStepsOnly) {
  // m and g cancel, so either sign or zero is honest. Four elements fill a vector.
  const auto outside = [](double result) {
    const auto rows = [](std::initializer_list<double> values) {
      std::vector<double> all;
      for (const double value : values) all.insert(all.end(), 4, value);
      return io::Array::of({values.size(), 4}, Format::float32, all);
    };
    return check({{{"param", rows({0, result})}, {"grad", rows({-1})}, {"m", rows({1, 0})}}},
                 "keras.lion lr=1 beta1=0.5 beta2=0.5")
        .outside;
  };
  for (const double whole : {-1, 0, 1}) EXPECT_EQ(outside(whole), 0U);
  EXPECT_EQ(outside(0.5), 4U);
}

TEST(Check, AWeightThatNeverMovesCannotPassEvenWithPerfectState) {
  // In the second, a rival has another buffer.
  for (const std::string rule :
       {"keras.sgd lr=1e-12 momentum=0.9", "torch.sgd lr=1e-12 momentum=0.9 weight_decay=0.1"}) {
    const oracle::Report report = check(trace_of(rule, true), rule);
    EXPECT_EQ(report.verdict, Verdict::inconclusive);
    EXPECT_EQ(hazards_of(report), std::vector<std::string>{"stalled weights"});
    EXPECT_TRUE(std::ranges::none_of(
        report.rivals, [](const auto& rival) { return rival.required && rival.rejected; }));
  }
}

TEST(Check, WhatHasNoSingleAnswerIsUnjudgedAndAHazard) {
  const std::vector<std::tuple<const char*, double, const char*>> cases{
      {"paper.adagrad lr=0.1", 0, "0/0"},
      {"torch.adam", 1e30, "overflow"},
      {"torch.adam", HUGE_VAL, "not finite"},
      {"torch.rmsprop centered=true alpha=0", 1, "negative variance"}};
  for (const auto& [rule, value, hazard] : cases) {
    io::Arrays trace = trace_of("paper.gd lr=0.1");
    edit(trace, "grad", [fill = value](auto& values) { std::ranges::fill(values, fill); });
    const oracle::Report report = check(trace, rule);
    EXPECT_EQ(report.verdict, Verdict::inconclusive) << rule;
    EXPECT_EQ(report.checked, 0U);
    EXPECT_EQ(report.unjudged, 808U);
    EXPECT_EQ(hazards_of(report), std::vector<std::string>{hazard});
  }
}

TEST(Check, SixteenBitStorageHasHazardsThatFloat32HasNot) {
  const std::string rule = "torch.adamw lr=1e-2";
  EXPECT_EQ(hazards_of(check(trace_of(rule), rule)), std::vector<std::string>{});
  EXPECT_EQ(hazards_of(check(trace_of(rule, false, Format::bfloat16), rule)),
            (std::vector<std::string>{"frozen v", "lost decay"}));
}

TEST(Check, AnUndeclared16BitProfileIsAskedForAndADeclaredOneIsHeldTo) {
  const std::string rule = "torch.sgd lr=0.1 momentum=0.9";
  for (const std::string profile : {"state=float32", "compute=bfloat16"}) {
    const io::Arrays trace = trace_of(rule + " " + profile, false, Format::bfloat16);
    const oracle::Report report = check(trace, rule);
    EXPECT_EQ(report.verdict, Verdict::inconclusive);
    EXPECT_NE(report.reason.find(profile), std::string::npos) << report.reason;
    EXPECT_EQ(check(trace, rule + " " + profile).verdict, Verdict::pass);
    EXPECT_EQ(check(trace, rule + " compute=float32").verdict, Verdict::fail);
  }
  EXPECT_EQ(
      check(trace_of("torch.sgd lr=0.2", false, Format::bfloat16), "torch.sgd lr=0.1").verdict,
      Verdict::fail);
}

TEST(Check, ANormIsJudgedInItsScopeAndWhileItsDepthAllows) {
  const std::string global = "paper.adagrad-scalar lr=1";
  const std::string each = global + " norm_scope=tensor";
  const std::vector<std::size_t> sizes{4100, 9};
  EXPECT_EQ(check(trace_of(each, true, Format::float32, sizes), each).verdict, Verdict::pass);
  EXPECT_EQ(check(trace_of(each, false, Format::float32, sizes), global).verdict, Verdict::fail);
  const io::Arrays trace = trace_of(global, false, Format::float32, sizes);
  EXPECT_EQ(check(trace, global).verdict, Verdict::pass);
  EXPECT_EQ(check(trace, each).verdict, Verdict::fail);
  const oracle::Report too_deep = check(trace, global + " sum_depth=16777216");
  EXPECT_EQ(too_deep.verdict, Verdict::inconclusive);
  EXPECT_EQ(too_deep.checked, 0U);
}

TEST(Check, WhatTheEnvelopeDoesNotCoverIsInconclusive) {
  const oracle::Report report = check(trace_of("paper.gd lr=0.1"), "paper.gd lr=0.1 set=ball(100)");
  EXPECT_EQ(report.verdict, Verdict::inconclusive);
  EXPECT_EQ(report.checked, 0U);
}

TEST(Check, MomentsThatStartAtAnEpsOfZeroLeaveTheInitialAccumulator) {
  const char* const rule = "paper.adagrad lr=0.1 initial_accumulator=0.5 axis.start=eps";
  EXPECT_EQ(check(trace_of(rule), rule).verdict, Verdict::pass);
}

TEST(Check, TheEnvelopeCannotBeWidened) {
  oracle::CheckOptions options;
  options.budget_share = 2;
  EXPECT_TRUE(refuses([&] { oracle::check(trace_of(kLoud), parse_rule(kLoud), options); },
                      "cannot be widened"));
}

TEST(Check, TheReferenceIsASubjectLikeAnyOther) {
  oracle::Recording run =
      ordinary_run(parse_rule("keras.sgd momentum=0.9"), Format::bfloat16, {40, 3}, 5, 1);
  run.show_state = true;
  EXPECT_EQ(oracle::check(record(*reference::make_subject(), run), run.rule).verdict,
            Verdict::pass);
}

}  // namespace
}  // namespace truestep::testing
