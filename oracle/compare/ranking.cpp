#include "truestep/oracle/compare/ranking.h"

#include <algorithm>

#include "truestep/oracle/variants/fit.h"
#include "truestep/oracle/variants/siblings.h"
#include "truestep/rules/dialects.h"

namespace truestep::oracle {

std::size_t count_arguments(const Rule& rule) {
  const Rule& defaults = defaults_of(find_dialect(rule.dialect));
  std::size_t count = 0;
  for (const auto& [option, on] : rule.options)
    count += defaults.options.contains(option) && on == defaults.options.at(option) ? 0 : 1;
  for (const Setting setting : kSettings)
    count += setting != Setting::lr && rule[setting] != defaults[setting] ? 1 : 0;
  return count;
}

namespace {

// At one lr, a rule can mimic another with settings such as lr=0.00100001, which nobody chose.
bool has_round_settings(const Rule& rule) {
  return std::ranges::all_of(kSettings, [&](Setting setting) {
    return !accepts(rule, setting) ||
           shortened(rule.kind_of(setting), rule[setting], 4).value() == rule[setting];
  });
}

// A rule with eps=0 says nothing about a zero gradient, and so passes whatever is done with one.
bool judges_every_element(const Rule& rule, const Confirmation& runs) {
  const Trace trace = bind_trace(runs.run(0), rule);
  const Counts counts = Judge(trace, rule, runs.judging()).tally(sample_of(all_chunks(trace))).all;
  return counts.judged == counts.total;
}

}  // namespace

void sort_best_first(std::vector<Rule>& matches, const Confirmation& runs,
                     const IdentifyOptions& options) {
  std::vector<std::string> libraries = options.libraries;
  if (options.hint) libraries.emplace_back(dialect_of(*options.hint).source());
  const auto rank_of = [&](const Rule& rule) {
    const Dialect& dialect = find_dialect(rule.dialect);
    const auto library = std::ranges::find_if(libraries, [&](const std::string& one) {
      return one == dialect.name || one == dialect.source();
    });
    // A fitted lr can stand in for the bias corrections that the documents' rules lack.
    const bool is_a_stand_in = runs.fits_each_lr() && dialect.source() == "paper";
    const bool is_namesake =
        std::ranges::count(libraries, dialect.name) > 0 && count_arguments(rule) == 0;
    return std::tuple(!is_namesake && !judges_every_element(rule, runs), !has_round_settings(rule),
                      library, is_a_stand_in, !dialect.tested, !dialect.is_common(),
                      dialect.typed != nullptr, count_arguments(rule),
                      std::ranges::find(all_dialects(), dialect.name, &Dialect::name));
  };
  std::multimap<decltype(rank_of(Rule())), Rule> ranked;
  for (const Rule& rule : matches) ranked.emplace(rank_of(rule), rule);
  matches.clear();
  for (const auto& [rank, rule] : ranked) matches.push_back(rule);
}

}  // namespace truestep::oracle
