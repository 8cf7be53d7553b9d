#pragma once

#include <memory>
#include <span>

#include "truestep/oracle/diagnosis/hypothesis.h"
#include "truestep/oracle/judge/assess.h"

namespace truestep::oracle {

/// A trace with its assessment. `check` has one, and a probe has one for each run.
struct JudgedTrace {
  JudgedTrace(Trace bound, Rule claimed, const JudgeOptions& options)
      : trace(std::make_shared<const Trace>(std::move(bound))),
        rule(std::move(claimed)),
        data(*trace, options),
        assessment(assess(data, rule)) {
    if (tally().first_outside) data.focus_on(tally().first_outside.value());
  }

  std::shared_ptr<const Trace> trace;
  Rule rule;
  Case data;
  Assessment assessment;
  /// What sets it apart from a plain run, as a clause: "lr is 0". Empty for a plain one.
  std::string condition;
  /// Faults that only its maker can know of.
  std::vector<Hypothesis> own_hypotheses;

  [[nodiscard]] const Tally& tally() const { return assessment.tally; }
  [[nodiscard]] bool fails() const { return assessment.is_outside(); }
  [[nodiscard]] Judge judge() const { return {*trace, rule, data.options}; }

  /// Whether anything is outside under the hypothesis. Stops as soon as it knows.
  [[nodiscard]] bool rejects(const Hypothesis& hypothesis) const {
    Rule as = rule;
    Trace changed = *trace;
    hypothesis.apply(as, changed);
    const Judge judge(changed, as, data.options);
    constexpr auto evidence = Judge::Evidence::param_or_state;
    if (const auto& first = tally().first_outside; first && as.is_element_wise()) {
      const std::size_t rest = changed.tensors[first->tensor].size - first->element;
      const Chunk few{first->tensor, first->element, std::min<std::size_t>(rest, 16)};
      if (judge.rejects({few}, evidence)) return true;  // as most are, and so very quickly
    }
    return data.rejects(judge, evidence);
  }
  [[nodiscard]] JudgedTrace supposing(const Hypothesis& hypothesis) const {
    Rule as = rule;
    Trace changed = *trace;
    hypothesis.apply(as, changed);
    JudgedTrace judged(std::move(changed), std::move(as), data.options);
    judged.condition = condition;
    judged.own_hypotheses = own_hypotheses;
    return judged;
  }
};

using JudgedTraces = std::span<const JudgedTrace* const>;

}  // namespace truestep::oracle
