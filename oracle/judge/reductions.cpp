#include "truestep/oracle/judge/reductions.h"

#include <algorithm>
#include "truestep/oracle/envelope/iteration.h"

namespace truestep::oracle {
namespace {

bool reduces_hidden_state(const TensorModel& model) {
  return std::ranges::any_of(kSlots, [&](Slot slot) {
    return model.keeps(slot) && model.formula().is_reduced[slot] &&
           !is_given_at_every_step(model, slot);
  });
}

void finish_iteration(std::size_t k, Summand& tensor, const TermSums& terms) {
  for (const StepIteration& iteration : tensor.model.iterations) {
    if (iteration.written->reduction == k)
      tensor.sums->reductions[k] = enclose_iteration(tensor.model, iteration, terms.reductions[k]);
  }
}

void finish_reduction(std::size_t k, std::span<Summand> tensors, std::vector<TermSums>& terms) {
  const formula::Formula& formula = tensors[0].model.formula;
  const formula::Reduction& reduction = formula.reductions[k];
  if (reduction.is_an_iteration) {
    for (std::size_t j = 0; j < tensors.size(); ++j) finish_iteration(k, tensors[j], terms[j]);
    return;
  }
  const bool is_global = formula.graph[reduction.node].span == formula::Span::global;
  TermSum all;
  std::size_t all_terms = 0;
  for (std::size_t j = 0; is_global && j < tensors.size(); ++j) {
    all.add(terms[j].reductions[k][0]);
    const formula::Grid& grid = tensors[j].model.grid;
    all_terms += grid.count(reduction.of_terms);
    // Whether an empty tensor adds a term of its own is not said.
    if (grid.size == 0 && grid.count(reduction.of_terms) > 0) all.add(Bounds{kNaN, kNaN});
  }
  for (std::size_t j = 0; j < tensors.size(); ++j) {
    const StepModel& model = tensors[j].model;
    std::vector<TermSum>& sums = terms[j].reductions[k];
    if (is_global) sums[0] = all;
    const std::size_t count =
        is_global ? all_terms : model.grid.count(reduction.of_terms & ~reduction.of_result);
    Reduced& result = tensors[j].sums->reductions[k];
    result.total = widened(sums[0].exact, 0, 0, static_cast<double>(count + tensors.size()));
    for (const TermSum& sum : sums)
      result.values.push_back(
          reduction_bounds(sum, count, reduction.is_mean, model.budgets.arithmetic));
  }
}

}  // namespace

void reduce_step(std::span<Summand> tensors, const Target& target) {
  const std::vector<formula::Reduction>& reductions = tensors[0].model.formula.reductions;
  std::vector<TermSums> terms(tensors.size());
  std::size_t stages = 0;
  for (std::size_t j = 0; j < tensors.size(); ++j) {
    StepModel& model = tensors[j].model;
    model.sums = &(*tensors[j].sums = {std::vector<Reduced>(reductions.size())});
    stages = std::max(stages, model.program->stages.size());
    for (const formula::Reduction& reduction : reductions)
      terms[j].reductions.emplace_back(model.grid.count(reduction.of_result));
  }
  for (std::size_t stage = 0; stage < stages; ++stage) {
    for (std::size_t j = 0; j < tensors.size(); ++j) {
      const StepModel& model = tensors[j].model;
      if (stage >= model.program->stages.size() || model.program->stages[stage].terms.empty())
        continue;
      tensors[j].for_each_block(
          [&](const Block& block) { target.add(model, block, stage, terms[j]); });
    }
    for (std::size_t k = 0; k < reductions.size(); ++k) {
      if (reductions[k].stage == stage) finish_reduction(k, tensors, terms);
    }
  }
  for (Summand& tensor : tensors)
    tensor.sums->may_spread_nan = std::ranges::any_of(terms, &TermSums::may_spread_nan);
}

Reductions::Reductions(std::vector<TensorModel> models, const Target& target)
    : models_(std::move(models)), target_(target), sums_(models_.front().tensor().rows()) {
  for (const TensorModel& model : models_) {
    const Chunks& own = chunks_.emplace_back(chunks_of(0, model.tensor().size));
    held_.emplace_back(reduces_hidden_state(model) ? own.size() : 0);
  }
}

const StepSums& Reductions::at(std::size_t member, std::size_t row) {
  const std::scoped_lock lock(mutex_);
  for (; next_row_ <= row; ++next_row_) reduce(next_row_);
  return sums_[row][member];
}

void Reductions::reduce(std::size_t row) {
  sums_[row].resize(models_.size());
  std::vector<Summand> tensors;
  ChunkRun passing;
  for (std::size_t j = 0; j < models_.size(); ++j) {
    for (std::size_t c = 0; c < held_[j].size(); ++c)
      static_cast<void>(held_[j][c].load(models_[j], chunks_[j][c], row));
    const auto for_each_block = [&, j](const std::function<void(const Block&)>& visit) {
      for (std::size_t c = 0; c < chunks_[j].size(); ++c) {
        if (held_[j].empty()) passing.load_alone(models_[j], chunks_[j][c], row);
        visit((held_[j].empty() ? passing : held_[j][c]).block());
      }
    };
    tensors.push_back({models_[j].step(row), &sums_[row][j], for_each_block});
  }
  reduce_step(tensors, target_);
  if (row + 1 == sums_.size()) return held_.clear();
  for (std::size_t j = 0; j < models_.size(); ++j) {
    if (models_[j].tensor().quirks.skipped_rows.contains(row)) continue;
    for (ChunkRun& run : held_[j]) run.judge(models_[j], tensors[j].model, target_);
  }
}

}  // namespace truestep::oracle
