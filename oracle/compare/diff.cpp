#include "truestep/oracle/compare/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "truestep/oracle/compare/diff_formulas.h"
#include "truestep/oracle/compare/diff_surroundings.h"
#include "truestep/oracle/compare/variants.h"
#include "truestep/oracle/probe/inputs.h"
#include "truestep/oracle/variants/siblings.h"
#include "truestep/reference/reference_subject.h"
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

/// Each step's move under the exact rule, with lr times `rates`. Nothing if it divides by zero.
std::optional<std::vector<std::vector<double>>> moves_of(Rule rule, Tensor x, const Tensors& grads,
                                                         const std::vector<double>& rates) {
  rule.profile = {};
  if (rule.schedule == Schedule::fixed_horizon && rule.horizon == 0)
    rule.horizon = std::ssize(grads);
  const auto subject = reference::make_subject(25);
  std::vector<std::vector<double>> moves;
  Tensors params{std::move(x)};
  try {
    subject->start(rule, Format::float64, params);
    for (std::size_t k = 0; k < grads.size(); ++k) {
      Settings settings = rule.settings;
      if (rates[k] != 1) settings[Setting::lr] = Number::binary(rule[Setting::lr] * rates[k]);
      std::vector<double>& move = moves.emplace_back(params[0].values);
      subject->step(static_cast<std::int64_t>(k) + 1, settings, params, {grads[k]});
      std::ranges::transform(params[0].values, move, move.begin(), std::minus());
    }
  } catch (const InputError&) {
    return std::nullopt;
  }
  return moves;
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

std::optional<Gap> gap_between(const Rule& first, const Rule& second) {
  constexpr std::size_t steps = 40;
  const Script run =
      ScriptMaker(Format::float64, 1)
          .script("diff/run", "", parse_rule("paper.gd"), Data::realistic, {{6, 8}}, steps);
  Tensors grads;
  std::vector<double> warm_up;
  for (const Script::Step& step : run.steps) {
    grads.push_back(step.grads[0]);
    for (double& g : grads.back().values) g *= grads.size() == 3 ? 64 : 1;  // so that v then falls
    warm_up.push_back(static_cast<double>(grads.size()) / steps);
  }
  Gap gap;
  for (const auto& [worst, rates] :
       {std::pair{&gap.constant_lr, std::vector(steps, 1.0)}, {&gap.warm_up, warm_up}}) {
    const auto ours = moves_of(first, run.start[0], grads, rates);
    const auto theirs = moves_of(second, run.start[0], grads, rates);
    if (!ours || !theirs) return std::nullopt;
    for (std::size_t k = 0; k < steps; ++k) {
      double apart = 0, size = 0;
      for (std::size_t i = 0; i < (*ours)[k].size(); ++i) {
        apart = std::hypot(apart, (*ours)[k][i] - (*theirs)[k][i]);
        size = std::hypot(size, (*ours)[k][i]);
      }
      if (size > 0) *worst = std::max(*worst, apart / size);
    }
  }
  return gap;
}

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

RuleDiff diff_of_updates(const Rule& first, const Rule& second) {
  RuleDiff found{first, second};
  if (first.formula || second.formula) {
    compare_formulas(found);
    return found;
  }
  found.translation = translate(first, second.dialect);
  found.translation.rule.profile.state = second.profile.state;
  found.differences =
      DifferenceList(with_one_spelling_of_eps(first), with_one_spelling_of_eps(second)).all;
  return found;
}

RuleDiff exact_diff(const Rule& first, const Rule& second) {
  RuleDiff found;
  if (first.is_typed() || second.is_typed()) {
    found = diff_of_updates(first, second);
  } else {
    const RuleAndSurroundings ours = taken_apart(first), theirs = taken_apart(second);
    found = diff_of_updates(ours.inner, theirs.inner);
    compare_surroundings(found, ours, theirs);
    found.first = first;
    found.second = second;
  }
  found.as_given = gap_between(first, second);
  found.translated = gap_between(first, found.translation.rule);
  return found;
}

}  // namespace

RuleDiff diff(Rule first, Rule second) {
  const DefaultFloatEnvironment environment;
  if (!first.has_lr()) first.settings[Setting::lr] = with_an_lr(second).settings[Setting::lr];
  if (!second.has_lr()) second.settings[Setting::lr] = first.settings[Setting::lr];
  RuleDiff found = exact_diff(first, second);
  const bool is_one_function = found.differences.empty();
  add_coarse_arithmetic(found);
  if (is_one_function && !found.differences.empty())
    found.as_given = found.translated = std::nullopt;
  found.code = code_for({{found.translation.rule, {}}});
  return found;
}

GroupedDiff diff(const std::vector<ParameterGroup>& first, const std::vector<Rule>& second) {
  GroupedDiff found;
  std::vector<ParameterGroup> translated;
  for (std::size_t k = 0; k < first.size(); ++k) {
    found.groups.push_back(diff(first[k].rule, second.at(k)));
    translated.push_back({found.groups.back().translation.rule, first[k].ranks});
  }
  found.code = code_for(translated);
  return found;
}

}  // namespace truestep::oracle
