#include "truestep/oracle/compare/candidate.h"

#include <algorithm>

#include "truestep/oracle/judge/excerpt.h"
#include "truestep/oracle/probe/inputs.h"
#include "truestep/oracle/trace/formats.h"
#include "truestep/oracle/variants/siblings.h"

namespace truestep::oracle {
namespace {

/// Whether the setting adds a term, which 0 takes away.
bool is_off_at_zero(Setting setting) {
  return !name_of(setting).empty() && generic_settings()[setting].value() == 0;
}

}  // namespace

Rule with_settings_of(const Rule& from, Rule rule, const std::vector<Setting>& settings) {
  for (const Setting setting : settings) {
    for (const Setting theirs : kSettings) {
      if (accepts(from, theirs) && from.name_of(theirs) == rule.name_of(setting))
        rule.settings[setting] = from.settings[theirs];
    }
  }
  return rule;
}

// It is bound with all of its parts on, so that it reads whatever state they might need.
Candidate::Candidate(const Rule& given, Confirmation& runs)
    : defaults(with_an_lr(given)), runs_(&runs) {
  Rule widest = defaults;
  for (const Setting setting : {Setting::momentum, Setting::beta1}) {
    if (accepts(given, setting) && given[setting] == 0)
      widest.settings[setting] = loud_value(given, setting);
  }
  try {
    trace = bind_trace(runs.run(0), widest);
  } catch (const InputError&) {
    trace = bind_trace(runs.run(0), widest = defaults);
  }
  require_declared_formats(trace, defaults, runs.judging().dtype);
  if (auto sample = sample_to_fit(widest)) fit.emplace(std::move(*sample), runs.fits_each_lr());
  const TraceTensor& tensor = trace.tensors[tensor_to_fit(trace)];
  for (const Setting setting : kSettings) {
    if (accepts(given, setting) && !tensor.columns[setting] &&
        given.kind_of(setting) != Kind::size && !(setting == Setting::lr && runs.fits_each_lr()))
      open.push_back(setting);
  }
}

/// Of the first run, and of the latest, unless one norm would then be taken over both.
std::optional<Trace> Candidate::sample_to_fit(const Rule& rule) const {
  const auto sample_from = [&](const Trace& whole) {
    return sample_trace(Case(whole, runs_->judging()), rule, tensor_to_fit(whole));
  };
  std::optional<Trace> sample = sample_from(trace);
  if (!sample || runs_->size() == 1) return sample;
  std::optional<Trace> latest = sample_from(bind_trace(runs_->run(runs_->size() - 1), rule));
  if (rule.has_global_norm()) return latest ? latest : sample;
  if (latest) sample->tensors.push_back(latest->tensors.front());
  return sample;
}

bool Candidate::is_confirmed(const Rule& rule) const {
  const bool is_valid = std::ranges::all_of(
      open, [&](Setting setting) { return is_in_range(rule.kind_of(setting), rule[setting]); });
  return is_valid &&
         (runs_->fits_each_lr() ? fit.value().cost(rule) < 16 : fit.value().admits(rule)) &&
         runs_->confirms(rule);
}

/// Rounds the fitted settings to the shortest decimals that pass, or back to their defaults.
bool Candidate::settle(const Rule& fitted, const std::vector<Setting>& free) {
  for (int digits = 1; digits <= (free.empty() ? 1 : 15); ++digits) {
    Rule rule = fitted;
    for (const Setting setting : free)
      rule.settings[setting] = shortened(rule.kind_of(setting), fitted[setting], digits);
    if (!is_confirmed(rule)) continue;
    for (const Setting setting : free) {
      std::vector<Number> simpler{defaults.settings[setting], Number()};
      for (int fewer = 1; fewer < digits; ++fewer)
        simpler.push_back(shortened(rule.kind_of(setting), fitted[setting], fewer));
      for (const Number& value : simpler) {
        Rule trial = rule;
        trial.settings[setting] = value;
        if (!is_confirmed(trial)) continue;
        rule = trial;
        break;
      }
    }
    match = without_unseen_terms(rule);
    return true;
  }
  return false;
}

/// A dialect's default decay, say, is no finding if the runs pass as well without it.
Rule Candidate::without_unseen_terms(Rule rule) const {
  for (const Setting setting : open) {
    if (!is_off_at_zero(setting) || effective_value(rule, setting) == 0) continue;
    Rule trial = rule;
    trial.settings[setting] = Number();
    if (is_confirmed(trial)) rule = trial;
  }
  return rule;
}

std::vector<Setting> Candidate::lr_if_open() const {
  return std::ranges::count(open, Setting::lr) > 0 ? std::vector{Setting::lr}
                                                   : std::vector<Setting>();
}

void Candidate::try_plain_settings(const std::optional<Rule>& hint) {
  if (!fit) return;
  if (hint && hint->has_lr()) {
    if (const Rule hinted = with_settings_of(*hint, defaults, open); is_confirmed(hinted)) {
      match = hinted;
      return;
    }
  }
  Rule rule = defaults;
  if (fit->sketch(rule, lr_if_open()) <= kHopelessCost &&
      fit->polish(rule, lr_if_open()) <= kHopelessCost)
    settle(rule, lr_if_open());
}

void Candidate::free_settings(const Rule& estimate) {
  Rule rule = defaults;
  std::vector<Setting> free = lr_if_open();
  if (!free.empty()) rule.settings[Setting::lr] = estimate.settings[Setting::lr];
  while (free.size() < open.size()) {
    std::optional<std::tuple<double, Rule, std::vector<Setting>>> best;
    for (const Setting setting : open) {
      if (std::ranges::count(free, setting) > 0) continue;
      std::vector<Setting> more = free;
      more.push_back(setting);
      Rule trial = rule;
      for (const Setting freed : more) trial.settings[freed] = estimate.settings[freed];
      const double cost = fit.value().polish(trial, more);
      if (!best || cost < std::get<0>(*best)) best.emplace(cost, trial, more);
    }
    double cost = 0;
    std::tie(cost, rule, free) = best.value();
    if (cost <= kHopelessCost && settle(rule, free)) return;
  }
}

}  // namespace truestep::oracle
