// One line of a typed formula is computed wrongly.

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/diagnosis/catalogue.h"
#include "truestep/oracle/diagnosis/free_number.h"
#include "truestep/oracle/variants/equivalence.h"
#include "truestep/oracle/variants/mutations.h"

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

}  // namespace

// Mutations that are one function at any settings are one fault, which may stand in any of their
// lines.
List wrong_lines(const Symptoms& symptoms) {
  const Rule& rule = symptoms.failing().rule;
  if (!rule.formula) return {};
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
    Hypothesis hypothesis = supposing(mutation);
    if (symptoms.refute(hypothesis) || !symptoms.coverage(hypothesis).is_mostly_judged()) continue;
    ExactMoves moves(mutation.applied_to(generic), thresholds);
    const auto same = std::ranges::find_if(
        functions, [&](const auto& one) { return !one.first.differs_from(moves); });
    if (same == functions.end()) {
      functions.emplace_back(std::move(moves), std::set{mutation.line});
      list.push_back(std::move(hypothesis));
    } else if (same->second.insert(mutation.line).second) {
      list[same - functions.begin()].in_other_words.push_back(mutation.text);
    }
  }
  return list;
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
