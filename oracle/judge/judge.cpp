#include "truestep/oracle/judge/judge.h"

#include <atomic>
#include <mutex>

#include "truestep/oracle/judge/chunk_run.h"
#include "truestep/oracle/trace/formats.h"
#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

/// Calls visit(run, i) for each i below `count`, with a ChunkRun for each thread.
template <class Visit>
void visit_with_runs(std::size_t count, int threads, const Visit& visit) {
  visit_in_parallel(count, threads, [&] {
    return [&visit, run = ChunkRun()](std::size_t i) mutable { return visit(run, i); };
  });
}

Bounds sum_of(std::span<const Bounds> terms) {
  Bounds sum;
  for (const Bounds& term : terms) sum = {sum.lo + term.lo, sum.hi + term.hi};
  return widened(sum, 0, 0, static_cast<double>(terms.size()));
}

void require_same_steps(const Trace& trace) {
  const TraceTensor& first = trace.tensors.front();
  for (const TraceTensor& tensor : trace.tensors) {
    if (*tensor.step_numbers == *first.step_numbers) continue;
    throw InputError("a global norm needs the same steps in every tensor, but " +
                     quote(first.name) + " and " + quote(tensor.name) +
                     " differ; is it norm_scope=tensor?");
  }
}

Bounds signed_range(double sign, double lo, double hi) {
  return sign < 0 ? Bounds{-hi, -lo} : Bounds{lo, hi};
}

}  // namespace

Judge::Judge(const Trace& trace, const Rule& rule, const JudgeOptions& options)
    : trace_(&trace),
      threads_(options.threads),
      progress_(options.progress),
      judge_block_(rule.axes.factored ? judge_factored : block_judge(options.target)) {
  if (!(options.budget_share > 0 && options.budget_share <= 1)) {
    throw InputError("budget_share must be above 0 and at most 1: the envelope cannot be widened");
  }
  std::size_t all_elements = 0;
  for (const TraceTensor& tensor : trace.tensors) all_elements += tensor.size;
  const auto shared_rule = std::make_shared<const Rule>(rule);
  for (const TraceTensor& tensor : trace.tensors) {
    const std::size_t terms = rule.norm_scope == NormScope::global ? all_elements : tensor.size;
    Arithmetic arithmetic = arithmetic_for(tensor, rule, options.dtype, terms);
    const Format param = arithmetic.param;
    if (options.unrounded)
      arithmetic = declared_arithmetic({.dialect = rule.dialect}, Format::float64, terms);
    arithmetic.budget_share = options.budget_share;
    models_.emplace_back(tensor, shared_rule, arithmetic, param);
  }
  if (rule.axes.accumulator == Accumulator::norm) reduce_norms(rule.norm_scope);
}

void Judge::report(std::size_t chunk, std::size_t chunks, std::size_t row, std::size_t rows) const {
  if (!progress_ || row % 64 != 0) return;
  progress_("judging",
            static_cast<double>(chunk * rows + row) / static_cast<double>(chunks * rows));
}

void Judge::reduce_norms(NormScope scope) {
  if (scope == NormScope::global) require_same_steps(*trace_);
  const Chunks chunks = all_chunks(*trace_);
  std::vector<std::vector<Bounds>> parts(chunks.size());  // by chunk, then by row
  visit_with_runs(chunks.size(), threads_, [&](ChunkRun& run, std::size_t i) {
    const TensorModel& model = models_[chunks[i].tensor];
    for (std::size_t row = 0; row < model.tensor().rows(); ++row) {
      report(i, chunks.size(), row, model.tensor().rows());
      run.load_inputs(model.tensor(), chunks[i], row);
      parts[i].push_back(norm_of_block(model.step(row), run.block()));
    }
    return true;
  });

  for (std::size_t first = 0, last = 0; first < chunks.size(); first = last) {
    while (last < chunks.size() &&
           (scope == NormScope::global || chunks[last].tensor == chunks[first].tensor)) {
      ++last;
    }
    auto norms = std::make_shared<std::vector<Bounds>>();
    for (std::size_t row = 0; row < parts[first].size(); ++row) {
      std::vector<Bounds> terms;
      for (std::size_t i = first; i < last; ++i) terms.push_back(parts[i][row]);
      norms->push_back(sum_of(terms));
    }
    for (std::size_t i = first; i < last; ++i) models_[chunks[i].tensor].norms = norms;
  }
}

Chunks Judge::units(const Chunks& chunks) const {
  if (!models_.front().axes().factored) return chunks;
  Chunks whole;
  std::vector<bool> taken(models_.size());
  for (const Chunk& chunk : chunks) {
    if (taken[chunk.tensor]) continue;
    taken[chunk.tensor] = true;
    whole.push_back({chunk.tensor, 0, trace_->tensors[chunk.tensor].size});
  }
  return whole;
}

Judge Judge::with_lr_times(double scale) const {
  Judge scaled = *this;
  for (TensorModel& model : scaled.models_) model.lr_scale *= scale;
  return scaled;
}

Judge Judge::with_gradient_term_times(double scale) const {
  Judge scaled = with_lr_times(scale);
  for (TensorModel& model : scaled.models_) {
    const Axes& axes = model.axes();
    const bool is_linear =
        axes.accumulator == Accumulator::none && axes.numerator != Numerator::sign;
    const DecayScale follows_lr = axes.factored ? DecayScale::step : DecayScale::lr;
    if (axes.decouples_decay() ? axes.decay_scale == follows_lr : is_linear)
      model.decay_scale /= scale;
  }
  return scaled;
}

Tally Judge::tally(const Chunks& given) const {
  const Chunks chunks = units(given);
  Tally tally{.by_tensor = std::vector<Counts>(models_.size())};
  std::mutex mutex;
  visit_with_runs(chunks.size(), threads_, [&](ChunkRun& run, std::size_t i) {
    const Chunk& chunk = chunks[i];
    const TensorModel& model = models_[chunk.tensor];
    Counts sum;
    Errors errors;
    BiasOverSteps bias;
    std::optional<Position> first;
    for (std::size_t row = 0; row < model.tensor().rows(); ++row) {
      report(i, chunks.size(), row, model.tensor().rows());
      if (!run.load(model, chunk, row)) continue;
      const Counts counts = judge_block_(model.step(row), run.block());
      sum.add(counts, chunk.begin);
      if (counts.outside > 0) errors.add(model, row, run.block(), counts);
      bias.add(model.tensor().step(row), counts.bias);
      if (first || counts.outside == 0) continue;
      first = {model.tensor().step(row), chunk.tensor, chunk.begin + counts.lowest_outside, row};
    }
    sum.bias = bias.total();
    const std::scoped_lock lock(mutex);
    tally.all.add(sum, 0);
    tally.errors.add(errors);
    tally.by_tensor[chunk.tensor].add(sum, 0);
    if (first && (!tally.first_outside || *first < *tally.first_outside))
      tally.first_outside = first;
    return true;
  });
  return tally;
}

bool Judge::rejects(const Chunks& given, Evidence evidence) const {
  const Chunks chunks = units(given);
  std::atomic<bool> rejected = false;
  visit_with_runs(chunks.size(), threads_, [&](ChunkRun& run, std::size_t i) {
    const TensorModel& model = models_[chunks[i].tensor];
    for (std::size_t row = model.tensor().first_row(); row < model.tensor().rows() && !rejected;
         ++row) {
      report(i, chunks.size(), row, model.tensor().rows());
      if (!run.load(model, chunks[i], row)) continue;
      const Counts counts = judge_block_(model.step(row), run.block());
      if ((evidence == Evidence::param ? counts.param_outside : counts.outside) > 0)
        rejected = true;
    }
    return !rejected;
  });
  return rejected || (models_.front().arithmetic().rounding == Rounding::stochastic &&
                      tally(chunks).all.bias.noise() != Noise::fair);
}

void Judge::observe(const Chunks& chunks, const Observer& observer, std::size_t rows) const {
  ChunkRun run;
  for (const Chunk& chunk : units(chunks)) {
    const TensorModel& model = models_[chunk.tensor];
    for (std::size_t row = model.tensor().first_row(); row < std::min(rows, model.tensor().rows());
         ++row) {
      if (!run.load(model, chunk, row)) continue;
      judge_block_(model.step(row), run.block());
      observer(chunk, row, run.block());
    }
  }
}

Witness Judge::explain(const Position& position) const {
  const TensorModel& model = models_[position.tensor];
  const TraceTensor& tensor = model.tensor();
  Witness witness{.tensor = tensor.name,
                  .step = position.step,
                  .element = position.element,
                  .index = tensor.index_of(position.element)};
  ChunkRun run;
  const Block& block = run.block();
  const Chunk chunk = units({{position.tensor, position.element, 1}}).front();
  const std::size_t i = position.element - chunk.begin;
  const StepModel last_step = model.step(position.row);
  const auto at = [&](Slot slot) { return state_index(last_step, slot, i); };
  const auto range_of = [&](Slot slot) {
    return signed_range(model.stored_sign(slot), block.state[slot].lo[at(slot)],
                        block.state[slot].hi[at(slot)]);
  };
  for (std::size_t row = 0; row <= position.row; ++row) {
    if (!run.load(model, chunk, row)) continue;
    witness.inputs = {{"param", {block.x[i], block.x[i]}, model.arithmetic().param},
                      {"grad", {block.grad[i], block.grad[i]}, model.arithmetic().grad}};
    for (const Slot slot : kSlots) {
      if (block.state[slot].lo == nullptr) continue;
      const double* const shown = block.before[slot];
      witness.inputs.push_back({to_string(slot),
                                shown != nullptr ? signed_range(model.stored_sign(slot),
                                                                shown[at(slot)], shown[at(slot)])
                                                 : range_of(slot),
                                model.arithmetic().state[slot]});
    }
    judge_block_(model.step(row), block);
  }

  // Wrong state is the earlier fault: it makes the parameter wrong too.
  for (const Slot slot : kSlots) {
    if (block.after[slot] == nullptr) continue;
    const Bounds allowed = range_of(slot);
    witness.seen = model.stored_sign(slot) * block.after[slot][at(slot)];
    if (!(allowed.lo <= allowed.hi) || (allowed.lo <= witness.seen && witness.seen <= allowed.hi))
      continue;
    witness.allowed = {to_string(slot), allowed, model.arithmetic().state[slot]};
    return witness;
  }
  witness.seen = block.new_x[i];
  witness.allowed = {
      "param", {block.allowed_x.lo[i], block.allowed_x.hi[i]}, model.arithmetic().param};
  return witness;
}

}  // namespace truestep::oracle
