// The rows below a report's summary, and those that are shown on request.

#include "truestep/oracle/report/rows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/report/allowance.h"
#include "truestep/oracle/report/equations.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

/// Only the first has the label.
void add_each(Rows& rows, std::string label, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) rows.emplace_back(std::exchange(label, ""), text);
}

void add_failure(Rows& rows, const Report& report) {
  if (!report.also_fits.empty()) rows.emplace_back("also fits", join(report.also_fits, "; "));
  add_each(rows, "evidence", report.evidence);
  if (!report.first_outside) return;
  const Witness& witness = *report.first_outside;
  std::vector<std::string> inputs;
  for (const Quantity& input : witness.inputs)
    inputs.push_back(input.name + " " + range_text(input));
  if (report.verdict != Verdict::fail) rows.emplace_back("first doubt", wrong_value(witness, true));
  if (!inputs.empty()) rows.emplace_back("its inputs", join(inputs, ", "));
}

void add_allowance(Rows& rows, const Report& report) {
  const Allowance& allowed = report.allowed;
  if (!allowed.found.empty()) rows.emplace_back("allowed", join(allowed.found, ", "));
  // Beside another fault, a known one may be there and go unnamed.
  if (!allowed.not_found.empty() && report.ok())
    rows.emplace_back("not found", join(allowed.not_found, ", ") + ", though allowed");
  const bool is_new =
      report.verdict == Verdict::fail && !report.ok() && allowed.too_little_left.empty();
  if (Ids ids = is_new && report.probe ? ids_to_allow(report) : Ids(); !ids.empty())
    rows.emplace_back("to allow", join(ids, " "));
}

void add_basis(Rows& rows, const Report& report) {
  if (report.basis == Basis::nothing) return;
  std::string text = basis_in_words(report.basis, report.unproved);
  if (report.first_outside && report.basis != Basis::observed)
    text += "; a second computation confirms the first wrong value";
  rows.emplace_back("rests on", text);
}

void add_counts(Rows& rows, const Report& report) {
  rows.emplace_back(
      "counts", fmt::format("{} of {} judged ({}, {}, {}); {} wrong", grouped(report.checked),
                            counted(report.checked + report.unjudged, "update"),
                            counted(report.tensors, "tensor"), counted(report.elements, "element"),
                            counted(report.steps, "step"), grouped(report.outside)));
  std::vector<std::string> state;
  if (!report.shown_state.empty())
    state.push_back(join(report.shown_state, ", ") + " shown and checked");
  if (!report.hidden_state.empty()) {
    state.push_back(join(report.hidden_state, ", ") +
                    " hidden, so seen only through the parameter");
  }
  if (!state.empty())
    rows.emplace_back("state",
                      (report.probe ? "with the rule's own options, " : "") + join(state, "; "));
}

/// A row for the cases that passed, for each that failed, and for each reason that some did not
/// run.
void add_cases(Rows& rows, const ProbeDetails& probe) {
  std::vector<std::string> passed, failed, missed, reasons;
  for (const ProbeCase& one : probe.cases) {
    if (!one.failure.empty()) {
      failed.push_back(one.id() + ": " + (one.runs > 1 ? "first, " : "") + one.failure);
    } else if (one.not_run.empty()) {
      passed.push_back(one.id());
    } else if (std::ranges::count(reasons, one.not_run) == 0) {
      reasons.push_back(one.not_run);
    }
  }
  for (const std::string& reason : reasons) {
    std::vector<std::string> ids;
    for (const ProbeCase& one : probe.cases) {
      if (one.not_run == reason) ids.push_back(one.id());
    }
    missed.push_back(join(ids, ", ") + ": " + reason);
  }
  add_each(rows, "cases failed", failed);
  if (!passed.empty()) rows.emplace_back("cases passed", join(passed, ", "));
  add_each(rows, "cases not run", missed);
}

void add_rivals(Rows& rows, const Report& report) {
  std::vector<std::string> rejected, standing;
  for (const Rival& rival : report.rivals) {
    if (rival.rejected) {
      rejected.push_back(rival.name);
    } else {
      standing.push_back(rival.name + (rival.meaning.empty() ? "" : ": " + rival.meaning));
    }
  }
  if (!rejected.empty()) rows.emplace_back("ruled out", some_of(rejected, 40));
  add_each(rows, "not ruled out", standing);
}

}  // namespace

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

std::string basis_in_words(Basis basis, const std::set<std::string>& unproved) {
  if (basis == Basis::observed) return "direct observation, which needs no bound on rounding";
  if (basis == Basis::proved) return "a bound on rounding that is proved in Coq";
  return fmt::format("a bound on rounding that is derived and tested; no proof covers {}",
                     fmt::join(unproved, ", or "));
}

Rows faulty_lines(const Report& report) {
  Rows rows;
  if (report.causes.empty()) return rows;
  const MarkedEquations equations = marked_equations(report);
  std::vector<std::string> faulty;
  for (const Equation& line : equations.lines) {
    if (line.mark == Equation::Mark::differs) faulty.push_back(line.text);
  }
  add_each(rows, "the rule has", faulty);
  add_each(rows, "it computes", equations.instead);
  return rows;
}

Presentation presentation_of(const Report& report) {
  Presentation shown{.verdict = report.verdict,
                     .is_ok = report.ok(),
                     .summary = summary_of(report),
                     .source = &report};
  Rows& rest = shown.rest;
  if (!report.diagnosis.empty()) add_failure(rest, report);
  add_allowance(rest, report);
  for (const Hazard& hazard : report.hazards)
    rest.emplace_back("hazard", hazard.name + ": " + hazard.description);
  if (report.verdict == Verdict::fail && report.probe)
    rest.emplace_back("not covered", gaps_of(report));
  if (report.probe) {
    rest.emplace_back("optimizer",
                      fmt::format("{}; seed {}", report.probe->subject, report.probe->seed));
  }
  rest.emplace_back("rule", report.rule);
  if (!report.per_step_settings.empty()) {
    rest.emplace_back(
        "", "with " + join(report.per_step_settings, ", ") + " from the trace, step by step");
  }
  if (!report.arithmetic.empty()) rest.emplace_back("arithmetic", report.arithmetic);
  add_basis(rest, report);
  for (const std::string& note : report.notes) rest.emplace_back("note", note);

  if (!report.causes.empty()) shown.details.emplace_back("diagnosis", report.diagnosis);
  add_counts(shown.details, report);
  if (report.probe) add_cases(shown.details, *report.probe);
  add_rivals(shown.details, report);
  return shown;
}

}  // namespace truestep::oracle
