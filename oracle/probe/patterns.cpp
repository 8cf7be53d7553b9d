#include "truestep/oracle/probe/patterns.h"

#include <algorithm>
#include <numeric>

#include "truestep/program/program.h"

namespace truestep::oracle {
namespace {

/// The last comes first, so that each pattern reaches into the tail of both axes.
std::vector<std::size_t> shuffled(std::size_t count, Draws& draws) {
  std::vector<std::size_t> order(count);
  std::iota(order.rbegin(), order.rend(), 0);
  for (std::size_t k = 1; k < count; ++k) {
    const double other = draws.between(static_cast<double>(k), static_cast<double>(count));
    std::swap(order[k], order[static_cast<std::size_t>(other)]);
  }
  return order;
}

struct Places {
  std::vector<bool> is_kept;
  std::vector<std::pair<std::size_t, std::size_t>> pairs{};
};

void mark(const formula::MatrixView& view, Pattern pattern, Draws& draws, Places& places) {
  const std::vector<std::size_t> rows = shuffled(view.rows(), draws);
  const std::vector<std::size_t> cols = shuffled(view.cols(), draws);
  for (std::size_t i = 0, j = 0, k = 0; i < rows.size() && j < cols.size(); ++i, ++j, ++k) {
    const std::size_t first = view.at(rows[i], cols[j]);
    places.is_kept[first] = true;
    // In turn, a second entry in its column and one in its row: either Gram matrix then has sums.
    std::size_t& moved = k % 2 == 0 ? i : j;
    if (pattern != Pattern::pairs || moved + 1 == (k % 2 == 0 ? rows : cols).size()) continue;
    ++moved;
    places.is_kept[places.pairs.emplace_back(first, view.at(rows[i], cols[j])).second] = true;
  }
}

bool iterates_on_the_weights(const formula::Formula& typed) {
  return std::ranges::any_of(typed.reductions, [&](const formula::Reduction& one) {
    return one.is_an_iteration && typed.graph.reads(one.node, formula::Operator::parameter);
  });
}

}  // namespace

bool iterates_on(const Rule& rule, const io::Shape& shape) {
  return rule.orthogonalises() &&
         !program::program_at(rule, rule.settings, 1, {rule.formula->grid_for(shape)})
              ->iterations.empty();
}

void thin_out(Script& script, std::size_t j, Pattern pattern, Draws& draws) {
  if (pattern == Pattern::dense) return;
  const formula::Formula& typed = *script.rule.formula;
  const formula::Grid grid = typed.grid_for(script.start[j].shape);
  Places places{std::vector<bool>(grid.size)};
  for (const formula::MatrixView& view : grid.matrices()) mark(view, pattern, draws, places);
  const auto clear_the_rest = [&](Tensor& tensor) {
    for (std::size_t i = 0; i < grid.size; ++i)
      tensor.values[i] = places.is_kept[i] ? tensor.values[i] : 0;
  };
  for (Script::Step& step : script.steps) {
    clear_the_rest(step.grads[j]);
    // So the Gram matrix has a large negative entry off its diagonal.
    std::vector<double>& grad = step.grads[j].values;
    for (const auto& [first, second] : places.pairs) grad[second] = -grad[first] / 2;
  }
  if (iterates_on_the_weights(typed)) clear_the_rest(script.start[j]);
}

}  // namespace truestep::oracle
