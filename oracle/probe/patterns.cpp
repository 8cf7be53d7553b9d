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

void mark(const formula::MatrixView& view, Pattern pattern, Draws& draws, std::vector<bool>& kept) {
  const std::vector<std::size_t> rows = shuffled(view.rows(), draws);
  const std::vector<std::size_t> cols = shuffled(view.cols(), draws);
  for (std::size_t i = 0, j = 0, k = 0; i < rows.size() && j < cols.size(); ++k) {
    kept[view.at(rows[i], cols[j])] = true;
    // In turn, a second entry in its column and one in its row: either Gram matrix then has sums.
    if (pattern == Pattern::pairs && k % 2 == 0 && i + 1 < rows.size())
      kept[view.at(rows[++i], cols[j])] = true;
    if (pattern == Pattern::pairs && k % 2 == 1 && j + 1 < cols.size())
      kept[view.at(rows[i], cols[++j])] = true;
    ++i;
    ++j;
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
  std::vector<bool> kept(grid.size);
  for (const formula::MatrixView& view : grid.matrices()) mark(view, pattern, draws, kept);
  const auto clear_the_rest = [&](Tensor& tensor) {
    for (std::size_t i = 0; i < grid.size; ++i) tensor.values[i] = kept[i] ? tensor.values[i] : 0;
  };
  for (Script::Step& step : script.steps) clear_the_rest(step.grads[j]);
  if (iterates_on_the_weights(typed)) clear_the_rest(script.start[j]);
}

}  // namespace truestep::oracle
