// A Newton-Schulz iteration is run on other matrices, with other products or in another format.

#include <fmt/format.h>

#include "truestep/oracle/diagnosis/catalogue.h"
#include "truestep/oracle/diagnosis/undeclared.h"

namespace truestep::oracle::hypotheses {
namespace {

Hypothesis iterating(std::string id, std::string text, IterationSlip slip) {
  const auto apply = [slip](Rule& /*rule*/, Trace& trace) {
    for (TraceTensor& tensor : trace.tensors) tensor.quirks.iteration = slip;
  };
  std::set<std::string> parts{id};
  return {std::move(id), std::move(text), apply, "", std::move(parts)};
}

}  // namespace

Hypothesis squaring_entries() {
  return iterating("formula/entrywise-square",
                   "the iteration squares each entry of X X^T, in place of the matrix",
                   {IterationSlip::Kind::squares_entries});
}

List wrong_iteration(const Symptoms& symptoms) {
  using enum IterationSlip::Kind;
  const Rule& rule = symptoms.failing().rule;
  if (!rule.orthogonalises()) return {};
  List list{
      squaring_entries(),
      iterating("layout/not-transposed-back",
                "a tall matrix is transposed for the iteration, and its result is reshaped in "
                "place of being transposed back",
                {reshaped}),
      iterating("layout/flattening",
                "a tensor is flattened to a matrix whose columns are its last axis",
                {last_axis_apart}),
      iterating("layout/flattening",
                "each matrix of a tensor's last two axes is orthogonalised by itself",
                {last_two_axes})};
  for (const std::size_t count : {2, 4, 8}) {
    for (const auto& [kind, side] : {std::pair{row_shards, "rows"}, {column_shards, "columns"}}) {
      list.push_back(iterating(
          "layout/shards",
          fmt::format("a matrix is cut into {} shards of {}, each orthogonalised by itself", count,
                      side),
          {kind, count}));
    }
  }
  for (std::size_t width = 2; width <= 128; width *= 2) {
    list.push_back(iterating(
        "index/gram-tail",
        fmt::format("the sums in X X^T leave out the terms after whole groups of {}", width),
        {gram_without_its_tail, width}));
  }
  for (const LooserIteration& other : iterations_from(IterationRounding::fused, true)) {
    const std::optional<Format> own = rule.profile.iteration;
    if (!own || other.format == own || other.is_too_wide()) continue;
    list.push_back(with_profile("arithmetic/iteration-format",
                                "the iteration is in " + to_string(other.format.value()),
                                other.words(), [=](Profile& p) { other.declare_in(p); }));
  }
  return list;
}

}  // namespace truestep::oracle::hypotheses
