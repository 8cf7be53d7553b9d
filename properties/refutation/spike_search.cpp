#include "truestep/properties/refutation/spike_search.h"

#include <random>

#include "truestep/properties/experiments/support.h"
#include "truestep/properties/refutation/steady.h"

namespace truestep::properties {
namespace {

bool every_batch_drifts_up(const Circuit& circuit, const Spikes& spikes, std::mt19937_64& random,
                           const Progress& progress) {
  constexpr int spikes_per_batch = 200;
  const auto length = static_cast<std::int64_t>(spikes_per_batch / spikes.probability());
  for (int batch = 0; batch < kDriftBatches; ++batch) {
    if (progress) progress("sampling", static_cast<double>(batch) / kDriftBatches);
    SteadyMoves move(circuit, kJustAboveZero);
    double total = 0;
    // A maximum settles only once it has met many spikes. Before the first, every rule moves up.
    for (std::int64_t t = -std::max(patience_for(circuit), length); t < length; ++t) {
      const double step = move(happens(spikes.probability(), random) ? spikes.c : -1);
      if (t >= 0) total += step;
    }
    if (!(total > 0)) return false;
  }
  return true;
}

}  // namespace

SpikeSearch find_spikes(const Rule& rule, std::uint64_t seed, const Progress& progress) {
  const Circuit circuit = circuit_of(rule);
  SpikeSearch search{.certified = !rule.formula && drift_floor(rule, {4}).has_value()};
  std::mt19937_64 random(seed);
  for (int exponent = 2; exponent <= (search.certified ? 52 : 14) && !search.found; ++exponent) {
    const Spikes spikes{search.largest_tried = std::ldexp(1, exponent)};
    if (search.certified ? drift_floor(rule, spikes).value().lo > 0
                         : every_batch_drifts_up(circuit, spikes, random, progress)) {
      search.found = spikes;
    }
  }
  return search;
}

}  // namespace truestep::properties
