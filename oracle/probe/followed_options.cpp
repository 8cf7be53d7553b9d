#include "truestep/oracle/probe/followed_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "truestep/oracle/judge/excerpt.h"
#include "truestep/oracle/variants/equivalence.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

bool has(const ProbeRun& run, const Variation& variation) {
  return run.script.family == "options" &&
         std::ranges::count(split(run.script.name, '+'), variation.name) > 0;
}

std::vector<ProbeRun*> runs_of_options(ProbeRuns& runs) {
  std::vector<ProbeRun*> tried;
  for (ProbeRun& run : runs) {
    if (run.script.family == "options" && run.judged && run.script.own_hypotheses.empty())
      tried.push_back(&run);
  }
  return tried;
}

/// Whether the run's weights are not those of its rule without these variations.
bool differs_without(const ProbeRun& run, const std::vector<Variation>& missing) {
  return run.judged.value().rejects({"", "", [&](Rule& rule, Trace& trace) {
                                       for (const Variation& one : missing) {
                                         if (has(run, one)) one.undo(rule);
                                       }
                                       trace = with_hidden_state(trace).value();
                                     }});
}

// A clamp that the loud settings saturate, for one, hides whatever an option does before it.
void bring_out(Subject& subject, const ProbeContext& context, const Variation& variation,
               ProbeRuns& runs) {
  const auto is_its_own = [&](const ProbeRun& run) {
    return run.script.id() == "options/" + variation.name && run.judged;
  };
  const auto tells = [&](const ProbeRun& run) {
    return has(run, variation) &&
           (run.fails() || (run.judged && differs_without(run, {variation})));
  };
  if (std::ranges::none_of(runs, is_its_own) || std::ranges::any_of(runs, &ProbeRun::broke) ||
      std::ranges::any_of(runs, tells))
    return;
  for (Script& script : further_runs_of(context, variation)) {
    if (tells(runs.emplace_back(run_of(subject, std::move(script))))) return;
  }
  if (!exact_gap(context.loud, varied(context.loud, {variation}))) return;  // it should not show
  for (ProbeRun& run : runs) {
    if (!is_its_own(run)) continue;
    run.script.not_run = "no run was found whose steps show that " + variation.clause;
    run.script.unshown = variation.clause;
    run.judged.reset();
  }
}

// A subject that was written for the user's rule need not have the options that the rule leaves
// out. If it ignores one in every case, and says nothing else, those cases are not covered.
void excuse_missing_options(const ProbeContext& context, ProbeRuns& runs) {
  const std::vector<ProbeRun*> tried = runs_of_options(runs);
  // A typed formula has only the options that its author wants.
  if (context.can.has(Ability::options) || context.rule.is_typed() ||
      std::ranges::none_of(tried, &ProbeRun::fails))
    return;
  const std::vector<Variation> all = variations_of(context.rule);
  const bool is_wrong_anyway = std::ranges::any_of(
      runs, [](const ProbeRun& run) { return run.script.family == "formula" && run.fails(); });
  unsigned optional = 0;
  for (std::size_t k = 0; k < all.size(); ++k) optional |= all[k].is_optional ? 1U << k : 0;
  std::vector<unsigned> subsets;
  for (unsigned subset = optional; subset != 0; subset = (subset - 1) & optional)
    subsets.push_back(subset);
  std::ranges::stable_sort(subsets, {}, [](unsigned subset) { return std::popcount(subset); });

  const auto explaining = std::ranges::find_if(subsets, [&](unsigned ignored) {
    return std::ranges::none_of(tried, [&](const ProbeRun* run) {
      std::vector<Variation> missing;
      for (std::size_t k = 0; k < all.size(); ++k) {
        if ((ignored >> k & 1U) != 0) missing.push_back(all[k]);
      }
      return differs_without(*run, missing);
    });
  });
  // Where the plain cases fail too, a missing option cannot be told from that fault.
  const unsigned excused = explaining != subsets.end() ? *explaining
                           : is_wrong_anyway           ? optional
                                                       : 0;
  for (std::size_t k = 0; k < all.size(); ++k) {
    for (ProbeRun* run : tried) {
      if ((excused >> k & 1U) == 0 || !run->judged || !has(*run, all[k])) continue;
      run->script.not_run =
          explaining == subsets.end()
              ? "the subject may not have this option, and the plain cases fail already"
              : fmt::format(
                    "the subject steps as before when {}, which the rule does not ask of it",
                    all[k].clause);
      run->judged.reset();
    }
  }
}

}  // namespace

void settle_options(Subject& subject, const ProbeContext& context, ProbeRuns& runs) {
  for (const Variation& variation : variations_of(context.rule))
    bring_out(subject, context, variation, runs);
  excuse_missing_options(context, runs);
}

std::vector<Variation> followed_options(const ProbeContext& context, const ProbeRuns& runs) {
  std::vector<Variation> followed;
  for (const Variation& next : variations_of(context.rule)) {
    std::vector<Variation> together = followed;
    together.push_back(next);
    if (!next.is_optional || is_contradictory(varied(context.loud, together))) continue;
    std::size_t passed = 0, others = 0;
    for (const ProbeRun& run : runs) {
      const auto varies = [&](const Variation& one) { return has(run, one); };
      if (varies(next) &&
          std::ranges::count_if(together, varies) == std::ssize(split(run.script.name, '+')))
        ++(run.judged && !run.fails() ? passed : others);
    }
    if (passed > 0 && others == 0) followed = std::move(together);
  }
  return followed;
}

}  // namespace truestep::oracle
