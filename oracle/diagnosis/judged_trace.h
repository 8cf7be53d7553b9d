#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "truestep/oracle/variants/rivals.h"

namespace truestep::oracle {

/// A fault that could explain a failure. It changes the rule, or how the trace is read, to what the
/// optimizer would then really compute.
struct Hypothesis {
  std::string cause;
  std::string change;  ///< what the trace then passes with or as: "with axis.eps=inside"
  std::function<void(Rule&, Trace&)> apply;
};

/// A judged trace. `check` has one, and a probe has one for each run.
struct JudgedTrace {
  JudgedTrace(Trace bound, Rule claimed, const JudgeOptions& options)
      : trace(std::make_shared<const Trace>(std::move(bound))),
        rule(std::move(claimed)),
        data(*trace, options),
        tally(Judge(*trace, rule, options).tally(data.all)) {
    if (tally.first_outside) data.focus_on(*tally.first_outside);
  }

  std::shared_ptr<const Trace> trace;
  Rule rule;
  Case data;
  Tally tally;
  /// What sets it apart from a plain run, as a clause: "lr is 0". Empty for a plain one.
  std::string condition;
  /// Faults that only its maker can know of.
  std::vector<Hypothesis> suspects;

  [[nodiscard]] bool fails() const { return tally.all.outside > 0 || tally.all.bias.is_biased(); }
  /// Whether anything is outside under the hypothesis.
  [[nodiscard]] bool rejects(const Hypothesis& hypothesis) const {
    return supposing(hypothesis, [](const Case& changed, const Rule& as) {
      return changed.rejects(Judge(changed.trace, as, changed.options),
                             Judge::Evidence::param_or_state);
    });
  }
  [[nodiscard]] bool passes(const Hypothesis& hypothesis) const {
    return supposing(hypothesis, oracle::passes);
  }

 private:
  template <class Test>
  [[nodiscard]] bool supposing(const Hypothesis& hypothesis, const Test& test) const {
    Rule as = rule;
    Trace changed = *trace;
    hypothesis.apply(as, changed);
    return test(Case(changed, data), as);
  }
};

using JudgedTraces = std::span<const JudgedTrace* const>;

}  // namespace truestep::oracle
