#include "truestep/properties/experiments/search.h"

#include <algorithm>
#include <random>

#include "truestep/properties/certificates/stepping.h"
#include "truestep/properties/experiments/support.h"
#include "truestep/rules/text.h"

namespace truestep::properties {
namespace {

/// A rule's moves in doubles, late enough in a run that bias correction is over.
class SteadyMoves {
 public:
  explicit SteadyMoves(const Rule& rule)
      : rule_(per_unit_step({rule}).rule),
        step_(rule_, rule_.settings, std::int64_t{1} << 52),
        state_(initial_state<double>(rule_)) {
    // A sum never settles. In the end it dwarfs each new term.
    if (!rule_.axes.averages_square()) state_[Slot::v] = 0x1p200;
  }

  double operator()(double g) { return step_(0.0, g, state_); }

  /// Steps until the start has faded below a double's precision, or as many as can be afforded.
  [[nodiscard]] std::int64_t memory() const {
    double slowest = 0;
    for (const Setting setting : {Setting::beta1, Setting::beta2, Setting::momentum}) {
      slowest = std::max(slowest, effective<double>(rule_, setting));
    }
    return static_cast<std::int64_t>(std::min(53 * std::log(2) / std::abs(1 - slowest), 0x1p22));
  }

 private:
  Rule rule_;
  CoordinateStep<reference::ExactAlgebra<double>, reference::ExactOps<double>, double> step_;
  PerSlot<double> state_;
};

bool every_batch_drifts_up(const Rule& rule, const Spikes& spikes, std::mt19937_64& random) {
  constexpr int spikes_per_batch = 200;
  for (int batch = 0; batch < kDriftBatches; ++batch) {
    SteadyMoves move(rule);
    const auto length = static_cast<std::int64_t>(spikes_per_batch / spikes.probability());
    double total = 0;
    // A maximum settles only once it has met many spikes. Before the first, every rule moves up.
    for (std::int64_t t = -std::max(move.memory(), length); t < length; ++t) {
      const double step = move(happens(spikes.probability(), random) ? spikes.c : -1);
      if (t >= 0) total += step;
    }
    if (!(total > 0)) return false;
  }
  return true;
}

}  // namespace

Rule bare(Rule rule) {
  require_axes(rule, "the search");
  if (rule.axes.factored) throw Unsupported("the search covers element-wise rules only");
  for (const Setting setting : {Setting::weight_decay, Setting::lr_decay, Setting::post_decay}) {
    rule.settings[setting] = Number::binary(0);
  }
  if (const auto option = rule.options.find("maximize"); option != rule.options.end()) {
    option->second = false;
  }
  rule.axes.direction = Direction::minimize;
  rule.beta1_schedule = Schedule::constant;
  rule.horizon = 0;
  return per_unit_step({rule}).rule;
}

std::vector<Row> period_of(std::int64_t c) {
  std::vector<Row> gradients(c, Row{-1});
  gradients.at(0) = {static_cast<double>(c)};
  return gradients;
}

double steady_drift(const Rule& rule, std::int64_t c) {
  SteadyMoves move(rule);
  double total = 0;
  for (std::int64_t periods = move.memory() / c + 2; periods > 0; --periods) {
    total = move(static_cast<double>(c));
    for (std::int64_t j = 1; j < c; ++j) total += move(-1);
  }
  return total;
}

std::optional<std::int64_t> find_period(const Rule& rule) {
  std::int64_t high = 2;
  while (!(steady_drift(rule, high) > 0)) {
    if ((high *= 2) > kLargestPeriod) return std::nullopt;
  }
  for (std::int64_t low = high / 2; high - low > 1;) {
    const std::int64_t middle = (low + high) / 2;
    (steady_drift(rule, middle) > 0 ? high : low) = middle;
  }
  return high;
}

SpikeSearch find_spikes(const Rule& rule, std::uint64_t seed) {
  SpikeSearch search{.certified = drift_floor(rule, {4}).has_value()};
  std::mt19937_64 random(seed);
  for (int exponent = 2; exponent <= (search.certified ? 52 : 14) && !search.found; ++exponent) {
    const Spikes spikes{search.largest_tried = std::ldexp(1, exponent)};
    if (search.certified ? drift_floor(rule, spikes).value().lo > 0
                         : every_batch_drifts_up(rule, spikes, random)) {
      search.found = spikes;
    }
  }
  return search;
}

std::string short_name(const Rule& rule) {
  std::vector<std::string> words;
  for (const std::string& word : split(to_string(rule), ' ')) {
    const std::string key = word.substr(0, word.find('='));
    if (words.empty() || key.starts_with("axis.") || rule.options.contains(key)) {
      words.push_back(word);
    }
  }
  return join(words, " ");
}

std::string search_title(const Rule& rule, bool found, bool certified) {
  if (!found) return short_name(rule) + ": no counterexample was found";
  return short_name(rule) + (certified ? " does not converge" : " drifts away from the optimum");
}

bool forgets_a_spike(const Rule& rule) {
  return rule.axes.averages_square() && rule.axes.numerator != Numerator::sign;
}

}  // namespace truestep::properties
