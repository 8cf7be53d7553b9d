#include "truestep/oracle/compare/search.h"

#include <algorithm>
#include "truestep/rules/spellings.h"
#include "truestep/rules/state.h"

#include "truestep/oracle/compare/candidate.h"
#include "truestep/oracle/compare/variants.h"
#include "truestep/oracle/probe/inputs.h"
#include "truestep/oracle/variants/siblings.h"

namespace truestep::oracle {
namespace {

bool is_slow_to_fit(const Rule& rule) { return rule.formula || rule.axes.factored; }

class Search {
 public:
  Search(Confirmation& runs, const IdentifyOptions& options) : runs_(runs), options_(options) {}

  std::vector<Rule> among_all_dialects() {
    for (const Dialect& dialect : all_dialects()) {
      if (!is_worth_trying(defaults_of(dialect), runs_, options_)) continue;
      for (const Rule& variant :
           with_every_option(dialect, dialect.typed == nullptr ? kAllOptions : 1)) {
        const Rule rule = with_the_hints_profile(variant, options_);
        add(rule, rule);
      }
    }
    if (options_.hint && (options_.hint->formula || options_.hint->profile.codec))
      add(*options_.hint, *options_.hint);
    return candidates_.empty() || !ever_moves(candidates_.front()) ? std::vector<Rule>()
                                                                   : matches();
  }

  std::vector<Rule> again(const std::vector<Rule>& earlier) {
    std::vector<char> stands(earlier.size());
    search_in_parallel(earlier.size(), options_,
                       [&](std::size_t i) { stands[i] = runs_.confirms(earlier[i]) ? 1 : 0; });
    const bool some_stand = std::ranges::count(stands, 1) > 0;
    std::vector<Rule> still;
    for (std::size_t i = 0; i < earlier.size(); ++i) {
      const Rule& rule = earlier[i];
      if (stands[i] != 0) {
        still.push_back(rule);
      } else if (!is_slow_to_fit(rule) || !some_stand) {
        const Rule& usual = defaults_of(find_dialect(rule.dialect));
        add(with_settings_of(with_an_lr(usual), rule, {kSettings.begin(), kSettings.end()}), rule);
      }
    }
    fits_all_ = true;
    std::ranges::copy(matches(), std::back_inserter(still));
    return still;
  }

  void require_a_candidate() const {
    if (candidates_.empty() && first_error_) std::rethrow_exception(first_error_);
  }

 private:
  void add(const Rule& defaults, const Rule& start) {
    try {
      candidates_.emplace_back(defaults, runs_);
      starts_.push_back(with_an_lr(start));
    } catch (const InputError&) {  // such as state that this rule needs, and the trace lacks
      if (!first_error_) first_error_ = std::current_exception();
    }
  }

  std::vector<Rule> matches() {
    search_in_parallel(candidates_.size(), options_,
                       [&](std::size_t i) { candidates_[i].try_plain_settings(options_.hint); });
    fit_the_rest();
    std::vector<Rule> found;
    for (const Candidate& candidate : candidates_) {
      if (candidate.match) found.push_back(*candidate.match);
    }
    return found;
  }

  // No rule passes where nothing moves.
  [[nodiscard]] bool ever_moves(const Candidate& candidate) const {
    return Judge(candidate.trace, parse_rule("paper.gd lr=0"), runs_.judging())
               .tally(all_chunks(candidate.trace))
               .all.moved > 0;
  }

  static bool fit_alike(const Candidate& one, const Candidate& other) {
    return !one.defaults.formula && !other.defaults.formula &&
           one.defaults.axes == other.defaults.axes && one.open == other.open &&
           one.trace.notes == other.trace.notes &&
           dialect_of(one.defaults).negates_buffer == dialect_of(other.defaults).negates_buffer;
  }

  // Candidates with the same axes and settings share one fit of them all. Only those near the best
  // are looked at closely. That saves time, and decides nothing: the envelope does.
  void fit_the_rest() {
    struct Shared {
      const Candidate* first;
      Rule estimate;
      double cost = HUGE_VAL;
    };
    std::vector<Shared> fits;
    std::vector<std::size_t> fit_of;
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      const Candidate& candidate = candidates_[i];
      const auto same = std::ranges::find_if(
          fits, [&](const Shared& fit) { return fit_alike(*fit.first, candidate); });
      fit_of.push_back(same - fits.begin());
      if (same == fits.end()) fits.push_back({&candidate, candidate.match.value_or(starts_[i])});
    }
    search_in_parallel(fits.size(), options_, [&](std::size_t k) {
      const Candidate& first = *fits[k].first;
      if (!first.fit || (is_slow_to_fit(first.defaults) && !fits_all_)) return;
      fits[k].cost = first.fit->refine(fits[k].estimate, first.open);
    });
    const double least = fits.empty() ? 0 : std::ranges::min(fits, {}, &Shared::cost).cost;
    search_in_parallel(candidates_.size(), options_, [&](std::size_t i) {
      const Shared& fit = fits[fit_of[i]];
      if (candidates_[i].fit && !candidates_[i].match &&
          fit.cost <= std::min(4 * least + 1, kHopelessCost))
        candidates_[i].free_settings(fit.estimate);
    });
  }

  Confirmation& runs_;
  const IdentifyOptions& options_;
  std::vector<Candidate> candidates_;
  std::vector<Rule> starts_;  ///< where the fit of each begins
  std::exception_ptr first_error_;
  bool fits_all_ = false;
};

}  // namespace

Rule with_the_hints_profile(Rule rule, const IdentifyOptions& options) {
  if (!options.hint) return rule;
  const Profile own = std::exchange(rule.profile, options.hint->profile);
  rule.profile.codec = own.codec;
  if (!rule.orthogonalises() || !options.hint->orthogonalises()) {
    rule.profile.iteration = own.iteration;
    rule.profile.iteration_rounding = own.iteration_rounding;
  }
  return rule;
}

// On vectors, a Muon is only another name for AdamW.
bool is_worth_trying(const Rule& rule, const Confirmation& runs, const IdentifyOptions& options) {
  if (rule.orthogonalises()) return options.hint && options.hint->dialect == rule.dialect;
  if (!rule.profile.codec) return true;
  for (const auto& [name, array] : runs.run(runs.size() - 1).by_name) {
    if (io::last_part(name) == "grad" && !array.shape().empty() && array.shape()[0] > 0 &&
        rule.profile.codec->quantises(array.size() / array.shape()[0]))
      return true;
  }
  return false;
}

std::vector<Rule> search_codecs(const std::vector<Rule>& plain, Confirmation& runs,
                                const IdentifyOptions& options) {
  constexpr std::size_t most_plain = 3;
  const std::vector<Setting> settings(kSettings.begin(), kSettings.end());
  std::vector<Rule> named, others;
  for (const Rule& match : std::span(plain).first(std::min(plain.size(), most_plain))) {
    if (match.profile.codec || counting_array(match)) continue;
    for (const Dialect& dialect : quantised_dialects()) {
      for (const Rule& variant : with_every_option(dialect))
        named.push_back(
            with_settings_of(match, with_the_hints_profile(variant, options), settings));
    }
    for (std::size_t k = 0; k < spellings::kCodec.size(); ++k)
      others.emplace_back(match).profile.codec.emplace(static_cast<CodecKind>(k));
    if (options.hint && options.hint->profile.codec)
      others.emplace_back(match).profile.codec = options.hint->profile.codec;
  }
  for (std::vector<Rule>* rules : {&named, &others}) {
    std::erase_if(*rules, [&](const Rule& rule) { return !rule.has_lr() || !runs.confirms(rule); });
    if (!rules->empty()) return *rules;
  }
  return {};
}

void search_in_parallel(std::size_t count, const IdentifyOptions& options,
                        const std::function<void(std::size_t)>& work) {
  visit_in_parallel(count, 0, [&] {
    return [&](std::size_t i) {
      if (options.progress)
        options.progress("identify", static_cast<double>(i) / static_cast<double>(count));
      work(i);
      return true;
    };
  });
}

std::vector<Rule> search_plainly(Confirmation& runs, const IdentifyOptions& options) {
  Search search(runs, options);
  std::vector<Rule> matches = search.among_all_dialects();
  search.require_a_candidate();
  return matches;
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
    return is_in_range(match.kind_of(setting), value) && runs.confirms(other);
  };
  std::vector<Setting> found;
  for (const Setting setting : kSettings) {
    const double value = effective_value(match, setting);
    if (!accepts(match, setting) || trace.tensors.front().columns[setting] || value == 0 ||
        (match.formula && match.kind_of(setting) == Kind::size))
      continue;
    // A rate is halved by its distance from 1.
    if (match.kind_of(setting) == Kind::weight
            ? passes_at(setting, (1 + value) / 2)
            : passes_at(setting, value / 2) || passes_at(setting, 2 * value)) {
      found.push_back(setting);
    } else if (match.name_of(setting).starts_with("clip_")) {
      // Where every step is clipped, SGD shows only the product of lr and the limit.
      Rule other = match;
      other.settings[setting] = Number::binary(value / 2);
      other.settings[Setting::lr] = Number::binary(2 * match[Setting::lr]);
      if (runs.confirms(other)) found.insert(found.end(), {Setting::lr, setting});
    }
  }
  return found;
}

}  // namespace truestep::oracle
