// The first five rows of a report. They use no word that needs the manual.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/report/allowance.h"
#include "truestep/oracle/report/rows.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

/// To two digits: "0.031%", "250%", "1.2e+04 of its size".
std::string as_a_share(double share) {
  if (share >= 100) return fmt::format("{:.2g} times its size", share);
  if (share > 0 && share < 1e-6) return fmt::format("{:.2g} of its size", share);
  const double unit = share > 0 ? std::pow(10, std::floor(std::log10(share)) + 1) : 1;
  return fmt::format("{:g}%", unit * std::round(100 * share / unit));
}

const ProbeCase* case_named(const ProbeDetails& probe, const std::string& id) {
  const auto found = std::ranges::find_if(
      probe.cases, [&](const ProbeCase& one) { return one.id() == id && one.not_run.empty(); });
  return found == probe.cases.end() ? nullptr : &*found;
}

std::size_t count_run(const ProbeDetails& probe) {
  return std::ranges::count(probe.cases, "", &ProbeCase::not_run);
}

std::string cause_of(const Report& report) {
  if (report.causes.empty()) return "unknown: no mistake that truestep knows explains every error";
  std::vector<std::string> named;
  for (const Cause& cause : report.causes) {
    const bool is_allowed = std::ranges::count(report.allowed.found, cause.id) > 0;
    named.push_back(fmt::format("{} [{}{}]", cause.text, cause.id, is_allowed ? ", allowed" : ""));
  }
  return join(named, "; ");
}

std::string where_it_fails(const Report& report) {
  const std::optional<Witness>& witness = report.first_outside;
  if (!report.probe)
    return witness ? "first " + wrong_value(*witness, true)
                   : "over the whole trace, in no one value";
  const ProbeCase* const one = case_named(*report.probe, report.probe->first_failure);
  if (one == nullptr) return "in no one case";
  // The run was cut down, perhaps to one element, whose index then says nothing.
  const bool shows_a_value = witness && one->outside > 0 && !report.probe->broke_down;
  const char* const cut = report.probe->fails_elsewhere_when_cut ? ": once it is cut down, " : ": ";
  return fmt::format("in the case {}{}{}", one->id(),
                     one->condition.empty() ? "" : ", where " + one->condition,
                     shows_a_value ? cut + wrong_value(*witness, witness->element > 0) : "");
}

std::string how_much_of_a_probe(const Report& report, const std::string& size) {
  const ProbeDetails& probe = report.probe.value();
  const std::vector<ProbeCase>& cases = probe.cases;
  const std::size_t failed = failing_cases(report).size();
  std::string text = fmt::format("{} of {} {}", failed, counted(count_run(probe), "case"),
                                 failed == 1 ? "fails" : "fail");
  const auto realistic = std::ranges::find(cases, true, &ProbeCase::is_realistic);
  if (realistic != cases.end() && realistic->outside > 0)
    return size.empty() ? text : text + "; on realistic numbers, " + size;
  if (realistic != cases.end() && realistic->checked > 0 && realistic->failure.empty())
    text += ", though the one with numbers as in training passes";
  const ProbeCase* const shown = case_named(probe, probe.first_failure);
  if (size.empty() || shown == nullptr || shown->outside == 0 || probe.broke_down) return text;
  return fmt::format("{}; in {}, {}", text, shown->id(), size);
}

std::string how_much(const Report& report) {
  std::string size = report.error_size ? in_words(*report.error_size) : "";
  if (report.probe) return how_much_of_a_probe(report, size);
  if (!size.empty()) return size;
  if (report.grounds == Grounds::state_break)
    return counted(report.outside, "weight") + " went on from other state than the last step left";
  return report.outside == 0 ? "each error is below one rounding, but they add up over the steps"
                             : fmt::format("{} of {}", grouped(report.outside),
                                           counted(report.checked, "weight update"));
}

bool passes_the_plain_cases(const Report& report) {
  return !fails_a_plain_case(report) &&
         std::ranges::any_of(report.probe.value().cases, [](const ProbeCase& one) {
           return one.condition.empty() && one.checked > 0;
         });
}

std::string after_a_failure(const Report& report) {
  if (report.allowed.suffices)
    return "nothing: every finding is allowed. Take its id off the list once it is mended";
  if (!report.allowed.too_little_left.empty())
    return "mend it. It is allowed, but a new fault might not show: " +
           report.allowed.too_little_left;
  const std::string alone = report.probe
                                ? fmt::format("--only {} (only= in Python) runs that case alone",
                                              report.probe->first_failure)
                                : "";
  const std::string show = report.hidden_state.empty()
                               ? ""
                               : ", or let the probe judge " + join(report.hidden_state, " and ") +
                                     " (state=True in Python), which finds more causes";
  if (report.causes.empty() && report.probe && passes_the_plain_cases(report))
    return "the plain cases are right, so look at what the failing ones share (see the "
           "evidence)" +
           show + "; " + alone;
  if (report.causes.empty()) {
    return report.probe
               ? "compare your code with the equations on the inputs below" + show + "; " + alone
               : "make sure that the rule and its settings are the optimizer's, which "
                 "`truestep identify` searches for; `truestep probe` finds more causes";
  }
  const std::string mend =
      report.probe ? "mend that" : "mend that, in the optimizer or the recording";
  const std::string& rule = report.causes.front().rule;
  if (!rule.empty() && rule.find('{') == std::string::npos)
    return fmt::format("{}; or if it is meant, give the rule as '{}'", mend, rule);
  return report.probe ? mend + "; " + alone : mend;
}

std::string after_a_pass(const Report& report) {
  if (!report.hazards.empty())
    return "read the hazards below: the arithmetic follows the rule, and may still harm training";
  if (!report.probe)
    return "nothing to mend. `truestep probe` tries the inputs that a training run seldom has";
  return fmt::format("nothing to mend. This was {}; probe each other format that you ship",
                     to_string(report.probe->format));
}

std::string after_no_verdict(const Report& report) {
  switch (report.grounds) {
    case Grounds::undeclared:
      return "say how the optimizer rounds, as the first line tells, and run this again";
    case Grounds::too_few_digits:
      return "write the numbers with more digits, or as .safetensors, and run this again";
    case Grounds::not_run:
      return "run the whole probe, on an optimizer that takes the rule's own settings";
    case Grounds::mostly_unjudged:
      return report.hazards.empty()
                 ? "judge it in a wider format, or show its state"
                 : "see the hazards below for why steps have no one right answer";
    case Grounds::rival_stands:
    case Grounds::unresolved_tensor:
      return report.probe ? "probe it in a wider format, or with a larger lr in the rule"
                          : "record more steps or larger ones, or use `truestep probe`";
    default:
      return "see the first line for what truestep lacks";
  }
}

std::string meaning_of_no_verdict(const Report& report) {
  return report.outside > 0 || !report.diagnosis.empty()
             ? "it may be wrong, or truestep may have assumed something that is not so"
             : "no fault was found, but one could have gone unseen, so this is not a pass";
}

std::string what_was_checked(const Report& report) {
  const std::string some = report.unjudged == 0 ? "" : grouped(report.checked) + " of ";
  const std::string updates = some + counted(report.checked + report.unjudged, "weight update");
  if (report.probe) return updates + " in " + counted(count_run(*report.probe), "case");
  return fmt::format("{}: {} in {}, over {}", updates, counted(report.elements, "weight"),
                     counted(report.tensors, "tensor"), counted(report.steps, "step"));
}

std::string what_would_show(const Report& report) {
  const auto nearby = std::ranges::count_if(
      report.rivals, [](const Rival& rival) { return rival.rejected && !rival.meaning.empty(); });
  std::vector<std::string> shown{"a reversed gradient", "no step at all"};
  if (report.lr_resolution) {
    shown.insert(shown.begin(), "an lr that is off by " + as_a_share(*report.lr_resolution));
  } else if (report.claimed && uses(*report.claimed, Setting::lr)) {
    shown.insert(shown.begin(), "an lr that is off by an eighth");
  }
  if (nearby > 0) shown.push_back(counted(nearby, "other mistake") + " in the formula");
  shown.back().insert(0, "or ");
  return join(shown, ", ");
}

}  // namespace

std::string wrong_value(const Witness& witness, bool with_its_index) {
  const auto [lo, hi] = witness.allowed.bounds;
  const std::string should =
      lo <= witness.seen && witness.seen <= hi
          ? "which no outcome of a sign or a comparison gives"
          : "and should be " + std::string(lo == hi ? "" : "in ") + range_text(witness.allowed);
  return fmt::format("at step {}, {}{}{} is {}, {}", witness.step,
                     witness.tensor.empty() ? "" : witness.tensor + "/", witness.allowed.name,
                     with_its_index ? io::to_string(witness.index) : "",
                     shortest_decimal(witness.seen, witness.allowed.format), should);
}

std::string in_words(const ErrorSize& size) {
  const bool is_param = size.array == "param";
  std::vector<std::string> clauses;
  if (!is_param) clauses.emplace_back("the weights are right for the state that they were given");
  if (size.has_non_finite)
    clauses.push_back((is_param ? "weights become" : size.array + " becomes") + " NaN or infinite");
  if (std::isinf(size.typical)) {
    clauses.push_back(is_param ? "weights move that should stand still"
                               : size.array + " should be 0");
  } else if (size.typical > 0) {
    clauses.push_back(
        fmt::format("a typical wrong {} is off by {} (rounding explains {})",
                    is_param ? "update" : size.array, as_a_share(size.typical),
                    size.rounding > 0 ? "only " + as_a_share(size.rounding) : "none of it"));
  }
  if (size.of_a_whole_step && std::isfinite(*size.of_a_whole_step) && std::isnormal(size.typical)) {
    const bool is_milder = size.typical > 2 * *size.of_a_whole_step;
    clauses.back() += (is_milder ? ", but a tensor's whole step by at most "
                                 : ", and a tensor's whole step by up to ") +
                      as_a_share(*size.of_a_whole_step);
  }
  return join(clauses, "; ");
}

std::string gaps_of(const Report& report) {
  std::vector<std::string> gaps, families, untold;
  if (report.probe) {
    const std::vector<ProbeCase>& cases = report.probe->cases;
    for (const ProbeCase& one : cases) {
      if (!one.not_run.empty() && std::ranges::count(families, one.family) == 0)
        families.push_back(one.family);
    }
    if (const std::size_t missed = cases.size() - count_run(*report.probe); missed > 0) {
      gaps.push_back(fmt::format("{} that did not run, among {}", counted(missed, "case"),
                                 join(families, ", ")));
    }
  } else {
    gaps.emplace_back("inputs that this trace does not have");
  }
  if (!report.hidden_state.empty())
    gaps.push_back(join(report.hidden_state, " and ") + ", except through the weights");
  if (report.unjudged > 0)
    gaps.push_back(counted(report.unjudged, "update") + " with no one right answer");
  for (const Rival& rival : report.rivals) {
    if (!rival.rejected) untold.push_back(rival.name);
  }
  if (!untold.empty()) {
    gaps.push_back(fmt::format("{} that would look the same here ({})",
                               counted(untold.size(), "mistake"), some_of(untold, 1)));
  }
  return gaps.empty() ? "inputs other than those of its cases" : join(gaps, "; ");
}

Rows summary_of(const Report& report) {
  const std::string verdict = to_string(report.verdict);
  if (report.verdict == Verdict::fail) {
    return {{report.ok() ? "fail, allowed" : verdict, report.reason},
            {"cause", cause_of(report)},
            {"where", where_it_fails(report)},
            {"how much", how_much(report)},
            {"next", after_a_failure(report)}};
  }
  if (report.verdict == Verdict::pass) {
    return {{verdict, report.reason},
            {"checked", what_was_checked(report)},
            {"would show", what_would_show(report)},
            {"not covered", gaps_of(report)},
            {"next", after_a_pass(report)}};
  }
  return {{verdict, report.reason},
          {"meaning", meaning_of_no_verdict(report)},
          {"checked", what_was_checked(report)},
          {"not covered", gaps_of(report)},
          {"next", after_no_verdict(report)}};
}

}  // namespace truestep::oracle
