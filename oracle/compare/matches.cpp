#include "truestep/oracle/compare/matches.h"

#include <algorithm>

#include "truestep/oracle/compare/named_schedule.h"
#include "truestep/oracle/compare/ranking.h"
#include "truestep/oracle/compare/search.h"
#include "truestep/oracle/variants/equivalence.h"
#include "truestep/oracle/variants/fit.h"
#include "truestep/oracle/variants/siblings.h"
#include "truestep/rules/rule_string.h"

namespace truestep::oracle {
namespace {

Trace all_tensors(const Confirmation& runs, const Rule& rule) {
  Trace all;
  for (std::size_t k = 0; k < runs.size(); ++k)
    std::ranges::move(bind_trace(runs.run(k), rule).tensors, std::back_inserter(all.tensors));
  return all;
}

/// From the run that has the most steps.
Column longest_schedule(const Confirmation& runs, const Rule& rule) {
  std::size_t longest = 0, most = 0;
  for (std::size_t k = 0; k < runs.size(); ++k) {
    const std::size_t rows = bind_trace(runs.run(k), rule).tensors.front().rows();
    if (rows > most) std::tie(longest, most) = std::pair(k, rows);
  }
  return runs.fitted_lr(longest, rule).value();
}

/// Those of the best whose schedules have names. If none has, the result gets a group instead.
std::vector<Rule> with_named_schedules(Identification& result, const std::vector<Rule>& matches,
                                       Confirmation& runs) {
  constexpr std::size_t most_functions = 4;
  std::vector<std::string> tried;
  std::vector<Rule> named;
  for (const Rule& rule : matches) {
    Rule at_any_lr = rule;
    at_any_lr.settings[Setting::lr] = Number::binary(2);
    const std::string key = function_key(at_any_lr, bind_trace(runs.run(0), rule));
    if (std::ranges::count(tried, key) > 0 || tried.size() == most_functions) continue;
    tried.push_back(key);
    const Column lr = longest_schedule(runs, rule);
    runs.fit_each_lr(false);
    if (std::optional<Rule> found = with_a_named_schedule(rule, lr, runs))
      named.push_back(std::move(*found));
  }
  if (!named.empty()) return named;
  Identification::Group& group =
      result.groups.emplace_back(Identification::Group{.rule = matches.front()});
  const Column lr = longest_schedule(runs, group.rule);
  for (std::size_t row = 0; row < lr.values.size(); ++row) {
    int digits = 1;
    const auto rounded = [&] { return shortened(Kind::rate, lr.values[row], digits).value(); };
    while (digits < 15 && std::abs(rounded() - lr.values[row]) > lr.radius[row]) ++digits;
    group.lr.push_back(lr.values[row] > lr.radius[row] ? rounded() : 0);
  }
  group.rule.settings[Setting::lr] = shortened(Kind::rate, std::ranges::max(group.lr), 15);
  return {};
}

/// Rules on the axes are compared by those, and a formula by its exact moves.
class Functions {
 public:
  Functions(Identification& result, const Confirmation& runs) : result_(result), runs_(runs) {}

  void add(const Rule& rule) {
    const Trace trace = all_tensors(runs_, rule);
    const std::string key = function_key(rule, trace);
    std::size_t place = 0;
    while (place < keys_.size() && keys_[place] != key && !is_the_same_formula(place, rule, trace))
      ++place;
    if (place == keys_.size()) {
      keys_.push_back(key);
      const Rule& first = result_.matches.empty() ? rule : result_.matches.front();
      std::vector<std::string> clauses;
      if (!first.formula && !rule.formula) clauses = differences(first, rule, trace);
      result_.functions.push_back({{}, std::move(clauses)});
    }
    std::vector<Rule>& alike = result_.functions[place].rules;
    if (std::ranges::count(alike, rule.dialect, &Rule::dialect) > 0)
      return;  // an option that does nothing here
    alike.push_back(rule);
    result_.matches.push_back(rule);
  }

 private:
  bool is_the_same_formula(std::size_t place, const Rule& rule, const Trace& trace) {
    const Rule& other = result_.functions[place].rules.front();
    if (!rule.formula && !other.formula) return false;
    const auto moves_of = [&](const Rule& one) -> const ExactMoves& {
      const Rule loudest = trace.tensors.front().loudest(one);
      return moves_.try_emplace(to_string(loudest), loudest, std::vector<std::int64_t>())
          .first->second;
    };
    return !moves_of(other).gap_to(moves_of(rule));
  }

  Identification& result_;
  const Confirmation& runs_;
  std::vector<std::string> keys_;
  std::map<std::string, ExactMoves> moves_;
};

}  // namespace

void require_a_named_hint(const IdentifyOptions& options) {
  if (options.hint && options.hint->is_typed())
    throw Unsupported(
        "the hint of identify takes only named rules; `check` or `probe` tests a formula");
}

void add_matches(Identification& result, std::vector<Rule> matches, Confirmation& runs,
                 const IdentifyOptions& options) {
  sort_best_first(matches, runs, options);
  if (!matches.empty() && runs.fits_each_lr())
    matches = with_named_schedules(result, matches, runs);
  if (matches.empty()) return;
  Functions functions(result, runs);
  for (const Rule& rule : matches) functions.add(rule);
  result.undetermined = undetermined_settings(matches.front(), runs);
}

}  // namespace truestep::oracle
