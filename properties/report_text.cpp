#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/report/page.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/properties/conjectures/wording.h"
#include "truestep/properties/report.h"
#include "truestep/rules/rule_string.h"

namespace truestep::properties {
namespace {

using oracle::counted;
using oracle::Page;

std::string needs_text(const Needs& needs) {
  if (!needs.reference_only.empty()) return "the reference only";
  return join(needs.rules, ", ") +
         (needs.free_axes.empty() ? "" : "; any axis." + join(needs.free_axes, ", axis."));
}

void add_claim(Page& page, const Claim& claim) {
  page.add(claim.status == Status::holds ? "  states" : "  claims", claim.statement);
  page.add("  if", claim.hypotheses);
  if (!claim.erratum.empty()) page.add("  but", claim.erratum);
  page.add("  runs on", needs_text(claim.needs));
  if (!claim.theorems.empty()) page.add("  in Coq", join(claim.theorems, ", "));
}

void add_checks(Page& page, const std::string& indent, const std::vector<Check>& checks) {
  for (const Check& check : checks) {
    page.add(indent + (check.passed ? to_string(check.basis) : "FAILED"), check.statement);
  }
}

std::string ratio_text(double ratio) {
  return std::isinf(ratio) ? "unbounded" : fmt::format("{:.4g}", ratio);
}

std::string summary_of(const Outcome& outcome) {
  if (outcome.result != Result::confirmed) return outcome.reason;
  std::vector<std::string> parts;
  if (outcome.cases > 0) parts.push_back(counted(outcome.cases, "case"));
  double closest = 0;
  for (const Approach& approach : outcome.closest) {
    closest = std::max(closest, approach.comparison.ratio);
  }
  if (!outcome.closest.empty()) parts.push_back("closest " + ratio_text(closest));
  if (!outcome.rejections.empty()) parts.push_back(counted(outcome.rejections.size(), "fault"));
  if (parts.empty()) parts.push_back(counted(outcome.checks.size(), "check"));
  return join(parts, ", ");
}

void add_evidence(Page& page, const Outcome& outcome) {
  if (outcome.result != Result::confirmed) page.add("  because", outcome.reason);
  if (!outcome.witness.empty()) page.add("  witness", outcome.witness);
  if (outcome.result == Result::violated) return;
  if (outcome.cases > 0) {
    page.add("  tested",
             counted(outcome.cases, "case") +
                 (outcome.unjudged == 0
                      ? ""
                      : fmt::format("; on {} more, rounding or a zero bound left nothing to judge",
                                    outcome.unjudged)));
  }
  for (const auto& [comparison, instance] : outcome.closest) {
    page.add("  closest", fmt::format("{}, in {}; on {}", ratio_text(comparison.ratio),
                                      to_string(comparison), instance));
  }
  for (const Rejection& rejection : outcome.rejections) {
    page.add("  rejects", rejection.fault + (rejection.ratio > 1
                                                 ? ", at a ratio of " + ratio_text(rejection.ratio)
                                                 : "; " + rejection.violation));
  }
  if (!outcome.setting.empty()) page.add("  setting", outcome.setting);
  add_checks(page, "  ", outcome.checks);
  if (!outcome.caveat.empty()) page.add("  note", outcome.caveat);
}

std::string heading_of(const Outcome& outcome) {
  return fmt::format("{:<31}{:<9}{:<10}{}", outcome.claim->id, to_string(outcome.claim->status),
                     to_string(outcome.basis), to_string(outcome.result));
}

std::string replay_of(const Outcome& outcome, const SuiteReport& report) {
  const std::string& id = outcome.claim->id;
  Page page;
  page.add("  replay", "");
  return page.text().substr(0, page.text().size() - 1) +
         printable(report.replay ? report.replay(id) : "truestep claims " + id) + "\n";
}

std::string details_of(const Outcome& outcome, const SuiteReport& report) {
  return to_text(outcome) + (outcome.result == Result::violated ? replay_of(outcome, report) : "");
}

/// A line for each claim that applies, then the reasons for the others, each given once.
std::string table_of(const SuiteReport& report) {
  std::string text =
      fmt::format("{:<31}{:<9}{:<10}{:<11}evidence\n", "claim", "status", "basis", "result");
  std::vector<std::pair<std::string, std::vector<std::string>>> by_reason;
  std::string violations;
  for (const Outcome& outcome : report.outcomes) {
    if (outcome.result == Result::not_applicable) {
      auto same =
          std::ranges::find(by_reason, outcome.reason, &decltype(by_reason)::value_type::first);
      if (same == by_reason.end()) same = by_reason.insert(same, {outcome.reason, {}});
      same->second.push_back(outcome.claim->id);
    } else if (outcome.result == Result::violated) {
      text += heading_of(outcome) + "\n";
      violations += "\n" + details_of(outcome, report);
    } else {
      text += heading_of(outcome) + "  " + summary_of(outcome) + "\n";
    }
  }
  Page page(16);
  for (const auto& [reason, ids] : by_reason) {
    page.add("not-applicable", join(ids, ", ") + ": " + reason);
  }
  if (report.count(Result::not_applicable) == report.outcomes.size()) return page.text();
  return text + (by_reason.empty() ? "" : "\n" + page.text()) + violations;
}

void add_findings(Page& page, const SuiteReport& report, bool none_applies) {
  for (const bool of_properties : {false, true}) {
    const std::string summary = summary_of(report.findings, of_properties);
    if (!summary.empty()) page.add(of_properties ? "properties" : "claim lines", summary);
  }
  if (report.findings.empty() || report.options.implementation.subject == nullptr) return;
  page.add("note", std::string("Claim lines and properties run on the exact reference only, and "
                               "say nothing of the subject") +
                       (none_applies ? "; so nothing was checked on it." : "."));
}

std::string escaped_cell(const std::string& text) {
  std::string cell;
  for (const char c : text) {
    if (c == '|' || c == '*' || c == '<') cell += '\\';
    cell += c;
  }
  return cell;
}

}  // namespace

std::size_t SuiteReport::count(Result result) const {
  return std::ranges::count(outcomes, result, &Outcome::result);
}

oracle::Verdict SuiteReport::verdict() const {
  using conjectures::Standing;
  bool fails = count(Result::violated) > 0, passes = count(Result::confirmed) > 0, is_open = false;
  for (const conjectures::Finding& finding : findings) {
    const Standing standing = finding.standing();
    fails |= !finding.is_a_property && standing == Standing::violated;
    is_open |= !finding.is_a_property && standing == Standing::untested;
    passes |= standing != Standing::untested && options.implementation.subject == nullptr;
  }
  if (fails) return oracle::Verdict::fail;
  return passes && !is_open ? oracle::Verdict::pass : oracle::Verdict::inconclusive;
}

std::string to_text(const Outcome& outcome) {
  Page page;
  add_claim(page, *outcome.claim);
  add_evidence(page, outcome);
  return heading_of(outcome) + "\n" + page.text();
}

std::string to_text(const SuiteReport& report, bool in_full) {
  std::vector<std::string> blocks;
  const std::optional<Rule>& rule = report.options.implementation.rule;
  const bool has_only_findings = rule && rule->formula && !report.findings.empty();
  if (!in_full && !has_only_findings) blocks.push_back(table_of(report));
  for (const Outcome& outcome : report.outcomes) {
    if (in_full) blocks.push_back(details_of(outcome, report));
  }
  for (const conjectures::Finding& finding : report.findings) blocks.push_back(to_text(finding));
  const SuiteOptions& options = report.options;
  const bool none_applies = report.count(Result::not_applicable) == report.outcomes.size();
  Page page;
  if (!report.outcomes.empty()) {
    page.add(report.findings.empty() ? "result" : "built-in",
             fmt::format("{} confirmed, {} violated, {} not applicable{}",
                         report.count(Result::confirmed), report.count(Result::violated),
                         report.count(Result::not_applicable),
                         has_only_findings
                             ? ", since none is about a typed rule or a formula of the library"
                         : none_applies && report.findings.empty() ? "; so nothing was checked"
                                                                   : ""));
  }
  add_findings(page, report, none_applies);
  page.add("run", fmt::format("{}; seed {}; {} for each claim", options.implementation.name(),
                              options.seed, counted(options.cases, "generated case")));
  if (options.implementation.rule) {
    page.add("rule",
             to_short_string(*options.implementation.rule) +
                 (none_applies ? ""
                               : "; but each built-in claim chooses lr, the betas, eps, "
                                 "gamma, the initial accumulator, the schedules and the set"));
  }
  if (!in_full && !none_applies) {
    page.add("",
             "A refuted claim is confirmed by its witness. `closest` is the largest lhs/rhs, and "
             "`faults` were planted and rejected. Name a claim to see it in full.");
  }
  return join(blocks, "\n") + "\n" + page.text();
}

io::TestSuite to_test_suite(const SuiteReport& report) {
  io::TestSuite suite{"truestep claims"};
  for (const Outcome& outcome : report.outcomes) {
    suite.cases.push_back({outcome.claim->id,
                           outcome.result == Result::confirmed  ? io::TestResult::passed
                           : outcome.result == Result::violated ? io::TestResult::failed
                                                                : io::TestResult::skipped,
                           outcome.reason, details_of(outcome, report), outcome.seconds});
  }
  for (const conjectures::Finding& finding : report.findings) {
    io::TestCase& added = suite.cases.emplace_back(to_test_case(finding));
    if (report.options.implementation.subject != nullptr) added.name += " (exact reference)";
  }
  return suite;
}

std::string list_as_text(const std::vector<const Claim*>& claims) {
  std::vector<std::string> blocks;
  for (const Claim* claim : claims) {
    Page page;
    add_claim(page, *claim);
    if (claim->demonstration.run) page.add("  see", "truestep reproduce " + claim->id);
    blocks.push_back(fmt::format("{:<31}{:<9}{}\n{}", claim->id, to_string(claim->status),
                                 to_string(claim->basis), page.text()));
  }
  return join(blocks, "\n");
}

std::string list_as_markdown(const std::vector<const Claim*>& claims) {
  std::string text =
      "| Claim | Status | Statement | Hypotheses | Runs on |\n|---|---|---|---|---|\n";
  for (const Claim* claim : claims) {
    text += fmt::format("| `{}` | {}, {} | {} | {} | {} |\n", claim->id,
                        claim->status == Status::holds ? "holds" : "**refuted**",
                        to_string(claim->basis), escaped_cell(claim->statement),
                        escaped_cell(claim->hypotheses), needs_text(claim->needs));
  }
  return text;
}

std::string to_text(const Reproduction& shown) {
  Page page(11);
  if (!shown.setting.empty()) page.add("setting", shown.setting);
  std::string_view label = "result";
  for (const std::string& line : shown.observations) page.add(std::exchange(label, ""), line);
  if (!shown.explanation.empty()) page.add("why", shown.explanation);
  add_checks(page, "", shown.checks);
  if (!shown.caveat.empty()) page.add("note", shown.caveat);
  if (shown.swamped) {
    page.add("note",
             "Rounding in this format could explain any outcome, so the run shows nothing.");
  }
  return printable(shown.title) + "\n\n" + page.text();
}

}  // namespace truestep::properties
