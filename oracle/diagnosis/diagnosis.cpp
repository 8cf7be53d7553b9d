#include "truestep/oracle/diagnosis/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "truestep/oracle/diagnosis/evidence.h"
#include "truestep/oracle/diagnosis/pattern.h"
#include "truestep/oracle/diagnosis/widening.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

constexpr int kMostFurtherFaults = 2;

std::string in_words(const Hypothesis& hypothesis) {
  std::string text = hypothesis.text;
  for (const Cause& other : hypothesis.besides) text += ", and " + other.text;
  return text;
}

std::vector<Cause> causes_of(const Hypothesis& hypothesis) {
  std::vector<Cause> causes = hypothesis.besides;
  causes.insert(causes.begin(),
                {hypothesis.id, hypothesis.text, "", hypothesis.line, hypothesis.instead});
  return causes;
}

/// A library may fit while the data show only some of its differences. The rest are no causes.
Hypothesis without_the_needless(Hypothesis hypothesis, JudgedTraces traces) {
  std::vector<Cause> causes = causes_of(hypothesis);
  for (auto k = std::ssize(hypothesis.changes); k-- > 0 && causes.size() > 1;) {
    auto fewer = hypothesis.changes;
    fewer.erase(fewer.begin() + k);
    const Hypothesis rest{.apply = [&](Rule& rule, Trace& /*trace*/) {
      for (const auto& change : fewer) change(rule);
    }};
    if (std::ranges::any_of(traces, [&](const JudgedTrace* one) { return one->rejects(rest); }))
      continue;
    hypothesis.changes = fewer;
    causes.erase(causes.begin() + k);
  }
  hypothesis.id = causes.front().id;
  hypothesis.text = causes.front().text;
  hypothesis.besides.assign(causes.begin() + 1, causes.end());
  return hypothesis;
}

std::optional<Rule> rule_that_says(const Explanation& found, const DiagnosisOptions& options) {
  const Hypothesis& first = found.fitting.front();
  if (first.spelling.empty() || found.extent != Extent::everything) return std::nullopt;
  Rule rule = options.claimed;
  Trace none;
  first.apply(rule, none);
  if (options.replays || (options.confirms && options.confirms(rule))) return rule;
  return std::nullopt;
}

Diagnosis stated(const Explanation& found, JudgedTraces traces, const DiagnosisOptions& options) {
  const Hypothesis first = without_the_needless(found.fitting.front(), traces);
  Diagnosis diagnosis{.causes = causes_of(first),
                      .is_exact = first.digits < Hypothesis::kLoose,
                      .leaves_a_check = traces.size() == 1 ? found.passes : found.rules_out_rivals};
  const std::optional<Rule> rule = rule_that_says(found, options);
  for (Cause& cause : diagnosis.causes) cause.rule = rule ? to_string(*rule) : "";
  const char* const scope = found.extent != Extent::everything ? "the cases that fail are right"
                            : traces.size() > 1                ? "every case is right"
                            : found.passes                     ? "the whole trace passes"
                                                               : "every step is right";
  diagnosis.text = fmt::format("{}: {} {}", in_words(first), scope,
                               rule ? first.spelling : "once that is allowed for");
  if (found.is_contradicted) diagnosis.text += "; " + only_where(traces).value();
  diagnosis.also_fits = first.in_other_words;
  for (const Hypothesis& other : std::span(found.fitting).subspan(1))
    diagnosis.also_fits.push_back(in_words(other));
  return diagnosis;
}

std::vector<std::string> partial_fits(const Explanation& found, JudgedTraces traces) {
  std::vector<std::string> evidence;
  const auto failing = std::ranges::count_if(traces, &JudgedTrace::fails);
  for (const Hypothesis& hypothesis : found.fitting) {
    const std::string how =
        found.extent == Extent::some_failures
            ? fmt::format("{} of the {} runs that fail", found.explained, failing)
        : found.is_ambiguous ? "the data, which are too few to single it out"
                             : "the runs that fail, and not some that pass";
    evidence.push_back(fmt::format("\"{}\" fits {}", in_words(hypothesis), how));
  }
  return evidence;
}

Diagnosis explain(JudgedTraces traces, const DiagnosisOptions& options, int more_faults);

/// A fault that explains some runs may leave the rest to others. If a run that passed is at odds
/// with it, it is supposed only in those that it explains, and each of them must be a special case.
Diagnosis with_more_faults(const Explanation& found, JudgedTraces traces, int more_faults) {
  const Hypothesis& first = found.fitting.front();
  std::deque<JudgedTrace> supposed;
  std::vector<const JudgedTrace*> all, explained;
  for (const JudgedTrace* judged : traces) {
    const Hypothesis* form = form_for(*judged, first, traces);
    const bool is_explained = form != nullptr && judged->fails() && !judged->rejects(*form);
    const bool applies = found.is_contradicted ? is_explained : form != nullptr;
    if (is_explained) explained.push_back(judged);
    all.push_back(applies ? &supposed.emplace_back(judged->supposing(*form)) : judged);
  }
  const std::optional<std::string> where = only_where(explained);
  if (std::ranges::none_of(all, &JudgedTrace::fails) ||
      (found.is_contradicted && (!where || first.digits > 0)))
    return {};
  Diagnosis both = explain(all, {}, more_faults - 1);
  if (both.causes.empty()) return {};
  const std::vector<Cause> causes = causes_of(first);
  both.causes.insert(both.causes.begin(), causes.begin(), causes.end());
  both.text = in_words(first) + (found.is_contradicted ? "; " + where.value() : "") +
              ". Besides, " + both.text;
  return both;
}

Diagnosis explain(JudgedTraces traces, const DiagnosisOptions& options, int more_faults) {
  const Explanation found = search_catalogue(traces, options);
  // A fault that other runs do not have is believed only where something sets the failures apart.
  const bool is_complete = found.extent == Extent::everything ||
                           (found.extent == Extent::every_failure && only_where(traces));
  if (is_complete && !found.is_ambiguous) return stated(found, traces, options);

  const std::optional<Cause> seen = observed_cause(traces);
  const auto& saved = options.saved_causes;
  if (seen && (!saved || std::ranges::count(*saved, seen->id, &Cause::id) > 0)) {
    const std::optional<std::string> where = only_where(traces);
    return {.causes = {*seen}, .text = seen->text + (where ? "; " + *where : "")};
  }
  if (more_faults > 0 && found.extent == Extent::some_failures && !found.is_ambiguous) {
    if (Diagnosis all = with_more_faults(found, traces, more_faults); !all.causes.empty())
      return all;
  }
  if (const std::optional<Hypothesis> wider = told_widening(traces))
    return stated({.extent = Extent::everything, .fitting = {*wider}}, traces, options);
  // There are so many slips that one is believed only as the whole story.
  if (more_faults == kMostFurtherFaults && found.extent < Extent::every_failure) {
    Explanation slip = search_lines_of_axes(traces, options);
    if (slip.extent == Extent::everything && !slip.is_ambiguous) {
      slip.fitting.front().line = 0;  // of a text that the report does not show
      slip.fitting.front().instead.clear();
      return stated(slip, traces, options);
    }
  }
  return {.evidence = partial_fits(found, traces)};
}

Cause not_carried_over(const StateBreak& found) {
  return {"state/not-carried-over",
          fmt::format("the state is lost or changed between steps: step {} does not start from the "
                      "{} that step {} left",
                      found.first.step, found.first.allowed.name, found.first.step - 1)};
}

}  // namespace

void add_cause(Diagnosis& diagnosis, const Cause& seen) {
  if (std::ranges::count(diagnosis.causes, seen.id, &Cause::id) > 0) return;
  diagnosis.text += (diagnosis.causes.empty() ? "" : ". Besides, ") + seen.text;
  diagnosis.causes.push_back(seen);
}

Diagnosis diagnose(JudgedTraces traces, const DiagnosisOptions& options) {
  Diagnosis diagnosis;
  const bool is_outside = std::ranges::any_of(traces, &JudgedTrace::fails);
  if (is_outside) {
    diagnosis = explain(traces, options, kMostFurtherFaults);
    std::vector<std::string> evidence = where_errors_lie(traces);
    std::ranges::move(diagnosis.evidence, std::back_inserter(evidence));
    if (diagnosis.causes.empty())
      std::ranges::move(further_evidence(traces), std::back_inserter(evidence));
    diagnosis.evidence = std::move(evidence);
  }
  const bool is_unknown = is_outside && diagnosis.causes.empty();
  for (const JudgedTrace* judged : traces) {
    const std::optional<StateBreak>& found = judged->assessment.state_break;
    if (!found) continue;
    if (is_unknown) {
      diagnosis.evidence.push_back(not_carried_over(*found).text);
    } else {
      add_cause(diagnosis, not_carried_over(*found));
    }
  }
  if (is_unknown && options.saved_causes) {
    for (const Cause& saved : *options.saved_causes)
      diagnosis.evidence.push_back("the file says that, in the run it was cut from, " + saved.text);
  }
  return diagnosis;
}

}  // namespace truestep::oracle
