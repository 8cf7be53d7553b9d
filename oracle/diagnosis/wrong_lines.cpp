// One line of a formula is computed wrongly.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "truestep/oracle/diagnosis/catalogue.h"
#include "truestep/oracle/diagnosis/free_number.h"
#include "truestep/oracle/variants/equivalence.h"
#include "truestep/oracle/variants/mutations.h"
#include "truestep/rules/dialects.h"

namespace truestep::oracle::hypotheses {
namespace {

Hypothesis supposing(const Mutation& mutation) {
  Hypothesis hypothesis{"formula/" + mutation.id, mutation.text,
                        [mutation](Rule& rule, Trace& /*trace*/) {
                          if (mutation.formula) rule = mutation.applied_to(std::move(rule));
                        },
                        "with " + mutation.rewritten, mutation.names};
  if (mutation.names.contains("t")) hypothesis.parts.insert("count");
  if (mutation.names.contains("g")) hypothesis.parts.insert("gradient");
  hypothesis.line = mutation.line;
  hypothesis.instead = mutation.new_lines;
  return hypothesis;
}

/// A rule on the axes, as if this formula had been typed for it.
Rule typed_as(std::shared_ptr<const formula::Formula> written, const Rule& rule) {
  Rule typed{.dialect = written->name, .settings = rule.settings, .profile = rule.profile};
  typed.formula = std::move(written);
  return typed;
}

/// The user has not seen the formula of the axes, so its lines are quoted and not numbered, and the
/// values that they name are spelled out.
std::string in_quotes(const Mutation& mutation, const formula::Formula& written) {
  const formula::Statement& line = statement_at(written, mutation.line);
  const auto quoted = [](const formula::Statement& one) { return "`" + to_string(one) + "`"; };
  std::string text = mutation.text;
  for (const formula::Statement& one : written.syntax.lines) {
    const std::string number = fmt::format("line {} ", one.place.line);
    if (const std::size_t at = (text + " ").find(number); at != std::string::npos)
      text.replace(at, number.size() - 1, (at == 0 ? "the line " : "") + quoted(one));
  }
  if (mutation.id == "order") text = "the lines " + mutation.rewritten + " run in that order";
  std::vector<std::string> named;
  for (const formula::Statement& one : written.syntax.lines) {
    if (&one < &line && mutation.names.contains(one.name) && !written.slot_named(one.name) &&
        one.name != "x" && one.name != "g")
      named.push_back(quoted(one));
  }
  return text + (named.empty() ? "" : ", where " + join(named, " and "));
}

/// Without the terms of settings that the rule's library lacks.
std::shared_ptr<const formula::Formula> written_for(const Rule& rule) {
  return std::make_shared<const formula::Formula>("formula", formula::file_text(rule));
}

/// All that the lines of that formula depend on.
std::string form_of(const Rule& rule) {
  std::string form = formula::formula_of(rule)->text;
  for (const Setting setting : kSettings) form += rule[setting] == 0 ? '0' : '1';
  return form;
}

/// A probe's runs vary the options, and so the formula. One that lacks the line has no such slip.
Hypothesis supposing_on_axes(const Mutation& mutation, const Rule& seed,
                             const std::shared_ptr<const formula::Formula>& written) {
  Hypothesis hypothesis = supposing(mutation);
  hypothesis.text = in_quotes(mutation, *written);
  hypothesis.spelling.clear();  // no rule string says it
  using Counterparts = std::map<std::string, std::optional<Mutation>>;
  const auto by_form = std::make_shared<Counterparts>(Counterparts{{form_of(seed), mutation}});
  hypothesis.apply = [=](Rule& rule, Trace& /*trace*/) {
    const auto [same, is_new] = by_form->try_emplace(form_of(rule));
    std::optional<Mutation>& slip = same->second;
    if (is_new) slip = counterpart_in(*written_for(rule), mutation, *written);
    if (slip) rule = typed_as(slip->formula, rule);
  };
  return hypothesis;
}

// Mutations that are one function at any settings are one fault, which may stand in any of their
// lines.
List slips_of(const Rule& rule, const Symptoms& symptoms,
              const std::function<Hypothesis(const Mutation&)>& supposed) {
  Rule generic = rule;
  for (const Setting setting : kSettings) {
    const double share = 0.3 + 0.019 * static_cast<double>(setting);
    const Kind kind = rule.kind_of(setting);
    if (kind != Kind::size && kind != Kind::coefficient)
      generic.settings[setting] = Number::binary(is_whole(kind) ? 4 : share);
  }
  const std::vector<std::int64_t> thresholds = step_thresholds(generic);
  List list;
  std::vector<std::pair<ExactMoves, std::set<int>>> functions;
  // An option that is ignored is likelier than any slip that has the same effect.
  std::vector<Mutation> mutations = *mutations_of(*rule.formula);
  std::stable_partition(mutations.begin(), mutations.end(),
                        [](const Mutation& one) { return one.id == "option"; });
  for (const Mutation& mutation : mutations) {
    Hypothesis hypothesis = supposed(mutation);
    if (symptoms.refute(hypothesis) || !symptoms.coverage(hypothesis).is_mostly_judged()) continue;
    ExactMoves moves(mutation.applied_to(generic), thresholds);
    const auto same = std::ranges::find_if(
        functions, [&](const auto& one) { return !one.first.differs_from(moves); });
    if (same == functions.end()) {
      functions.emplace_back(std::move(moves), std::set{mutation.line});
      list.push_back(std::move(hypothesis));
    } else if (same->second.insert(mutation.line).second) {
      list[same - functions.begin()].in_other_words.push_back(hypothesis.text);
    }
  }
  return list;
}

}  // namespace

List wrong_lines(const Symptoms& symptoms) {
  const Rule& rule = symptoms.failing().rule;
  return rule.formula ? slips_of(rule, symptoms, supposing) : List();
}

List wrong_lines_of_axes(const Symptoms& symptoms) {
  const Rule& rule = symptoms.failing().rule;
  if (rule.formula || !rule.is_element_wise() || !rule.set.is_element_wise()) return {};
  const Rule typed = typed_as(written_for(rule), rule);
  // If the formula fits as it stands, a slip that has no effect would be blamed.
  if (!symptoms.refute({.apply = [&](Rule& as, Trace& /*trace*/) { as = typed; }})) return {};
  return slips_of(typed, symptoms,
                  [&](const Mutation& one) { return supposing_on_axes(one, rule, typed.formula); });
}

Hypothesis also_ignoring(const std::string& option, bool usual, Hypothesis slip) {
  slip.besides.push_back({"formula/option", "it ignores " + option});
  slip.apply = [=, apply = slip.apply](Rule& rule, Trace& trace) {
    const Axes before = dialect_axes(rule);
    rule.options[option] = usual;
    const Axes after = dialect_axes(rule);
    for (const Axis& axis : axes_of(rule.axes)) {
      if (axis.get(before) != axis.get(after)) axis.set(rule.axes, axis.get(after));
    }
    apply(rule, trace);
  };
  return slip;
}

List fitted_constants(const Symptoms& symptoms) {
  const Rule& rule = symptoms.failing().rule;
  if (!rule.formula) return {};
  List list;
  for (const Literal& literal : literals_of(*rule.formula)) {
    const FreeNumber number{literal.value, false, [&](const Number& other) {
                              return supposing(literal.replaced(other));
                            }};
    // A threshold has no slope, so its neighbours are tried too.
    const double value = literal.value;
    std::vector<double> guesses{value / 10, value / 2, value * 2, value * 10};
    if (value == std::floor(value)) guesses.insert(guesses.begin(), {value - 1, value + 1});
    if (const std::optional<double> fitted = estimate(symptoms, number))
      guesses.insert(guesses.begin(), *fitted);
    if (rule.orthogonalises())
      std::ranges::move(mistypings_of(symptoms, number), std::back_inserter(list));
    for (const double guess : guesses) {
      List found = roundings_of(guess, symptoms, number);
      if (found.empty()) continue;
      std::ranges::move(found, std::back_inserter(list));
      break;
    }
  }
  return list;
}

}  // namespace truestep::oracle::hypotheses
