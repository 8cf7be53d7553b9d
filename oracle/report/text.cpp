#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "truestep/io/html.h"
#include "truestep/oracle/report.h"
#include "truestep/oracle/report/page.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

std::string range_text(const Quantity& quantity) {
  const auto [lo, hi] = quantity.bounds;
  if (lo == hi) return shortest_decimal(lo, quantity.format);
  if (std::isnan(lo)) return "unknown";
  const auto end = [&](double value) {
    return quantity.format == Format::float64 ? shortest_decimal(value)
                                              : fmt::format("{:.9g}", value);
  };
  return fmt::format("[{}, {}]", end(lo), end(hi));
}

void add_witness(Page& page, const Witness& witness) {
  page.add(
      "first outside",
      fmt::format("{}{} at step {}, index {}", witness.tensor.empty() ? "" : witness.tensor + "/",
                  witness.allowed.name, witness.step, io::to_string(witness.index)));
  std::vector<std::string> inputs;
  for (const Quantity& input : witness.inputs)
    inputs.push_back(input.name + " " + range_text(input));
  if (!inputs.empty()) page.add("  inputs", join(inputs, ", "));
  page.add("  seen", shortest_decimal(witness.seen, witness.allowed.format));
  const auto [lo, hi] = witness.allowed.bounds;
  const bool between = lo <= witness.seen && witness.seen <= hi;
  page.add(
      "  allowed",
      range_text(witness.allowed) +
          (between ? ", but only a whole step for one outcome of a sign or a comparison" : ""));
}

void add_diagnosis(Page& page, const Report& report) {
  std::vector<std::string> ids;
  for (const Cause& cause : report.causes) ids.push_back(cause.id);
  page.add("cause", ids.empty() ? "unknown" : report.diagnosis);
  if (!ids.empty()) page.add("  id", join(ids, ", "));
  if (!report.also_fits.empty()) page.add("also fits", join(report.also_fits, "; "));
  std::string_view label = "evidence";
  for (const std::string& fact : report.evidence) page.add(std::exchange(label, ""), fact);
}

void add_basis(Page& page, const Report& report) {
  if (report.basis == Basis::nothing) return;
  std::string text =
      report.basis == Basis::observed ? "what was observed, and no rounding bound"
      : report.basis == Basis::proved
          ? "the part of the envelope that is proved in Coq"
          : fmt::format("the part of the envelope that is only tested: no proof covers {}",
                        fmt::join(report.unproved, ", or "));
  if (report.first_outside && report.basis != Basis::observed)
    text += "; the first value outside was judged twice";
  page.add("rests on", text);
}

void add_coverage(Page& page, const Report& report) {
  page.add("checked",
           fmt::format("{} of {} element-steps ({}, {}, {}); {} outside, {} unjudged",
                       grouped(report.checked), grouped(report.checked + report.unjudged),
                       counted(report.tensors, "tensor"), counted(report.elements, "element"),
                       counted(report.steps, "step"), grouped(report.outside),
                       grouped(report.unjudged)));
  std::vector<std::string> state;
  if (!report.shown_state.empty())
    state.push_back(join(report.shown_state, ", ") + " shown and checked");
  if (!report.hidden_state.empty()) {
    state.push_back(join(report.hidden_state, ", ") +
                    " hidden, so seen only through the parameter");
  }
  if (!state.empty()) page.add("state", join(state, "; "));
}

/// A line for each family that ran, and one for each reason that something did not.
void add_cases(Page& page, const ProbeDetails& probe) {
  std::vector<std::string> families, ran;
  std::vector<std::pair<std::string, std::vector<std::string>>> not_run;
  for (const ProbeCase& one : probe.cases) {
    if (one.not_run.empty()) {
      if (std::ranges::count(families, one.family) == 0) families.push_back(one.family);
      continue;
    }
    auto same = std::ranges::find_if(not_run,
                                     [&](const auto& entry) { return entry.first == one.not_run; });
    if (same == not_run.end()) same = not_run.insert(same, {one.not_run, {}});
    same->second.push_back(one.id());
  }
  for (const std::string& family : families) {
    std::size_t count = 0, failed = 0;
    for (const ProbeCase& one : probe.cases) {
      count += one.family == family && one.not_run.empty() ? 1 : 0;
      failed += one.family == family && !one.failure.empty() ? 1 : 0;
    }
    ran.push_back(failed == 0 ? fmt::format("{} {}", family, count)
                              : fmt::format("{} {} ({} failed)", family, count, failed));
  }
  if (!ran.empty()) page.add("cases run", join(ran, ", "));
  std::string_view label = "not covered";
  for (const auto& [reason, ids] : not_run)
    page.add(std::exchange(label, ""), some_of(ids, 4) + ": " + reason);
}

void add_rivals(Page& page, const Report& report) {
  std::vector<std::string> rejected;
  std::size_t siblings = 0;
  for (const Rival& rival : report.rivals) {
    if (rival.rejected && rival.meaning.empty()) rejected.push_back(rival.name);
    if (rival.rejected && !rival.meaning.empty()) ++siblings;
  }
  if (siblings > 0)
    rejected.push_back(counted(siblings, report.formula.empty() ? "sibling rule" : "mutant"));
  if (!rejected.empty()) page.add("ruled out", join(rejected, ", "));
  std::string_view label = "not ruled out";
  for (const Rival& rival : report.rivals) {
    if (rival.rejected) continue;
    page.add(std::exchange(label, ""),
             rival.name + (rival.meaning.empty() ? "" : ": " + rival.meaning));
  }
  if (report.lr_resolution) {
    page.add("resolution",
             fmt::format("a relative error of {:g} in lr would show", *report.lr_resolution));
  }
}

}  // namespace

std::string to_text(const Report& report) {
  Page page;
  page.add(to_string(report.verdict), report.reason);
  if (!report.diagnosis.empty()) add_diagnosis(page, report);
  if (report.probe && !report.probe->first_failure.empty()) {
    page.add("case", fmt::format("{0}; --only {0} runs it alone", report.probe->first_failure));
  }
  if (report.first_outside) add_witness(page, *report.first_outside);
  for (const Hazard& hazard : report.hazards)
    page.add("hazard", hazard.name + ": " + hazard.description);
  if (report.probe)
    page.add("subject", fmt::format("{}; seed {}", report.probe->subject, report.probe->seed));
  page.add("rule", report.rule);
  if (!report.per_step_settings.empty()) {
    page.add("", "with " + join(report.per_step_settings, ", ") + " from the trace, step by step");
  }
  if (!report.arithmetic.empty()) page.add("arithmetic", report.arithmetic);
  add_basis(page, report);
  add_coverage(page, report);
  if (report.probe) add_cases(page, *report.probe);
  add_rivals(page, report);
  for (const std::string& note : report.notes) page.add("note", note);
  return page.text();
}

std::string to_html(const Report& report) {
  return io::to_html(fmt::format("truestep: {} as {}", to_string(report.verdict),
                                 report.rule.substr(0, report.rule.find(' '))),
                     to_text(report), report.errors);
}

io::TestSuite to_test_suite(const Report& report) {
  using io::TestResult;
  const std::string message =
      fmt::format("{}: {}", to_string(report.verdict),
                  report.diagnosis.empty() ? report.reason : report.diagnosis);
  io::TestSuite suite{
      fmt::format("truestep {} {}", report.probe ? "probe" : "check", report.rule),
      {{"verdict", report.verdict == Verdict::pass ? TestResult::passed : TestResult::failed,
        message, to_text(report)}}};
  for (const ProbeCase& one : report.probe ? report.probe->cases : std::vector<ProbeCase>()) {
    const TestResult result = !one.not_run.empty()  ? TestResult::skipped
                              : one.failure.empty() ? TestResult::passed
                                                    : TestResult::failed;
    suite.cases.push_back({one.id(), result, one.not_run + one.failure});
  }
  return suite;
}

}  // namespace truestep::oracle
