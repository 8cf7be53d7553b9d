#include "truestep/properties/refutation/spike_search.h"

#include <random>

#include "truestep/properties/experiments/support.h"
#include "truestep/properties/refutation/steady.h"

namespace truestep::properties {
namespace {

class Sampler {
 public:
  Sampler(const Circuit& circuit, const Spikes& spikes, std::mt19937_64& random)
      : circuit_(circuit),
        spikes_(spikes),
        random_(random),
        length_(static_cast<std::int64_t>(200 / spikes.probability())),
        // A maximum settles only once it has met many spikes. Before the first, every rule moves
        // up.
        settling_(std::max(patience_for(circuit), length_)) {}

  /// With x and t held still. That is blind to a start that fades slowly.
  bool drifts_up() {
    SteadyMoves move(circuit_, kJustAboveZero);
    double total = 0;
    for (std::int64_t t = -settling_; t < length_; ++t) {
      const double step = move(gradient());
      if (t >= 0) total += step;
    }
    return total > 0;
  }

  /// With both free. That is the rule itself, whatever it does with them.
  bool ends_higher() {
    DoubleRun run(circuit_, kJustAboveZero);
    while (run.t < settling_ + length_) run.step(gradient());
    return run.x > kJustAboveZero;
  }

 private:
  double gradient() { return happens(spikes_.probability(), random_) ? spikes_.c : -1; }

  const Circuit& circuit_;
  Spikes spikes_;
  std::mt19937_64& random_;
  std::int64_t length_, settling_;
};

bool every_batch_goes_up(Sampler sampler, const Progress& progress) {
  for (int batch = 0; batch < kDriftBatches; ++batch) {
    if (progress) progress("sampling", static_cast<double>(batch) / kDriftBatches);
    if (!sampler.drifts_up() || !sampler.ends_higher()) return false;
  }
  return true;
}

}  // namespace

SpikeSearch find_spikes(const Rule& rule, std::uint64_t seed, const Progress& progress) {
  const Circuit circuit = circuit_of(rule);
  SpikeSearch search{.certified = !rule.formula && rule[Setting::lr] > 0 &&
                                  drift_floor(rule, {4}).has_value()};
  std::mt19937_64 random(seed);
  for (int exponent = 2; exponent <= (search.certified ? 52 : 14) && !search.found; ++exponent) {
    const Spikes spikes{search.largest_tried = std::ldexp(1, exponent)};
    if (search.certified ? drift_floor(rule, spikes).value().lo > 0
                         : every_batch_goes_up({circuit, spikes, random}, progress)) {
      search.found = spikes;
    }
  }
  return search;
}

}  // namespace truestep::properties
