// The slow part of identify. Each dialect is fitted roughly, and only the likeliest are refined.

#include <algorithm>
#include <set>
#include <utility>

#include "truestep/oracle/compare/candidate.h"
#include "truestep/oracle/compare/search.h"
#include "truestep/oracle/variants/siblings.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/surroundings.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

constexpr std::size_t kRefined = 8, kVaried = 4, kMostChanges = 3;

/// A dialect with some words after its name, and how well that can be made to fit.
struct Attempt {
  const Dialect* dialect = nullptr;
  std::vector<std::string> words;
  std::optional<Candidate> candidate;
  Rule estimate;
  double cost = HUGE_VAL;
};

std::vector<std::string> flips_of(const Dialect& dialect) {
  std::vector<std::string> words;
  for (const auto& [option, on] : defaults_of(dialect).options)
    words.push_back(option + (on ? "=false" : "=true"));
  return words;
}

class DeepSearch {
 public:
  DeepSearch(Confirmation& runs, const IdentifyOptions& options) : runs_(runs), options_(options) {}

  std::vector<Rule> run() {
    for (const Dialect& dialect : all_dialects()) {
      if (is_a_start(dialect)) attempts_.push_back({&dialect});
    }
    each([&](Attempt& attempt) { start(attempt); });
    const std::vector<Attempt> plainest = those_named({"torch.sgd", "torch.adamw"});
    keep_the_best(kRefined);
    each([&](Attempt& attempt) { refine(attempt); });
    keep_the_best(matches().empty() ? kVaried : kRefined);
    // Without its clipping, SGD can fit worse than many rules that it is nothing like.
    for (const Attempt& attempt : plainest) {
      if (std::ranges::count(attempts_, attempt.dialect, &Attempt::dialect) == 0)
        attempts_.push_back(attempt);
    }
    for (std::size_t changes = 0; changes < kMostChanges && matches().empty(); ++changes) {
      if (!change_one_word(changes == 0 ? attempts_.size() : 2)) break;
    }
    if (!matches().empty()) add_plainer_matches();
    return matches();
  }

 private:
  /// The other libraries' rules on the axes are much like these, and the plain search has them.
  [[nodiscard]] bool is_a_start(const Dialect& dialect) const {
    constexpr std::array<std::string_view, 3> usual{"torch", "optax", "keras"};
    if (!is_worth_trying(defaults_of(dialect), runs_, options_)) return false;
    return dialect.typed != nullptr || dialect.axes.factored ||
           std::ranges::count(usual, dialect.source()) > 0 || is_its_own(dialect);
  }

  [[nodiscard]] bool is_its_own(const Dialect& dialect) const {
    return std::ranges::count(options_.libraries, dialect.name) > 0 ||
           (options_.hint && options_.hint->dialect == dialect.name);
  }

  [[nodiscard]] std::vector<Attempt> those_named(const std::set<std::string_view>& names) const {
    std::vector<Attempt> found;
    std::ranges::copy_if(attempts_, std::back_inserter(found), [&](const Attempt& one) {
      return names.contains(one.dialect->name) && std::isfinite(one.cost);
    });
    return found;
  }

  void each(const std::function<void(Attempt&)>& work) {
    search_in_parallel(attempts_.size(), options_, [&](std::size_t i) { work(attempts_[i]); });
  }

  /// Its cost is infinite if there is no such rule, or the runs are no traces of it.
  [[nodiscard]] Attempt with_word(const Attempt& from, const std::string& word,
                                  bool frees_all) const {
    Attempt next{from.dialect, from.words};
    if (!word.empty()) next.words.push_back(word);
    try {
      const Rule rule = with_the_hints_profile(
          parse_rule(std::string(from.dialect->name) + " " + join(next.words, " ")), options_);
      const Candidate& candidate = next.candidate.emplace(rule, runs_);
      if (!candidate.fit) return next;
      next.estimate = from.candidate
                          ? with_settings_of(from.estimate, candidate.defaults, candidate.open)
                          : candidate.defaults;
      const double cost =
          candidate.fit->sketch(next.estimate, frees_all ? candidate.open : candidate.lr_if_open());
      if (!std::isnan(cost)) next.cost = cost;
    } catch (const InputError&) {
      next.candidate.reset();
    }
    return next;
  }

  // An option such as maximize leaves nothing to fit until it is right.
  void start(Attempt& attempt) const {
    const Attempt bare = attempt;
    attempt = with_word(bare, "", false);
    for (const std::string& flip : flips_of(*bare.dialect)) {
      if (Attempt other = with_word(bare, flip, false); other.cost < attempt.cost / 2)
        attempt = std::move(other);
    }
    if (std::isfinite(attempt.cost)) attempt = with_word(attempt, "", true);
  }

  static void refine(Attempt& attempt) {
    Candidate& candidate = attempt.candidate.value();
    attempt.cost = candidate.fit.value().refine(attempt.estimate, candidate.open);
    if (attempt.cost > 16) return;
    candidate.try_plain_settings(std::nullopt);
    if (!candidate.match) candidate.free_settings(attempt.estimate);
  }

  void keep_the_best(std::size_t count) {
    std::erase_if(attempts_, [](const Attempt& one) { return !std::isfinite(one.cost); });
    std::ranges::stable_sort(attempts_, {}, [&](const Attempt& one) {
      return std::pair(!is_its_own(*one.dialect), one.cost);
    });
    attempts_.resize(std::min(attempts_.size(), count));
  }

  /// Gives each of the best the option or the surrounding that helps it most. False if none helps.
  bool change_one_word(std::size_t count) {
    keep_the_best(count);
    std::vector<std::pair<const Attempt*, std::string>> changes;
    for (const Attempt& attempt : attempts_) {
      std::vector<std::string> words = flips_of(*attempt.dialect);
      words.insert(words.end(),
                   {"clip_global_norm=1", "clip_norm=1", "clip_value=1", "decay_min_rank=2"});
      for (const std::string& word : words) {
        if (std::ranges::count(attempt.words, word) == 0) changes.emplace_back(&attempt, word);
      }
    }
    std::vector<Attempt> changed(changes.size());
    search_in_parallel(changes.size(), options_, [&](std::size_t i) {
      Attempt& next = changed[i] = with_word(*changes[i].first, changes[i].second, true);
      if (std::isfinite(next.cost))
        next.cost = next.candidate.value().fit.value().cost(next.estimate);
      if (!(next.cost < changes[i].first->cost / 2 || next.cost < 1)) next.cost = HUGE_VAL;
    });
    attempts_ = std::move(changed);
    keep_the_best(kVaried);
    each([&](Attempt& attempt) { refine(attempt); });
    return !attempts_.empty();
  }

  /// A wide envelope fits soonest. So what it found is tried in the common rules too.
  void add_plainer_matches() {
    const Attempt found = *std::ranges::find_if(
        attempts_, [](const Attempt& one) { return one.candidate.value().match.has_value(); });
    Attempt around{nullptr, found.words, found.candidate, found.candidate.value().match.value()};
    std::erase_if(around.words, [](const std::string& word) {
      return !is_a_surrounding(word.substr(0, word.find('=')));
    });
    std::erase_if(attempts_, [](const Attempt& one) { return !one.candidate.value().match; });
    std::vector<Attempt> earlier = std::exchange(attempts_, {});
    for (const Dialect& dialect : all_dialects()) {
      if (dialect.typed == nullptr && is_a_start(dialect) && !dialect.axes.factored &&
          std::ranges::count(earlier, &dialect, &Attempt::dialect) == 0)
        attempts_.emplace_back(around).dialect = &dialect;
    }
    each([&](Attempt& attempt) { attempt = with_word(attempt, "", true); });
    keep_the_best(kRefined);
    each([&](Attempt& attempt) {
      Candidate& candidate = attempt.candidate.value();
      candidate.try_plain_settings(around.estimate);
      if (!candidate.match && attempt.cost <= kHopelessCost) refine(attempt);
    });
    std::ranges::move(earlier, std::back_inserter(attempts_));
  }

  [[nodiscard]] std::vector<Rule> matches() const {
    std::vector<Rule> found;
    for (const Attempt& attempt : attempts_) {
      if (const std::optional<Rule>& match = attempt.candidate.value().match)
        found.push_back(*match);
    }
    return found;
  }

  Confirmation& runs_;
  const IdentifyOptions& options_;
  std::vector<Attempt> attempts_;
};

}  // namespace

std::vector<Rule> search_deeply(Confirmation& runs, const IdentifyOptions& options) {
  return DeepSearch(runs, options).run();
}

}  // namespace truestep::oracle
