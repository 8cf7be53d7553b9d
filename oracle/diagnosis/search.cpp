#include "truestep/oracle/diagnosis/search.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "truestep/oracle/diagnosis/catalogue.h"
#include "truestep/oracle/diagnosis/widening.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/oracle/variants/equivalence.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

// A hypothesis with this many more fitted digits than another is no rival to it.
constexpr int kDecisiveDigits = 3;
// One number can be fitted to any one error, so it takes this many to confirm it.
constexpr std::uint64_t kFewestErrors = 4;
constexpr std::size_t kRunsPerUnjudged = 16;

bool share_a_part(const Hypothesis& a, const Hypothesis& b) {
  if (a.line != 0 && b.line != 0) return a.line == b.line && (a.is_fitted || b.is_fitted);
  return std::ranges::any_of(a.parts, [&](const auto& part) { return b.parts.contains(part); });
}

/// State may go unchecked under a hypothesis only if it never changes and the other rule does not
/// write it, or if it was right all along and the other rule has no use for it.
bool accounts_for_state(const JudgedTrace& claimed, const JudgedTrace& supposed) {
  const Judge judge = supposed.judge();
  for (std::size_t j = 0; j < claimed.trace->tensors.size(); ++j) {
    const TraceTensor& tensor = supposed.trace->tensors[j];
    for (const Slot slot : kSlots) {
      const auto& shown = claimed.trace->tensors[j].state[slot];
      if (!shown || shown->input_only) continue;
      const bool is_checked_or_right =
          judge.models()[j].keeps(slot) ? tensor.state[slot].has_value()
                                        : claimed.tally().errors.state_from[slot] == Errors::kNever;
      if (is_checked_or_right) continue;
      const bool would_change_unread = !judge.models()[j].keeps(slot) && supposed.rule.formula &&
                                       formula::writes(supposed.rule, slot);
      if (!shown->never_changes() || would_change_unread) return false;
    }
  }
  return true;
}

/// Whether the errors are explained, and not just let through by a wider envelope. Another
/// arithmetic is always a little wider, so it must say which way each error goes. One that gives
/// NaN must say where.
bool explains(const Coverage& coverage, const Hypothesis& hypothesis) {
  const std::size_t told = hypothesis.is_arithmetic() ? coverage.directional : coverage.resolved;
  return 4 * (told + coverage.not_finite) >= 3 * coverage.errors &&
         (told > 0 || coverage.given_up <= coverage.not_finite);
}

/// The hypothesis about a setting, for the tensors that fail and not for the rest.
Hypothesis in_failing_tensors(Hypothesis hypothesis, const JudgedTrace& judged) {
  std::set<std::string> names;
  std::vector<std::string> quoted;
  for (std::size_t j = 0; j < judged.trace->tensors.size(); ++j) {
    if (judged.tally().by_tensor[j].outside == 0) continue;
    quoted.push_back(quote(*names.insert(judged.trace->tensors[j].name).first));
  }
  hypothesis.id += "-in-some-tensors";
  hypothesis.text += fmt::format(", in {} of {} tensors ({})", names.size(),
                                 judged.trace->tensors.size(), some_of(quoted, 4));
  hypothesis.spelling.clear();
  hypothesis.apply = [names, apply = hypothesis.apply](Rule& rule, Trace& trace) {
    Rule as = rule;
    Trace changed = trace;
    apply(as, changed);
    for (const Setting setting : kSettings) {
      if (as[setting] != rule[setting])
        map_setting(as, changed, setting, [](double value, auto&&...) { return value; });
    }
    for (std::size_t j = 0; j < trace.tensors.size(); ++j) {
      if (names.contains(trace.tensors[j].name)) trace.tensors[j] = changed.tensors[j];
    }
  };
  return hypothesis;
}

class CatalogueSearch {
 public:
  CatalogueSearch(JudgedTraces traces, const SearchOptions& options)
      : all_(traces), options_(options) {
    for (const JudgedTrace* judged : traces)
      (judged->fails() ? failing_ : passing_).push_back(judged);
  }

  /// The first failure may be an odd one, so the middle one is asked too.
  Explanation best() {
    std::vector<const JudgedTrace*> seeds = failing_;
    std::erase_if(seeds, [](const JudgedTrace* one) { return !one->tally().first_outside; });
    if (seeds.empty()) return {};
    Explanation found = suggested_by(*seeds.front());
    if (found.extent >= Extent::every_failure || seeds.size() == 1) return found;
    Explanation other = suggested_by(*seeds[seeds.size() / 2]);
    return other.worth() > found.worth() ? other : found;
  }

  /// Such a slip must explain every run, so one seed is enough.
  Explanation best_line_of_axes() {
    const auto seed = std::ranges::find_if(
        failing_, [](const JudgedTrace* one) { return one->tally().first_outside.has_value(); });
    if (seed == failing_.end()) return {};
    hypotheses::List list = hypotheses::wrong_lines_of_axes(symptoms_of(**seed));
    if (const auto& saved = options_.saved_causes) {
      std::erase_if(list, [&](const Hypothesis& one) {
        return saved->empty() || one.id != saved->front().id || one.text != saved->front().text;
      });
    }
    Explanation found = best_of(list, **seed);
    if (found.extent != Extent::some_failures || found.is_ambiguous) return found;
    // A subclass of a library's optimizer takes all its options, and may well read none.
    Hypothesis with_options = found.fitting.front();
    for (const auto& [option, usual] : (*seed)->rule.options) {
      const Hypothesis more = hypotheses::also_ignoring(option, usual, with_options);
      Explanation wider = weighed(more, **seed);
      if (wider.worth() <= found.worth()) continue;
      with_options = more;
      found = std::move(wider);
    }
    return found;
  }

 private:
  const Symptoms& symptoms_of(const JudgedTrace& judged) {
    return symptoms_.try_emplace(&judged, judged).first->second;
  }

  /// The catalogue, without what the symptoms refute.
  hypotheses::List candidates(const JudgedTrace& seed) {
    using namespace hypotheses;
    const Symptoms& symptoms = symptoms_of(seed);
    const bool is_alone = all_.size() == 1;
    const auto is_right = [](const Counts& counts) { return counts.outside == 0; };
    const bool spares_tensors = is_alone && std::ranges::any_of(seed.tally().by_tensor, is_right);
    List list, in_some_tensors;
    const auto add = [&](List (*kind)(const Symptoms&), bool can_spare_tensors = false) {
      for (Hypothesis& hypothesis : kind(symptoms)) {
        if (symptoms.refute(hypothesis)) continue;
        if (can_spare_tensors && spares_tensors) {
          in_some_tensors.push_back(in_failing_tensors(hypothesis, seed));
          in_some_tensors.back().digits += kDecisiveDigits;
        }
        list.push_back(std::move(hypothesis));
      }
    };
    add(wrong_lines);
    add(other_axes);
    add(wrong_counters);
    add(skipped_steps);
    add(misread_settings, true);
    add(wrong_state);
    if (is_alone) add(misrecorded_state);
    add(misread_gradients);
    add(wrong_codec);
    add(wrong_iteration);
    add(other_arithmetic);
    add(other_dialects);
    add(fitted_settings, true);
    add(fitted_constants);
    add(fitted_gradients);
    if (is_alone) add(clipped_norms);
    if (is_alone) add(unrecorded_schedule);
    std::ranges::move(in_some_tensors, std::back_inserter(list));
    std::ranges::stable_sort(list, {}, &Hypothesis::digits);
    return list;
  }

  /// So little data fit many faults, and the whole run has chosen among them.
  hypotheses::List as_saved(const JudgedTrace& seed, const std::vector<Cause>& saved) {
    if (saved.empty()) return {};
    const Cause& first = saved.front();
    if (first.rule.empty()) {
      hypotheses::List list = candidates(seed);
      std::erase_if(list, [&](const Hypothesis& one) { return one.id != first.id; });
      std::stable_partition(list.begin(), list.end(),
                            [&](const Hypothesis& one) { return one.text == first.text; });
      return list;
    }
    const auto& typed = seed.rule.formula;
    const Rule rule =
        typed ? parse_carried_rule(first.rule, typed->text) : parse_carried_rule(first.rule);
    const auto apply = [rule](Rule& as, Trace& /*trace*/) { as = rule; };
    return {{first.id,
             first.text,
             apply,
             "as " + to_short_string(rule),
             {first.id.substr(0, first.id.find('/'))},
             0,
             {saved.begin() + 1, saved.end()}}};
  }

  Explanation suggested_by(const JudgedTrace& seed) {
    if (options_.saved_causes) return best_of(as_saved(seed, *options_.saved_causes), seed);
    Explanation own = best_of(seed.own_hypotheses, seed);
    if (own.extent == Extent::everything) return own;
    Explanation found = best_of(candidates(seed), seed);
    std::uint64_t errors = 0;
    for (const JudgedTrace* judged : failing_) errors += judged->tally().all.outside;
    if (!found.fitting.empty() && found.fitting.front().digits > 0 && errors < kFewestErrors)
      found.is_ambiguous = true;
    return found.worth() > own.worth() ? found : own;
  }

  Explanation best_of(const hypotheses::List& list, const JudgedTrace& seed) {
    Explanation best;
    for (const Hypothesis& hypothesis : list) {
      const bool is_far_longer = !best.fitting.empty() &&
                                 hypothesis.digits >= best.fitting.front().digits + kDecisiveDigits;
      const bool is_repeated = std::ranges::any_of(best.fitting, [&](const Hypothesis& earlier) {
        const bool is_another_slip =
            hypothesis.line != 0 && (!hypothesis.is_fitted || earlier.line != hypothesis.line);
        return earlier.id == hypothesis.id && !is_another_slip;
      });
      if (best.extent == Extent::everything && (is_far_longer || is_repeated)) continue;
      Explanation one = weighed(hypothesis, seed);
      if (one.extent == Extent::nothing) continue;
      if (one.worth() > best.worth()) {
        best = std::move(one);
      } else if (one.worth() == best.worth() && !is_far_longer && !is_repeated) {
        best.is_ambiguous |= !share_a_part(best.fitting.front(), hypothesis) &&
                             !only_closes_the_branch(hypothesis, best.fitting.front());
        best.fitting.push_back(hypothesis);
      }
    }
    return best;
  }

  /// Many slips inside a branch leave it without effect. To say that it is not taken is true of
  /// each.
  [[nodiscard]] bool only_closes_the_branch(const Hypothesis& slip,
                                            const Hypothesis& branch) const {
    if (branch.id != "formula/branch" || slip.line == 0) return false;
    constexpr std::size_t most_settings = 3;
    std::set<std::string> tried;
    for (const JudgedTrace* judged : failing_) {
      if (tried.size() == most_settings || !tried.insert(to_string(judged->rule)).second) continue;
      const Rule claimed = judged->trace->tensors.front().loudest(judged->rule);
      const std::vector<std::int64_t> thresholds = step_thresholds(claimed);
      const auto moves_under = [&](const Hypothesis& one) {
        Rule rule = claimed;
        Trace none;
        one.apply(rule, none);
        return ExactMoves(rule, thresholds);
      };
      if (moves_under(slip).gap_to(moves_under(branch))) return false;
    }
    return true;
  }

  Explanation weighed(const Hypothesis& hypothesis, const JudgedTrace& seed) {
    const auto rejects = [&](const JudgedTrace* judged) {
      const Hypothesis* form = form_for(*judged, hypothesis, all_);
      return form == nullptr ? judged->fails() : judged->rejects(*form);
    };
    if (!explains(symptoms_of(seed).coverage(hypothesis), hypothesis) && failing_.size() == 1)
      return {};
    // Under weight decay, a Kahan sum too errs towards zero, each time that its residual spills.
    if (rejects(&seed) || (hypothesis.rounds_towards_zero && fit_a_kahan_sum(all_))) return {};
    Explanation found{.fitting = {hypothesis}, .passes = true};
    Coverage covered;
    found.rules_out_rivals = options_.saved_causes.has_value();  // the whole run did
    std::size_t unjudged = 0;
    for (const JudgedTrace* judged : failing_) {
      if (judged != &seed && rejects(judged)) continue;
      const Hypothesis& form = *form_for(*judged, hypothesis, all_);
      const Coverage own =
          judged->tally().first_outside ? symptoms_of(*judged).coverage(form) : Coverage();
      const JudgedTrace supposed = judged->supposing(form);
      if (!accounts_for_state(*judged, supposed)) continue;
      if (!own.is_mostly_judged()) {
        ++unjudged;
        continue;
      }
      ++found.explained;
      covered.add(own);
      found.passes &= supposed.assessment.passes();
      found.rules_out_rivals |= std::ranges::all_of(supposed.assessment.rivals, &Rival::rejected);
    }
    // A fault such as eps = 0 leaves extreme runs with no single answer. Many others must bear it
    // out.
    if (kRunsPerUnjudged * unjudged <= found.explained) found.explained += unjudged;
    // A fault that gives NaN leaves nothing to rule out rivals with.
    const bool is_all_nan = covered.errors > 0 && covered.not_finite == covered.errors;
    if (found.explained == 0 || !explains(covered, hypothesis) ||
        !(found.rules_out_rivals || (is_all_nan && !hypothesis.is_fitted)) ||
        !replays(hypothesis, seed))
      return {};
    found.is_contradicted = std::ranges::any_of(passing_, rejects);
    if (found.is_contradicted && is_all_nan) return {};
    found.extent = found.explained < failing_.size() ? Extent::some_failures
                   : found.is_contradicted           ? Extent::every_failure
                                                     : Extent::everything;
    return found;
  }

  [[nodiscard]] bool replays(const Hypothesis& hypothesis, const JudgedTrace& seed) const {
    if (hypothesis.spelling.empty() || !options_.replays) return true;
    Rule rule = seed.rule;
    Trace none;
    hypothesis.apply(rule, none);
    return options_.replays(rule);
  }

  JudgedTraces all_;
  const SearchOptions& options_;
  std::vector<const JudgedTrace*> failing_, passing_;
  std::map<const JudgedTrace*, Symptoms> symptoms_;
};

}  // namespace

const Hypothesis* form_for(const JudgedTrace& judged, const Hypothesis& hypothesis,
                           JudgedTraces all) {
  const auto own_form = [&](const JudgedTrace* one) {
    const auto own = std::ranges::find(one->own_hypotheses, hypothesis.text, &Hypothesis::text);
    return own == one->own_hypotheses.end() ? nullptr : &*own;
  };
  return std::ranges::any_of(all, own_form) ? own_form(&judged) : &hypothesis;
}

bool is_one_dense_run(JudgedTraces traces) {
  return traces.size() == 1 && traces.front()->tally().all.dense > 0;
}

Explanation search_lines_of_axes(JudgedTraces traces, const SearchOptions& options) {
  return CatalogueSearch(traces, options).best_line_of_axes();
}

Explanation search_catalogue(JudgedTraces traces, const SearchOptions& options) {
  Explanation found = CatalogueSearch(traces, options).best();
  found.is_ambiguous |= !found.fitting.empty() && is_one_dense_run(traces);
  return found;
}

}  // namespace truestep::oracle
