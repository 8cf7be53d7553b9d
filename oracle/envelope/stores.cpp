#include "truestep/oracle/envelope/stores.h"

namespace truestep::oracle {

void add_to_bias(const Budgets& b, const Block& block, std::size_t i, Bounds exact, Bias& bias) {
  if (!b.arithmetic.stores_at_random() || !is_stored_in_full(block, i)) return;
  const double size = std::max(-exact.lo, exact.hi);
  const double spacing =
      b.param.spacing * std::max(ScalarLanes::binade(size), b.param.smallest_normal);
  if (!(8 * (exact.hi - exact.lo) < spacing) || size < 2 * b.flushed_below) return;
  const double seen = block.new_x[i];
  const double middle = (exact.lo + exact.hi) / 2;
  const bool descends = middle < block.x[i];
  const auto in_units = [&](double length) {
    return static_cast<std::int64_t>(std::ceil(length / spacing * Bias::kUnit));
  };
  constexpr std::int64_t few_random_bits = Bias::kUnit / 256;
  ++bias.stores;
  bias.excess += in_units(descends ? middle - seen : seen - middle);
  bias.allowance += in_units((exact.hi - exact.lo) / 2) + few_random_bits + 1;
  bias.asked += in_units(std::min(std::abs(middle - block.x[i]), spacing));

  const auto count = [&](Bias::WayName name, double gone, double most_on_average) {
    const Bias::Way way{in_units(gone), in_units(most_on_average) + few_random_bits};
    bias.ways[name].add(way);
    if (most_on_average > spacing / 2) bias.ways[Bias::kNearer].add(way);
    if (way.expected <= Bias::kUnit / 16) bias.ways[Bias::kUnlikely].add(way);
  };
  const double below = std::floor(exact.lo / spacing) * spacing;
  const double above = std::ceil(exact.hi / spacing) * spacing;
  count(descends ? Bias::kShort : Bias::kBeyond, seen - below, exact.hi - below);
  count(descends ? Bias::kBeyond : Bias::kShort, above - seen, above - exact.lo);
}

}  // namespace truestep::oracle
