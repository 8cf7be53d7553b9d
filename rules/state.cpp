#include "truestep/rules/state.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace truestep {
namespace {

Line line_of(const std::vector<std::size_t>& shape, std::size_t axis) {
  const auto later = shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1;
  return {std::accumulate(later, shape.end(), std::size_t{1}, std::multiplies()), shape[axis]};
}

std::vector<std::size_t> without(std::vector<std::size_t> shape, std::size_t axis) {
  shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis));
  return shape;
}

}  // namespace

std::optional<FactoredAxes> factors_of(const Rule& rule, const std::vector<std::size_t>& shape) {
  const Axes& axes = rule.axes;
  if (!axes.factored || axes.factoring == Factoring::none || shape.size() < 2) return std::nullopt;
  std::vector<std::size_t> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  if (axes.factoring == Factoring::largest) {
    std::ranges::stable_sort(order, {}, [&](std::size_t axis) { return shape[axis]; });
    if (static_cast<double>(shape[order.end()[-2]]) < rule[Setting::min_factored]) {
      return std::nullopt;
    }
  }
  const std::size_t row = order.end()[-1];
  const std::size_t col = order.end()[-2];
  return FactoredAxes{row, col, line_of(shape, row), line_of(shape, col),
                      line_of(without(shape, row), col > row ? col - 1 : col)};
}

std::optional<std::vector<std::size_t>> state_shape(const Rule& rule, const Axes& axes, Slot slot,
                                                    std::vector<std::size_t> shape) {
  if (!keeps(axes, slot)) return std::nullopt;
  if (is_scalar(axes, slot)) return std::vector<std::size_t>();
  const std::optional<FactoredAxes> factors = factors_of(rule, shape);
  if (slot != Slot::row && slot != Slot::col) {
    return factors && slot == Slot::v ? std::nullopt : std::optional(shape);
  }
  if (!factors) return std::nullopt;
  return without(std::move(shape), slot == Slot::row ? factors->row_axis : factors->col_axis);
}

bool affects_the_step(const Rule& rule, Slot slot) {
  const Axes axes = active_axes(rule);
  const bool divides_by_one =
      axes.power == Power::gamma && rule[Setting::gamma] == 0 && !axes.factored;
  const bool is_in_the_divisor = slot == Slot::v || slot == Slot::vmax || slot == Slot::mean;
  return keeps(axes, slot) && !(divides_by_one && is_in_the_divisor);
}

Number initial_value(const Axes& axes, const Settings& settings, Slot slot) {
  const bool is_moment = slot == Slot::m || slot == Slot::v || slot == Slot::vmax;
  const Number& eps = settings[Setting::eps];
  if (axes.start == Start::eps && eps.value() != 0 && is_moment) return eps;
  return slot == Slot::v ? settings[Setting::initial_accumulator] : Number();
}

Number factored_eps(const Axes& axes, const Settings& settings, Format format) {
  const Number& eps = settings[Setting::eps];
  if (axes.floor == Floor::added || eps.value() != 0) return eps;
  return Number::binary(2 * info(format).unit_roundoff);
}

}  // namespace truestep
