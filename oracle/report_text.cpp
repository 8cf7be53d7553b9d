#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "truestep/io/array.h"
#include "truestep/oracle/page.h"
#include "truestep/oracle/report.h"
#include "truestep/oracle/wording.h"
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
  page.add("  allowed",
           range_text(witness.allowed) +
               (between ? ", but only a whole step up, a whole step down or none" : ""));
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

void add_rivals(Page& page, const Report& report) {
  std::vector<std::string> rejected;
  std::size_t siblings = 0;
  for (const Rival& rival : report.rivals) {
    if (rival.rejected && rival.meaning.empty()) rejected.push_back(rival.name);
    if (rival.rejected && !rival.meaning.empty()) ++siblings;
  }
  if (siblings > 0) rejected.push_back(counted(siblings, "sibling rule"));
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

std::string to_string(Verdict verdict) {
  if (verdict == Verdict::inconclusive) return "inconclusive";
  return verdict == Verdict::pass ? "pass" : "fail";
}

std::string to_text(const Report& report) {
  Page page;
  page.add(to_string(report.verdict), report.reason);
  if (!report.diagnosis.empty()) page.add("cause", report.diagnosis);
  if (report.first_outside) add_witness(page, *report.first_outside);
  for (const Hazard& hazard : report.hazards)
    page.add("hazard", hazard.name + ": " + hazard.description);
  page.add("rule", report.rule);
  if (!report.per_step_settings.empty()) {
    page.add("", "with " + join(report.per_step_settings, ", ") + " from the trace, step by step");
  }
  page.add("arithmetic", report.arithmetic);
  add_coverage(page, report);
  add_rivals(page, report);
  for (const std::string& note : report.notes) page.add("note", note);
  return page.text();
}

}  // namespace truestep::oracle
