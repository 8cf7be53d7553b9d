#include "truestep/oracle/compare/diff_formulas.h"

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/compare/diff_lines.h"
#include "truestep/oracle/variants/equivalence.h"
#include "truestep/oracle/variants/mutations.h"
#include "truestep/program/program.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

class FormulaComparison {
 public:
  explicit FormulaComparison(RuleDiff& found)
      : found_(found), thresholds_(step_thresholds(found.first)) {
    std::ranges::copy(step_thresholds(found.second), std::back_inserter(thresholds_));
  }

  void compare() {
    const Rule& first = found_.first;
    const ExactMoves ours = moves_of(first);
    Rule& nearest = (found_.translation = {.rule = found_.second}).rule;
    if (!ours.gap_to(moves_of(nearest))) {
      found_.is_one_spelling = has_one_program(first, nearest);
      return;
    }
    for (const Setting setting : kSettings) adopt(setting, nearest);
    for (const auto& [name, on] : first.options) adopt(name, on, nearest);
    const ExactMoves theirs = moves_of(nearest);
    const std::optional<ExactMoves::Gap> gap = real_gap(ours, theirs);
    if (!gap || finds_other_arguments(ours, nearest)) return;
    found_.translation.agreement = Agreement::impossible;
    found_.translation.remaining = {
        "their equations still differ, with A's value for each setting that has the same name"};
    Difference difference{"formula", "its lines", "other lines, which no one slip explains",
                          "see the example", gap->witness};
    if (first.formula) name_the_line("A", first, theirs, difference);
    if (nearest.formula && difference.name == "formula")
      name_the_line("B", nearest, ours, difference);
    std::vector<Difference> lines;
    if (first.formula && nearest.formula && difference.name == "formula")
      lines = differing_lines(first, nearest, thresholds_);
    if (lines.empty()) lines = {difference};
    std::ranges::move(lines, std::back_inserter(found_.differences));
  }

 private:
  [[nodiscard]] ExactMoves moves_of(Rule rule) const {
    if (rule.schedule == Schedule::fixed_horizon && rule.horizon == 0) rule.horizon = 1;
    return {rule, thresholds_};
  }

  /// A gap that opens only after a jump in the step count must show in an unbroken run too.
  std::optional<ExactMoves::Gap> real_gap(const ExactMoves& ours, const ExactMoves& theirs) {
    constexpr std::int64_t longest = 2000;
    std::optional<ExactMoves::Gap> gap = ours.gap_to(theirs);
    if (!gap || gap->step <= ExactMoves::kLastBeforeAJump || gap->step > longest) return gap;
    std::int64_t last = gap->step;
    for (const std::int64_t t : thresholds_) last = std::max(last, t < longest ? t + 1 : 0);
    gap = ours.without_jumps(last).gap_to(theirs.without_jumps(last));
    if (!gap && std::ranges::any_of(thresholds_, [&](std::int64_t t) { return t >= last; })) {
      found_.translation.agreement = Agreement::approximate;
      found_.translation.remaining = {
          fmt::format("they were compared only up to step {}, and a choice turns later", last)};
    }
    return gap;
  }

  /// Tries a named rule's other options, and 0 or 1 for its settings that the first rule lacks.
  bool finds_other_arguments(const ExactMoves& ours, Rule& nearest) {
    if (nearest.is_typed() || found_.first.is_typed()) return false;
    std::vector<Rule> trials{nearest};
    for (const Setting setting : {Setting::weight_decay, Setting::momentum, Setting::eps_root}) {
      if (accepts(nearest, setting) && !accepts(found_.first, setting) && nearest[setting] != 0)
        trials.emplace_back(trials.back()).settings[setting] = Number::decimal("0");
    }
    for (const Setting setting : kSettings) {
      const std::string name = nearest.name_of(setting);
      if (!accepts(nearest, setting) || dialect_of(found_.first).takes(name) ||
          nearest[setting] == 0)
        continue;
      if (nearest[setting] != 1 && is_in_range(nearest.kind_of(setting), 1))
        trials.emplace_back(nearest).settings[setting] = Number::decimal("1");
      if (nearest.kind_of(setting) == Kind::rate && setting != Setting::lr &&
          setting != Setting::weight_decay)
        trials.emplace_back(nearest).settings[setting] = Number::decimal("0");
    }
    for (const Rule& start : std::vector(trials)) {
      for (const auto& [option, on] : start.options) {
        Rule& trial = trials.emplace_back(start);
        trial.options[option] = !on;
        trial.axes = dialect_axes(trial);
      }
    }
    for (const Rule& trial : std::span(trials).subspan(1)) {
      const ExactMoves theirs = moves_of(trial);
      if (!theirs.is_defined_wherever(ours) || real_gap(ours, theirs)) continue;
      const std::optional<ExactMoves::Gap> gap = theirs.gap_to(moves_of(nearest));
      const auto add = [&](const std::string& name, const char* first, const std::string& second) {
        found_.differences.push_back(
            {name, first, second, "see the example", gap ? gap->witness : ""});
      };
      for (const Setting setting : kSettings) {
        if (accepts(trial, setting) && trial[setting] != nearest[setting])
          add(trial.name_of(setting), trial[setting] == 0 ? "none" : "as if 1",
              nearest.settings[setting].text());
      }
      for (const auto& [option, on] : trial.options) {
        if (on != nearest.options.at(option))
          add(option, on ? "as if on" : "as if off", on ? "off" : "on");
      }
      nearest = trial;
      return true;
    }
    return false;
  }

  static bool has_one_program(const Rule& a, const Rule& b) {
    const auto program_of = [](const Rule& rule) {
      const auto own = formula::formula_of(rule);
      return *program::program_at(rule, rule.settings, 2, {own->grid_for({2, 3})});
    };
    return program_of(a) == program_of(b);
  }

  /// Gives the second rule the first's value, where both have a setting of that name.
  void adopt(Setting setting, Rule& second) {
    const Rule& first = found_.first;
    const std::string name = first.name_of(setting);
    const auto* const theirs =
        std::ranges::find(kSettings, name, [&](Setting one) { return second.name_of(one); });
    if (!accepts(first, setting) || theirs == kSettings.end() || !accepts(second, *theirs) ||
        second[*theirs] == first[setting] || !is_in_range(second.kind_of(*theirs), first[setting]))
      return;
    const Rule before = second;
    second.settings[*theirs] = first.settings[setting];
    if (const auto gap = moves_of(second).gap_to(moves_of(before)))
      found_.differences.push_back({name, first.settings[setting].text(),
                                    before.settings[*theirs].text(), "see the example",
                                    gap->witness});
  }

  void adopt(const std::string& option, bool on, Rule& second) {
    const Rule before = second;
    for (auto& [name, theirs] : second.options) theirs = name == option ? on : theirs;
    if (second.options == before.options) return;
    second.axes = dialect_axes(second);
    if (const auto gap = moves_of(second).gap_to(moves_of(before)))
      found_.differences.push_back(
          {option, on ? "on" : "off", on ? "off" : "on", "see the example", gap->witness});
  }

  void name_the_line(const std::string& side, const Rule& typed, const ExactMoves& other,
                     Difference& difference) const {
    for (const Mutation& mutation : *mutations_of(*typed.formula)) {
      const ExactMoves slipped = moves_of(mutation.applied_to(typed));
      if (slipped.differs_from(other) || !slipped.is_defined_wherever(other)) continue;
      const std::vector<formula::Statement>& lines = typed.formula->syntax.lines;
      const auto own = std::ranges::find(
          lines, mutation.line, [](const formula::Statement& line) { return line.place.line; });
      difference.name = fmt::format("line {} of {}", mutation.line, side);
      difference.first = "`" + to_string(*own) + "`";
      difference.second = fmt::format("as if {}, with {}", mutation.text, mutation.rewritten);
      if (side == "B") std::swap(difference.first, difference.second);
      return;
    }
  }

  RuleDiff& found_;
  std::vector<std::int64_t> thresholds_;
};

}  // namespace

void compare_formulas(RuleDiff& found) { FormulaComparison(found).compare(); }

}  // namespace truestep::oracle
