#pragma once

// A GoogleTest matcher that probes an optimizer. Link truestep::oracle and GTest::gmock.
//
//     EXPECT_THAT(my_step, Implements("torch.adamw"));

#include <gmock/gmock.h>

#include "truestep/oracle/probe/probe.h"
#include "truestep/oracle/subjects/callback.h"
#include "truestep/rules/rule_string.h"

namespace truestep::oracle {

class ImplementsMatcher {
 public:
  using is_gtest_matcher = void;

  ImplementsMatcher(std::string_view rule, ProbeOptions options)
      : rule_(parse_rule(rule)), options_(std::move(options)) {}

  /// The candidate is a callable on a FlatStep, a truestep_subject, or a pointer to a Subject.
  template <class Candidate>
  bool MatchAndExplain(const Candidate& candidate, std::ostream* explanation) const {
    const Report report = report_on(candidate);
    if (explanation != nullptr) *explanation << '\n' << to_text(report);
    return report.ok();
  }
  void DescribeTo(std::ostream* out) const { *out << "passes a probe as " << to_string(rule_); }
  void DescribeNegationTo(std::ostream* out) const {
    *out << "does not pass a probe as " << to_string(rule_);
  }

 private:
  template <class Candidate>
  [[nodiscard]] Report report_on(const Candidate& candidate) const {
    if constexpr (std::is_same_v<Candidate, truestep_subject>) {
      return probe(*callback_subject(candidate), rule_, options_);
    } else if constexpr (std::is_invocable_v<Candidate, const FlatStep<float>&>) {
      return probe(*callable_subject<float>(candidate), rule_, options_);
    } else if constexpr (std::is_invocable_v<Candidate, const FlatStep<double>&>) {
      ProbeOptions options = options_;
      options.format = Format::float64;
      return probe(*callable_subject<double>(candidate), rule_, options);
    } else {
      return probe(*candidate, rule_, options_);
    }
  }

  Rule rule_;
  ProbeOptions options_;
};

/// Matches on a pass, or where the options allow every finding. `inconclusive` is no match.
inline ImplementsMatcher Implements(std::string_view rule, ProbeOptions options = {}) {
  return {rule, std::move(options)};
}

}  // namespace truestep::oracle
