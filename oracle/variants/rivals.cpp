#include "truestep/oracle/variants/rivals.h"

#include <algorithm>

#include "truestep/oracle/variants/siblings.h"
#include "truestep/rules/number.h"

namespace truestep::oracle {

using Evidence = Judge::Evidence;

ExactMoves Standing::moves_of(const Rule& typed, std::vector<io::Shape> shapes) const {
  Rule rule = rule_;
  rule.formula = typed.formula;
  return {std::move(rule), thresholds_, std::move(shapes)};
}

const ExactMoves& Standing::own() {
  if (own_) return *own_;
  thresholds_ = step_thresholds(rule_);
  return own_.emplace(rule_, thresholds_);
}

Standing::Meaning Standing::of(const Sibling& sibling) {
  // The required rivals are an eighth of a step away. This only sorts what is reported anyway.
  constexpr double plain_gap = 1.0 / 64;
  if (!rule_.formula) return Meaning::plain_rival;
  const ExactMoves& ours = own();
  std::optional<ExactMoves::Gap> gap = ours.gap_to(moves_of(sibling.rule, {}));
  if (!gap) return Meaning::nothing;
  if (!shapes_.empty()) gap = moves_of(rule_, shapes_).gap_to(moves_of(sibling.rule, shapes_));
  return gap && gap->on_moderate_numbers >= plain_gap ? Meaning::plain_rival : Meaning::rare_case;
}

bool Standing::is_another_function(const Sibling& sibling) {
  if (!rule_.formula) return true;
  const ExactMoves& ours = own();
  return ours.differs_from(moves_of(sibling.rule, {}));
}

std::vector<Rival> sibling_rivals(const Case& data, const Rule& rule, bool strict) {
  std::vector<Rival> rivals;
  Standing standing(data.trace.tensors.front().loudest(rule));
  for (const Sibling& sibling : siblings_of(rule, data.trace)) {
    const Judge judge(data.trace, sibling.rule, data.options);
    // A mutant that is the same function would otherwise be followed through the whole trace.
    const bool falls_at_once =
        rule.formula && judge.rejects({data.sample.front()}, Evidence::param_or_state, 4);
    if (!falls_at_once && !standing.is_another_function(sibling)) continue;
    rivals.push_back(
        {sibling.change, sibling.meaning, strict,
         falls_at_once || (strict ? data.rejects(judge, Evidence::param_or_state)
                                  : judge.rejects(data.sample, Evidence::param_or_state))});
  }
  return rivals;
}

std::optional<double> lr_resolution(const Case& data, const Judge& judge) {
  std::optional<double> resolution;
  if (!uses(judge.models().front().rule(), Setting::lr)) return resolution;
  for (int digits = 1; digits <= std::numeric_limits<double>::digits10; ++digits) {
    const double error = Number::decimal("1e-" + std::to_string(digits)).value();
    if (!judge.with_lr_times(1 + error).rejects(data.sample, Evidence::param) ||
        !judge.with_lr_times(1 - error).rejects(data.sample, Evidence::param)) {
      break;
    }
    resolution = error;
  }
  return resolution;
}

}  // namespace truestep::oracle
