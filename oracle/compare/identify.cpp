#include "truestep/oracle/compare/identify.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "truestep/oracle/compare/variants.h"
#include "truestep/oracle/judge/assess.h"
#include "truestep/oracle/judge/excerpt.h"
#include "truestep/oracle/probe/inputs.h"
#include "truestep/oracle/trace/formats.h"
#include "truestep/oracle/trace/printed.h"
#include "truestep/oracle/variants/fit.h"
#include "truestep/oracle/variants/siblings.h"
#include "truestep/rules/float_environment.h"

namespace truestep::oracle {
namespace {

/// One dialect under one choice of options, and the trace as it reads it.
struct Candidate {
  Rule defaults;
  Trace trace;
  std::optional<SettingsFit> fit;
  std::vector<Setting> open;  ///< the settings that it takes, and the trace does not give
  std::optional<Rule> match;
};

/// What makes two rules the same to this trace.
std::string function_key(const Rule& rule, const Trace& trace) {
  const TraceTensor& tensor = trace.tensors.front();
  const Rule loudest = tensor.loudest(rule);
  const Axes axes = essential_axes(loudest, tensor.columns[Setting::lr] != nullptr);
  std::string key = axes.factored ? "factored" : "";
  for (const Axis& axis : axes_of(axes)) key += std::to_string(axis.get(axes));
  Rule essential = loudest;
  essential.axes = axes;
  for (const Setting setting : kSettings)
    key += " " + shortest_decimal(effective_value(essential, setting));
  return key;
}

std::size_t count_arguments(const Rule& rule) {
  const Rule defaults = parse_rule(rule.dialect);
  std::size_t count = 0;
  for (const auto& [option, on] : rule.options) count += on != defaults.options.at(option) ? 1 : 0;
  for (const Setting setting : kSettings)
    count += setting != Setting::lr && rule[setting] != defaults[setting] ? 1 : 0;
  return count;
}

std::size_t tensor_to_fit(const Trace& trace) {
  const auto worth = [](const TraceTensor& tensor) {
    return std::tuple(std::min<std::size_t>(tensor.size, 256), tensor.shape.size() > 1,
                      -static_cast<double>(tensor.size));
  };
  return std::ranges::max_element(trace.tensors, {}, worth) - trace.tensors.begin();
}

class Search {
 public:
  Search(const io::Arrays& arrays, const IdentifyOptions& options)
      : arrays_(arrays), options_(options), judging_{options.dtype} {}

  /// Adafactor is slow to fit, so it is tried only if no other rule matches.
  std::vector<Candidate> run() {
    std::vector<Candidate> candidates;
    for (const bool factored : {false, true}) {
      candidates = bind_candidates(factored);
      if (!candidates.empty() && !ever_moves(candidates.front())) return {};
      in_parallel(candidates.size(), [&](std::size_t i) { try_plain_settings(candidates[i]); });
      fit_the_rest(candidates);
      std::erase_if(candidates, [](const Candidate& candidate) { return !candidate.match; });
      if (!candidates.empty()) break;
    }
    if (!has_bound_) std::rethrow_exception(first_error_);
    return candidates;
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

  // No rule passes where nothing moves.
  [[nodiscard]] bool ever_moves(const Candidate& candidate) const {
    return Judge(candidate.trace, parse_rule("paper.gd lr=0"), judging_)
               .tally(all_chunks(candidate.trace))
               .all.moved > 0;
  }

  std::vector<Candidate> bind_candidates(bool factored) {
    std::vector<Candidate> candidates;
    for (const Dialect& dialect : all_dialects()) {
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
        widest.settings[setting] = loud_value(setting);
    }
    Candidate candidate{rule};
    try {
      candidate.trace = bind_trace(arrays_, widest);
    } catch (const InputError&) {
      candidate.trace = bind_trace(arrays_, widest = rule);
    }
    require_declared_formats(candidate.trace, rule, options_.dtype);
    const std::size_t tensor = tensor_to_fit(candidate.trace);
    if (auto sample = sample_trace(Case(candidate.trace, judging_), widest, tensor))
      candidate.fit.emplace(std::move(*sample));
    for (const Setting setting : kSettings) {
      const bool is_given = candidate.trace.tensors[tensor].columns[setting] != nullptr;
      if (accepts(rule, setting) && !is_given && setting != Setting::min_factored)
        candidate.open.push_back(setting);
    }
    return candidate;
  }

  /// Whether `check` would pass the whole trace.
  bool confirms(const Candidate& candidate, const Rule& rule) {
    if (!candidate.fit->admits(rule)) return false;
    try {
      const Trace trace = bind_trace(arrays_, rule);
      const Dialect& dialect = find_dialect(rule.dialect);
      std::string key = function_key(rule, trace) + (dialect.negates_buffer ? "-" : "") +
                        (dialect.multiplies_in_state_format() ? "*" : "");
      for (const auto& shown : trace.tensors.front().state.values)
        key += shown ? shown->name + "," : ",";
      if (const std::scoped_lock lock(mutex_); confirmed_.contains(key)) return confirmed_[key];
      const Judge judge(trace, rule, judging_);
      const auto start = find_odd_start(judge);
      const bool is_pass = passes(Case(trace, judging_), rule) && !find_state_break(judge) &&
                           !(start && start->constant);
      const std::scoped_lock lock(mutex_);
      return confirmed_[key] = is_pass;
    } catch (const InputError&) {
      return false;
    }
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
      candidate.match = rule;
      return true;
    }
    return false;
  }

  static std::vector<Setting> lr_if_open(const Candidate& candidate) {
    return std::ranges::count(candidate.open, Setting::lr) > 0 ? std::vector{Setting::lr}
                                                               : std::vector<Setting>();
  }

  void try_plain_settings(Candidate& candidate) {
    if (!candidate.fit) return;
    Rule rule = candidate.defaults;
    if (options_.hint) {
      for (const Setting setting : candidate.open) {
        if (accepts(*options_.hint, setting) && options_.hint->has_lr())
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
        fits.push_back({&candidate, candidate.match.value_or(candidate.defaults)});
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

  const io::Arrays& arrays_;
  const IdentifyOptions& options_;
  JudgeOptions judging_;
  std::exception_ptr first_error_;
  bool has_bound_ = false;
  std::mutex mutex_;
  std::map<std::string, bool> confirmed_;
};

Identification grouped_by_function(std::vector<Candidate> found) {
  std::ranges::stable_sort(found, {}, [](const Candidate& candidate) {
    return std::pair(!find_dialect(candidate.defaults.dialect).tested,
                     count_arguments(*candidate.match));
  });
  Identification result;
  std::vector<std::string> keys;
  for (const Candidate& candidate : found) {
    const Rule& rule = *candidate.match;
    const std::string key = function_key(rule, candidate.trace);
    const auto place = static_cast<std::size_t>(std::ranges::find(keys, key) - keys.begin());
    if (place == keys.size()) {
      keys.push_back(key);
      result.functions.push_back({{}, differences(*found.front().match, rule, candidate.trace)});
    }
    std::vector<Rule>& alike = result.functions[place].rules;
    if (std::ranges::count(alike, rule.dialect, &Rule::dialect) > 0)
      continue;  // an option that does nothing here
    alike.push_back(rule);
    result.matches.push_back(rule);
  }
  return result;
}

Rule with_every_setting() {
  Rule rule =
      parse_rule("torch.adamw axis.momentum=heavy-ball axis.power=gamma momentum=1 dampening=1");
  return loud(rule);
}

}  // namespace

Identification identify(const io::Arrays& arrays, const IdentifyOptions& options) {
  const DefaultFloatEnvironment environment;
  Identification found = grouped_by_function(Search(as_written(arrays), options).run());
  if (!found.matches.empty() || !may_be_rounded(arrays)) return found;
  found = grouped_by_function(Search(arrays, options).run());
  found.notes.emplace_back(
      "no rule fits the numbers as they are written, so this allows for rounding in printing; "
      "write 9 significant digits for float32, or 17 for float64");
  return found;
}

Identification identify(Subject& subject, const IdentifyOptions& options) {
  const DefaultFloatEnvironment environment;
  const Rule told = options.hint ? with_an_lr(*options.hint) : with_every_setting();
  require_runnable(told);
  const ScriptMaker maker(options.dtype.value_or(Format::float32), 1);
  const auto trace_of = [&](const Script& script) {  // its state may mean anything
    io::Arrays arrays = play(subject, script).trace;
    std::erase_if(arrays.by_name, [](const auto& entry) {
      return std::ranges::any_of(kSlots, [&](Slot slot) {
        return entry.first == to_string(slot) || entry.first == "new_" + to_string(slot);
      });
    });
    return arrays;
  };
  // The gradients reach down to any eps of its own.
  Rule reach = told;
  reach.settings[Setting::eps] = Number::binary(std::min(told[Setting::eps], 1e-8));
  Script script = maker.script("identify/steady", "", reach, Data::mixed,
                               {told.axes.factored ? io::Shape{17, 23} : io::Shape{391}}, 32);
  script.rule = told;
  for (Script::Step& step : script.steps) step.request.turns[0].settings = told.settings;
  const io::Arrays steady = trace_of(script);
  std::vector<Candidate> found = Search(steady, {std::nullopt, told, options.progress}).run();

  const bool follows_lr = options.tells_settings && !found.empty() &&
                          (*found.front().match)[Setting::lr] == told[Setting::lr];
  if (follows_lr) {  // only a change of lr shows where it meets a momentum buffer
    for (Script::Step& step : std::span(script.steps).subspan(3))
      step.request.turns[0].settings[Setting::lr] = Number::binary(told[Setting::lr] / 3);
    const io::Arrays varied = trace_of(script);
    std::vector<Candidate> still;
    for (Candidate candidate : found) {
      candidate.trace = bind_trace(varied, *candidate.match);
      if (passes(Case(candidate.trace, {}), *candidate.match))
        still.push_back(std::move(candidate));
    }
    if (!still.empty()) found = std::move(still);
  }
  Identification result = grouped_by_function(std::move(found));
  if (!options.tells_settings) return result;
  result.notes.push_back(
      "the subject was told " + to_string(told) +
      (follows_lr ? ", so a setting with one of those values is not its own" : ""));
  return result;
}

}  // namespace truestep::oracle
