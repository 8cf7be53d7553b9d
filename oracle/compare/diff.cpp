#include "truestep/oracle/compare/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "truestep/oracle/compare/coupled_decay.h"
#include "truestep/oracle/compare/diff_formulas.h"
#include "truestep/oracle/compare/diff_surroundings.h"
#include "truestep/oracle/compare/variants.h"
#include "truestep/oracle/probe/inputs.h"
#include "truestep/oracle/variants/siblings.h"
#include "truestep/rules/float_environment.h"
#include "truestep/rules/rule_string.h"

namespace truestep::oracle {
namespace {

std::string when_it_matters(const std::string& name) {
  static const std::map<std::string, const char*> table{
      {"axis.max", "once v falls, as after a large gradient"},
      {"axis.correction", "in the first few times 1/(1 - beta) steps"},
      {"axis.eps", "for gradients below about sqrt(eps)"},
      {"axis.eps_scale", "for gradients near eps, in the first few times 1/(1 - beta2) steps"},
      {"axis.first_step", "at the first step, and until momentum forgets it"},
      {"axis.lr", "only when lr changes, as in a warm-up"},
      {"axis.decay",
       "wherever the parameter is not 0; before or after the step only by a share lr weight_decay "
       "of it"},
      {"axis.decay_scale", "wherever the parameter is not 0"},
      {"axis.sign_of_zero", "where m and the gradient are exactly 0"},
      {"axis.start", "for gradients below about sqrt(eps), early on"},
      {"axis.floor", "for gradients near eps"},
      {"axis.factoring", "for matrices and larger tensors"},
      {"axis.step_size", "in a warm-up, and once 1/sqrt t is below lr"},
      {"set", "where a step would leave one of the sets"},
      {"norm_scope", "with several tensors"},
      {"eps", "for gradients that are not far above eps, or its root if it is under one"},
      {"eps_root", "for gradients below about its root"},
      {"initial_accumulator", "until the squared gradients outweigh it"},
      {"weight_decay", "wherever the parameter is not 0"},
      {"beta1", "whenever the gradient changes"},
      {"beta2", "whenever the gradient's size changes"}};
  const auto found = table.find(name);
  return found == table.end() ? "at every step" : found->second;
}

/// A few steps from one number.
struct Sketch {
  double x;
  std::vector<double> grads;
  double last_rate = 1;

  [[nodiscard]] std::optional<double> last_move(const Rule& rule, bool on_a_matrix) const {
    const auto spread = [&](double a) {
      return on_a_matrix ? Tensor{{2, 2}, {a, 2 * a, 3 * a, 0}} : Tensor{{1}, {a}};
    };
    Tensors all;
    for (const double g : grads) all.push_back(spread(g));
    std::vector<double> rates(grads.size(), 1);
    rates.back() = last_rate;
    const auto moves = moves_of(rule, spread(x), all, rates);
    return moves ? std::optional(moves->back()[0]) : std::nullopt;
  }
};

/// The simplest sketch on which the two part by at least half as much as on any.
std::string witness_of(const Rule& first, const Rule& changed) {
  std::vector<Sketch> sketches{{0, {1}}, {1, {1}}, {1, {0}}, {0, {0}}};
  for (const Rule* rule : {&first, &changed}) {
    for (const double eps : {effective_value(*rule, Setting::eps), (*rule)[Setting::eps_root]}) {
      if (eps > 0)
        sketches.insert(sketches.end(),
                        {{0, {eps}}, {0, {std::stod(fmt::format("{:.0e}", std::sqrt(eps)))}}});
    }
  }
  sketches.insert(sketches.end(), {{0, {1, 0}},
                                   {0, {1, -1}},
                                   {0, {1, 1}, 0.5},
                                   {0, {1, -0.1}},
                                   {0, {1, -5}},
                                   {0, {1, -0.1, -0.1}},
                                   {1000, {0}}});
  const bool on_a_matrix = first.axes.factored || changed.axes.factored;
  std::vector<std::pair<double, std::string>> found;
  for (const Sketch& sketch : sketches) {
    const auto ours = sketch.last_move(first, on_a_matrix);
    const auto theirs = sketch.last_move(changed, on_a_matrix);
    if (!ours || !theirs || *ours == *theirs) continue;
    const double gap = std::abs(*ours - *theirs) / std::max(std::abs(*ours), std::abs(*theirs));
    found.emplace_back(
        std::min(gap, 1.0),
        fmt::format("from x = {}, with g = {}{}{}, the last move is {:.{}g} against {:.{}g}",
                    sketch.x, fmt::join(sketch.grads, ", "),
                    sketch.last_rate == 1 ? "" : " and lr halved for the last",
                    on_a_matrix ? ", each times [[1, 2], [3, 0]]" : "", *ours,
                    std::min(17, 3 - static_cast<int>(std::log10(gap))), *theirs,
                    std::min(17, 3 - static_cast<int>(std::log10(gap)))));
  }
  if (found.empty()) return "";
  const double widest = std::ranges::max(found).first;
  return std::ranges::find_if(found, [&](const auto& entry) { return 2 * entry.first >= widest; })
      ->second;
}

bool ignores_lr(const Rule& rule) {
  return rule.axes.step_size == StepSize::relative || rule.axes.step_size == StepSize::warm_up;
}

class DifferenceList {
 public:
  DifferenceList(const Rule& first, const Rule& second) : first_(first), second_(second) {
    if (first.axes.factored != second.axes.factored) {
      const auto kind = [](const Rule& rule) {
        return rule.axes.factored ? "it is Adafactor" : "it is not Adafactor";
      };
      add("template", kind(first), kind(second), second);
      return;
    }
    add_axes();
    add_settings();
    add_extra("schedule", &Rule::schedule);
    add_extra("horizon", &Rule::horizon);
    add_extra("beta1_schedule", &Rule::beta1_schedule);
    if (first.set.kind != second.set.kind ||
        !std::ranges::equal(first.set.numbers, second.set.numbers, {}, &Number::value,
                            &Number::value)) {
      add_extra("set", &Rule::set);
    }
    add_extra("norm_scope", &Rule::norm_scope);
  }

  std::vector<Difference> all;

 private:
  void add(const std::string& name, std::string first, std::string second, const Rule& changed) {
    all.push_back({name, std::move(first), std::move(second), when_it_matters(name),
                   witness_of(first_, changed)});
  }

  // Each witness is the first rule with that one thing changed, and the settings that it needs.
  void add_axes() {
    const Axes ours = essential_axes(first_, true);
    const Axes theirs = essential_axes(second_, true);
    for (const Axis& axis : axes_of(ours)) {
      if (axis.get(ours) == axis.get(theirs)) continue;
      Rule changed = first_;
      changed.axes = ours;
      axis.set(changed.axes, axis.get(theirs));
      for (const Setting setting : kSettings) {
        if (!uses(ours, setting)) changed.settings[setting] = second_.settings[setting];
      }
      add("axis." + std::string(axis.name), std::string(axis.value_in(ours).meaning),
          std::string(axis.value_in(theirs).meaning), changed);
    }
  }

  void add_settings() {
    for (const Setting setting : kSettings) {
      const bool both_read = uses(essential_axes(first_, true), setting) &&
                             uses(essential_axes(second_, true), setting);
      if (!both_read || first_[setting] == second_[setting]) continue;
      if (setting == Setting::lr && (ignores_lr(first_) || ignores_lr(second_))) continue;
      Rule changed = first_;
      changed.settings[setting] = second_.settings[setting];
      add(to_string(setting), first_.settings[setting].text(), second_.settings[setting].text(),
          changed);
    }
  }

  template <class Value>
  void add_extra(const std::string& key, Value Rule::*field) {
    const auto spelled = [&](const Rule& rule) -> std::string {
      const std::string text = to_string(rule) + " ";
      const std::size_t at = text.find(" " + key + "=");
      return at == std::string::npos
                 ? "the default"
                 : text.substr(at + key.size() + 2, text.find(' ', at + 1) - at - key.size() - 2);
    };
    if (spelled(first_) == spelled(second_)) return;
    Rule changed = first_;
    changed.*field = second_.*field;
    add(key, spelled(first_), spelled(second_), changed);
  }

  const Rule& first_;
  const Rule& second_;
};

/// These are parts of a profile, but they change a step by far more than rounding does.
void add_coarse_arithmetic(RuleDiff& found) {
  const auto add = [&](const char* name, const auto& words_for, const char* matters) {
    const std::string first = words_for(found.first.profile),
                      second = words_for(found.second.profile);
    if (first == second) return;
    found.differences.push_back({name, first, second, matters});
    if (first == words_for(found.translation.rule.profile)) return;
    found.translation.agreement = std::max(found.translation.agreement, Agreement::approximate);
    found.translation.remaining.push_back(
        fmt::format("the {} differs, and no gap is measured for that", name));
  };
  add(
      "codec",
      [](const Profile& own) {
        return own.codec ? words_of(*own.codec).substr(1) : "the state is not quantised";
      },
      "from step 2, for tensors that are large enough to be quantised");
  if (!found.first.orthogonalises() || !found.second.orthogonalises()) return;
  add(
      "iteration's format",
      [](const Profile& own) {
        return own.iteration ? to_string(*own.iteration) : "that of the other arithmetic";
      },
      "at every step: the iterations magnify each rounding");
}

bool is_at_its_defaults(const Rule& rule) {
  if (rule.is_typed()) return false;
  const Rule usual = parse_rule(rule.dialect);
  return rule.options == usual.options && std::ranges::all_of(kSettings, [&](Setting setting) {
           return setting == Setting::lr || !accepts(rule, setting) ||
                  rule[setting] == usual[setting];
         });
}

/// A conversion that is not exact may be worse than what the user wrote. Then the second rule takes
/// only those converted settings that bring it no further from the first. It always takes lr, since
/// a rule that hardly moves is never much more than 100% off.
void prefer_what_is_closer(RuleDiff& found) {
  Translation& translation = found.translation;
  if (translation.agreement == Agreement::exact || is_at_its_defaults(found.second)) return;
  const auto distance = [&](const Rule& rule) {
    const std::optional<Gap> gap = gap_between(found.first, rule);
    return gap ? gap->own_lr : std::numeric_limits<double>::infinity();
  };
  Rule best = found.second;
  best.settings[Setting::lr] = translation.rule.settings[Setting::lr];
  double least = distance(best);
  if (least >= distance(translation.rule)) return;
  for (const Setting setting : kSettings) {
    if (!accepts(best, setting) || best[setting] == translation.rule[setting]) continue;
    Rule trial = best;
    trial.settings[setting] = translation.rule.settings[setting];
    if (const double own = distance(trial); own <= least)
      std::tie(best, least) = std::pair(trial, own);
  }
  std::vector<std::string> converted;
  for (const Setting setting : kSettings) {
    if (accepts(best, setting) && best[setting] != translation.rule[setting])
      converted.push_back(best.name_of(setting) + "=" + translation.rule.settings[setting].text());
  }
  for (const auto& [option, on] : translation.rule.options) {
    if (best.options.contains(option) && best.options.at(option) != on)
      converted.push_back(option + (on ? "=true" : "=false"));
  }
  if (converted.empty()) return;
  translation.rule = best;
  if (translation.agreement == Agreement::approximate)
    translation.remaining = {"their equations differ"};
  translation.remaining.push_back(
      fmt::format("A's settings convert to {}. B's own are kept, since they measure closer in the "
                  "sample run, though they may not on your data",
                  fmt::join(converted, " ")));
}

RuleDiff diff_of_updates(const Rule& first, const Rule& second) {
  RuleDiff found{first, second};
  if (first.formula || second.formula) {
    compare_formulas(found);
  } else {
    found.translation = translate(first, second.dialect);
    found.translation.rule.profile.state = second.profile.state;
    const Rule ours = with_one_spelling_of_eps(first), theirs = with_one_spelling_of_eps(second);
    found.differences = DifferenceList(ours, theirs).all;
    if (ours.axes.accumulator == Accumulator::sum &&
        DifferenceList(with_eps_in_the_sum(ours), with_eps_in_the_sum(theirs)).all.empty()) {
      found.differences.clear();
      if (found.translation.agreement != Agreement::exact) found.translation = {.rule = second};
    }
  }
  prefer_what_is_closer(found);
  return found;
}

RuleDiff diff_of_parts(const RuleAndSurroundings& first, const RuleAndSurroundings& second) {
  RuleDiff found = diff_of_updates(first.inner, second.inner);
  compare_surroundings(found, first, second);
  return found;
}

/// Optax and Keras leave decay through the gradient to the code around the optimizer.
void try_the_decay_outside(RuleDiff& found, const Rule& first, const RuleAndSurroundings& second) {
  const std::string_view library = dialect_of(second.inner).source();
  if (found.translation.agreement != Agreement::impossible ||
      (library != "optax" && library != "keras"))
    return;
  const RuleAndSurroundings moved = with_decay_outside(taken_apart(first));
  if (!moved.around.contains("coupled_decay")) return;
  const auto distance = [&](const Translation& one) {
    const std::optional<Gap> gap = gap_between(first, one.rule);
    return std::pair(one.agreement, gap ? gap->own_lr : std::numeric_limits<double>::infinity());
  };
  found.translation =
      std::ranges::min(found.translation, diff_of_parts(moved, second).translation, {}, distance);
}

RuleDiff diff_of_named_rules(const Rule& first, const Rule& second) {
  const RuleAndSurroundings ours = taken_apart(first), theirs = taken_apart(second);
  RuleDiff found;
  if (ours.around.contains("coupled_decay") || theirs.around.contains("coupled_decay")) {
    found = diff_of_parts(with_decay_outside(ours), with_decay_outside(theirs));
    const auto [inner, around] = with_decay_inside(taken_apart(found.translation.rule));
    found.translation.rule = put_together(inner, around);
  } else {
    found = diff_of_parts(ours, theirs);
    try_the_decay_outside(found, first, theirs);
  }
  found.first = first;
  found.second = second;
  return found;
}

/// Another optimizer of the second's library that can come close where the second cannot.
std::string better_choice(const RuleDiff& found) {
  const Rule first = taken_apart(found.first).inner, second = taken_apart(found.second).inner;
  if (found.translation.agreement != Agreement::impossible || first.formula || second.formula)
    return "";
  std::vector<Translation> possible;
  for (const Dialect& other : axes_dialects()) {
    if (other.source() != dialect_of(second).source()) continue;
    Translation one = translate(first, std::string(other.name));
    if (one.agreement != Agreement::impossible) possible.push_back(std::move(one));
  }
  const auto is_the_second = [&](const Translation& one) {
    return one.rule.dialect == second.dialect;
  };
  if (possible.empty() || std::ranges::any_of(possible, is_the_second)) return "";
  return std::ranges::min(possible, {}, [](const Translation& one) { return one.remaining.size(); })
      .rule.dialect;
}

RuleDiff exact_diff(const Rule& first, const Rule& second) {
  RuleDiff found = first.is_typed() || second.is_typed() ? diff_of_updates(first, second)
                                                         : diff_of_named_rules(first, second);
  found.better_choice = better_choice(found);
  found.as_given = gap_between(first, second);
  found.translated = gap_between(first, found.translation.rule);
  return found;
}

}  // namespace

RuleDiff diff(Rule first, Rule second, bool is_fitted) {
  const DefaultFloatEnvironment environment;
  if (!first.has_lr()) first.settings[Setting::lr] = with_an_lr(second).settings[Setting::lr];
  if (!second.has_lr()) second.settings[Setting::lr] = first.settings[Setting::lr];
  RuleDiff found = exact_diff(first, second);
  const bool is_one_function = found.differences.empty();
  add_coarse_arithmetic(found);
  if (is_one_function && !found.differences.empty())
    found.as_given = found.translated = std::nullopt;
  found.is_fitted = is_fitted;
  if (is_fitted) {
    found.translation.agreement = std::max(found.translation.agreement, Agreement::approximate);
    found.translation.remaining.emplace_back(
        "a live optimizer could not be read, and its rule was only fitted to small sample runs. "
        "Anything that they do not set off, such as clipping or a late schedule, is left out");
  }
  found.code = code_for({{found.translation.rule, {}}});
  return found;
}

GroupedDiff diff(const std::vector<ParameterGroup>& first, const std::vector<Rule>& second,
                 bool is_fitted) {
  GroupedDiff found;
  std::vector<ParameterGroup> translated;
  for (std::size_t k = 0; k < first.size(); ++k) {
    found.groups.push_back(diff(first[k].rule, second.at(k), is_fitted));
    translated.push_back({found.groups.back().translation.rule, first[k].ranks});
  }
  found.code = code_for(translated);
  return found;
}

}  // namespace truestep::oracle
