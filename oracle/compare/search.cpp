#include "truestep/oracle/compare/search.h"

#include <algorithm>

#include "truestep/oracle/compare/variants.h"
#include "truestep/oracle/judge/excerpt.h"
#include "truestep/oracle/probe/inputs.h"
#include "truestep/oracle/trace/formats.h"
#include "truestep/oracle/variants/fit.h"
#include "truestep/oracle/variants/siblings.h"

namespace truestep::oracle {
namespace {

/// One dialect under one choice of options, and the first run as it reads it.
struct Candidate {
  Rule defaults;
  Trace trace;
  std::optional<SettingsFit> fit;
  std::vector<Setting> open;  ///< the settings that it takes, and the trace does not give
  std::optional<Rule> match;
  std::optional<Rule> refuted;  ///< its match before the latest run
};

/// Whether the setting adds a term, which 0 takes away.
bool is_off_at_zero(Setting setting) { return generic_settings()[setting].value() == 0; }

std::size_t tensor_to_fit(const Trace& trace) {
  const auto worth = [](const TraceTensor& tensor) {
    return std::tuple(std::min<std::size_t>(tensor.size, 256), tensor.shape.size() > 1,
                      -static_cast<double>(tensor.size));
  };
  return std::ranges::max_element(trace.tensors, {}, worth) - trace.tensors.begin();
}

class Search {
 public:
  Search(Confirmation& runs, const IdentifyOptions& options) : runs_(runs), options_(options) {}

  /// Adafactor is slow to fit, so it is tried only if no other rule matches.
  std::vector<Rule> every_dialect() {
    std::vector<Rule> matches;
    for (const bool factored : {false, true}) {
      std::vector<Candidate> candidates = bind_candidates(factored);
      if (!candidates.empty() && !ever_moves(candidates.front())) return {};
      matches = matches_among(candidates);
      if (!matches.empty()) break;
    }
    if (!has_bound_) std::rethrow_exception(first_error_);
    return matches;
  }

  std::vector<Rule> again(const std::vector<Rule>& earlier) {
    std::vector<Rule> matches;
    std::vector<Candidate> candidates;
    for (const Rule& rule : earlier) {
      if (runs_.confirms(rule)) {
        matches.push_back(rule);
        continue;
      }
      Rule defaults = rule;
      defaults.settings = with_an_lr(defaults_of(find_dialect(rule.dialect))).settings;
      candidates.emplace_back(candidate_for(defaults)).refuted = rule;
    }
    std::ranges::copy(matches_among(candidates), std::back_inserter(matches));
    return matches;
  }

 private:
  template <class Work>
  void in_parallel(std::size_t count, const Work& work) const {
    visit_in_parallel(count, 0, [&] {
      return [&](std::size_t i) {
        if (options_.progress) options_.progress("identify", static_cast<double>(i) / count);
        work(i);
        return true;
      };
    });
  }

  std::vector<Rule> matches_among(std::vector<Candidate>& candidates) {
    in_parallel(candidates.size(), [&](std::size_t i) { try_plain_settings(candidates[i]); });
    fit_the_rest(candidates);
    std::vector<Rule> matches;
    for (const Candidate& candidate : candidates) {
      if (candidate.match) matches.push_back(*candidate.match);
    }
    return matches;
  }

  // No rule passes where nothing moves.
  [[nodiscard]] bool ever_moves(const Candidate& candidate) const {
    return Judge(candidate.trace, parse_rule("paper.gd lr=0"), runs_.judging())
               .tally(all_chunks(candidate.trace))
               .all.moved > 0;
  }

  std::vector<Candidate> bind_candidates(bool factored) {
    std::vector<Candidate> candidates;
    for (const Dialect& dialect : axes_dialects()) {
      if (dialect.axes.factored != factored) continue;
      for (Rule rule : with_every_option(dialect)) {
        if (options_.hint) rule.profile = options_.hint->profile;
        rule = with_an_lr(rule);
        try {
          candidates.push_back(candidate_for(rule));
          has_bound_ = true;
        } catch (const InputError&) {  // such as state that this rule needs, and the trace lacks
          if (!first_error_) first_error_ = std::current_exception();
        }
      }
    }
    return candidates;
  }

  // It is bound with all of its parts on, so that it reads whatever state they might need.
  [[nodiscard]] Candidate candidate_for(const Rule& rule) const {
    Rule widest = rule;
    for (const Setting setting : {Setting::momentum, Setting::beta1}) {
      if (accepts(rule, setting) && rule[setting] == 0)
        widest.settings[setting] = loud_value(rule, setting);
    }
    Candidate candidate{rule};
    try {
      candidate.trace = bind_trace(runs_.run(0), widest);
    } catch (const InputError&) {
      candidate.trace = bind_trace(runs_.run(0), widest = rule);
    }
    require_declared_formats(candidate.trace, rule, runs_.judging().dtype);
    if (auto sample = sample_to_fit(candidate.trace, widest))
      candidate.fit.emplace(std::move(*sample));
    const TraceTensor& tensor = candidate.trace.tensors[tensor_to_fit(candidate.trace)];
    for (const Setting setting : kSettings) {
      if (accepts(rule, setting) && !tensor.columns[setting] && setting != Setting::min_factored)
        candidate.open.push_back(setting);
    }
    return candidate;
  }

  /// Of the first run, and of the latest, unless one norm would then be taken over both.
  [[nodiscard]] std::optional<Trace> sample_to_fit(const Trace& first, const Rule& rule) const {
    const auto sample_from = [&](const Trace& trace) {
      return sample_trace(Case(trace, runs_.judging()), rule, tensor_to_fit(trace));
    };
    std::optional<Trace> sample = sample_from(first);
    if (!sample || runs_.size() == 1 || rule.has_global_norm()) return sample;
    if (const auto latest = sample_from(bind_trace(runs_.run(runs_.size() - 1), rule)))
      sample->tensors.push_back(latest->tensors.front());
    return sample;
  }

  bool confirms(const Candidate& candidate, const Rule& rule) {
    return candidate.fit->admits(rule) && runs_.confirms(rule);
  }

  /// Rounds the fitted settings to the shortest decimals that pass, or back to their defaults.
  bool settle(Candidate& candidate, const Rule& fitted, const std::vector<Setting>& free) {
    for (int digits = 1; digits <= 15; ++digits) {
      Rule rule = fitted;
      for (const Setting setting : free)
        rule.settings[setting] = shortened(setting, fitted[setting], digits);
      if (!confirms(candidate, rule)) continue;
      for (const Setting setting : free) {
        std::vector<Number> simpler{candidate.defaults.settings[setting], Number()};
        for (int fewer = 1; fewer < digits; ++fewer)
          simpler.push_back(shortened(setting, fitted[setting], fewer));
        for (const Number& value : simpler) {
          Rule trial = rule;
          trial.settings[setting] = value;
          if (!confirms(candidate, trial)) continue;
          rule = trial;
          break;
        }
      }
      candidate.match = without_unseen_terms(candidate, rule);
      return true;
    }
    return false;
  }

  /// A dialect's default decay, say, is no finding if the runs pass as well without it.
  Rule without_unseen_terms(const Candidate& candidate, Rule rule) {
    for (const Setting setting : candidate.open) {
      if (!is_off_at_zero(setting) || effective_value(rule, setting) == 0) continue;
      Rule trial = rule;
      trial.settings[setting] = Number();
      if (confirms(candidate, trial)) rule = trial;
    }
    return rule;
  }

  static std::vector<Setting> lr_if_open(const Candidate& candidate) {
    return std::ranges::count(candidate.open, Setting::lr) > 0 ? std::vector{Setting::lr}
                                                               : std::vector<Setting>();
  }

  void try_plain_settings(Candidate& candidate) {
    if (!candidate.fit) return;
    Rule rule = candidate.defaults;
    if (options_.hint && options_.hint->has_lr()) {
      for (const Setting setting : candidate.open) {
        if (accepts(*options_.hint, setting))
          rule.settings[setting] = options_.hint->settings[setting];
      }
      if (confirms(candidate, rule)) {
        candidate.match = rule;
        return;
      }
    }
    candidate.fit->refine(rule = candidate.defaults, lr_if_open(candidate));
    settle(candidate, rule, lr_if_open(candidate));
  }

  /// Frees one setting after another, each time the one that helps most.
  void free_settings(Candidate& candidate, const Rule& estimate) {
    Rule rule = candidate.defaults;
    std::vector<Setting> free = lr_if_open(candidate);
    if (!free.empty()) rule.settings[Setting::lr] = estimate.settings[Setting::lr];
    while (free.size() < candidate.open.size()) {
      std::optional<std::tuple<double, Rule, std::vector<Setting>>> best;
      for (const Setting setting : candidate.open) {
        if (std::ranges::count(free, setting) > 0) continue;
        std::vector<Setting> more = free;
        more.push_back(setting);
        Rule trial = rule;
        for (const Setting freed : more) trial.settings[freed] = estimate.settings[freed];
        const double cost = candidate.fit->polish(trial, more);
        if (!best || cost < std::get<0>(*best)) best.emplace(cost, trial, more);
      }
      std::tie(std::ignore, rule, free) = best.value();
      if (settle(candidate, rule, free)) return;
    }
  }

  // Candidates with the same axes and settings share one fit of them all. Only those near the best
  // are looked at closely. That saves time, and decides nothing: the envelope does.
  void fit_the_rest(std::vector<Candidate>& candidates) {
    struct Shared {
      const Candidate* first;
      Rule estimate;
      double cost = 0;
    };
    std::vector<Shared> fits;
    std::vector<std::size_t> fit_of;
    for (const Candidate& candidate : candidates) {
      const auto same = std::ranges::find_if(fits, [&](const Shared& fit) {
        return fit.first->defaults.axes == candidate.defaults.axes &&
               fit.first->open == candidate.open &&
               fit.first->trace.notes == candidate.trace.notes &&
               find_dialect(fit.estimate.dialect).negates_buffer ==
                   find_dialect(candidate.defaults.dialect).negates_buffer;
      });
      fit_of.push_back(same - fits.begin());
      if (same == fits.end())
        fits.push_back(
            {&candidate, candidate.match.value_or(candidate.refuted.value_or(candidate.defaults))});
    }
    in_parallel(fits.size(), [&](std::size_t k) {
      const Candidate& first = *fits[k].first;
      fits[k].cost = first.fit ? first.fit->refine(fits[k].estimate, first.open) : HUGE_VAL;
    });
    const double least = fits.empty() ? 0 : std::ranges::min(fits, {}, &Shared::cost).cost;
    in_parallel(candidates.size(), [&](std::size_t i) {
      const Shared& fit = fits[fit_of[i]];
      if (candidates[i].fit && !candidates[i].match && fit.cost <= std::min(4 * least + 1, 1e4))
        free_settings(candidates[i], fit.estimate);
    });
  }

  Confirmation& runs_;
  const IdentifyOptions& options_;
  std::exception_ptr first_error_;
  bool has_bound_ = false;
};

}  // namespace

std::vector<Rule> search_every_dialect(Confirmation& runs, const IdentifyOptions& options) {
  return Search(runs, options).every_dialect();
}

std::vector<Rule> search_again(const std::vector<Rule>& matches, Confirmation& runs,
                               const IdentifyOptions& options) {
  return Search(runs, options).again(matches);
}

std::vector<Setting> undetermined_settings(const Rule& match, Confirmation& runs) {
  const Trace trace = bind_trace(runs.run(0), match);
  const auto passes_at = [&](Setting setting, double value) {
    Rule other = match;
    other.settings[setting] = Number::binary(value);
    return runs.confirms(other);
  };
  std::vector<Setting> found;
  for (const Setting setting : kSettings) {
    const double value = effective_value(match, setting);
    if (!accepts(match, setting) || trace.tensors.front().columns[setting] || value == 0) continue;
    // A rate is halved by its distance from 1.
    const bool is_rate = setting == Setting::beta1 || setting == Setting::beta2;
    if (is_rate ? passes_at(setting, (1 + value) / 2)
                : passes_at(setting, value / 2) || passes_at(setting, 2 * value)) {
      found.push_back(setting);
    }
  }
  return found;
}

}  // namespace truestep::oracle
