#pragma once

#include <fmt/format.h>

#include <bit>
#include <utility>
#include <vector>

#include "truestep/oracle/variants/siblings.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/rule_string.h"

namespace truestep::oracle {

inline constexpr std::size_t kAllOptions = kOwnSettings;

/// The dialect at its default settings under every choice of its options, the fewest changes first.
inline std::vector<Rule> with_every_option(const Dialect& dialect,
                                           std::size_t most_changes = kAllOptions) {
  const Rule& defaults = defaults_of(dialect);
  std::vector<Rule> rules;
  for (std::size_t changes = 0; changes <= std::min(most_changes, defaults.options.size());
       ++changes) {
    for (unsigned flipped = 0; flipped < 1U << defaults.options.size(); ++flipped) {
      if (std::cmp_not_equal(std::popcount(flipped), changes)) continue;
      Rule& rule = rules.emplace_back(defaults);
      unsigned bit = 1;
      for (auto& [option, on] : rule.options)
        on = on != ((flipped & std::exchange(bit, 2 * bit)) != 0);
      rule.axes = dialect_axes(rule);
    }
  }
  return rules;
}

/// An eps_root without an eps is an eps under the root.
inline Rule with_one_spelling_of_eps(Rule rule) {
  if (rule.axes.factored || effective_value(rule, Setting::eps) != 0 ||
      rule[Setting::eps_root] == 0)
    return rule;
  rule.axes.eps = EpsPlace::inside;
  rule.settings[Setting::eps] = std::exchange(rule.settings[Setting::eps_root], {});
  return rule;
}

/// sqrt(v0 + sum g^2 + eps) is the root of a sum that starts at v0 + eps.
inline Rule with_eps_in_the_sum(Rule rule) {
  if (rule.axes.factored || rule.axes.accumulator != Accumulator::sum ||
      rule.axes.eps != EpsPlace::inside || rule.axes.start != Start::zero)
    return rule;
  const double start = effective_value(rule, Setting::initial_accumulator) + rule[Setting::eps];
  rule.settings[Setting::initial_accumulator] = Number::decimal(fmt::format("{:.15g}", start));
  rule.settings[Setting::eps] = Number::decimal("0");
  return rule;
}

}  // namespace truestep::oracle
