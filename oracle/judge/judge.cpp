#include "truestep/oracle/judge/judge.h"

#include <atomic>
#include <mutex>

#include "truestep/oracle/judge/reductions.h"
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

void require_same_steps(const Trace& trace, const Rule& rule) {
  const TraceTensor& first = trace.tensors.front();
  for (const TraceTensor& tensor : trace.tensors) {
    if (*tensor.step_numbers == *first.step_numbers) continue;
    throw InputError("a global norm needs the same steps in every tensor, but " +
                     quote(first.name) + " and " + quote(tensor.name) +
                     (rule.formula ? " differ" : " differ; is it norm_scope=tensor?"));
  }
}

/// A sum over all tensors has the rounding errors of its narrowest terms, and hands them to each.
Rule with_one_compute_format(Rule rule, const Trace& trace, std::optional<Format> dtype) {
  const auto is_narrower = [&](const TraceTensor& tensor) {
    return arithmetic_for(tensor, rule, dtype).compute != Format::float64;
  };
  if (rule.formula && rule.has_global_norm() && !rule.profile.compute &&
      std::ranges::any_of(trace.tensors, is_narrower))
    rule.profile.compute = Format::float32;
  return rule;
}

Bounds signed_range(double sign, double lo, double hi) {
  return sign < 0 ? Bounds{-hi, -lo} : Bounds{lo, hi};
}

}  // namespace

Judge::Judge(const Trace& trace, const Rule& rule, const JudgeOptions& options)
    : trace_(&trace),
      threads_(options.threads),
      progress_(options.progress),
      target_(&target_named(options.target)) {
  if (!(options.budget_share > 0 && options.budget_share <= 1)) {
    throw InputError("budget_share must be above 0 and at most 1: the envelope cannot be widened");
  }
  std::size_t all_elements = 0;
  for (const TraceTensor& tensor : trace.tensors) all_elements += tensor.size;
  const auto shared_rule =
      std::make_shared<const Rule>(with_one_compute_format(rule, trace, options.dtype));
  for (const TraceTensor& tensor : trace.tensors) {
    const std::size_t terms = rule.has_global_norm() ? all_elements : tensor.size;
    Arithmetic arithmetic = arithmetic_for(tensor, *shared_rule, options.dtype, terms);
    const Format param = arithmetic.param;
    if (options.unrounded)
      arithmetic = declared_arithmetic({.dialect = rule.dialect, .formula = rule.formula},
                                       Format::float64, terms);
    arithmetic.budget_share = options.budget_share;
    models_.emplace_back(tensor, shared_rule, arithmetic, param);
  }
  if (rule.has_global_norm()) require_same_steps(trace, rule);
  start_reductions();
}

void Judge::report(std::size_t chunk, std::size_t chunks, std::size_t row, std::size_t rows) const {
  if (!progress_ || row % 64 != 0) return;
  progress_("judging",
            static_cast<double>(chunk * rows + row) / static_cast<double>(chunks * rows));
}

void Judge::start_reductions() {
  reductions_.clear();
  if (models_.empty() || models_.front().formula().reductions.empty()) return;
  if (models_.front().rule().has_global_norm())
    return reductions_.push_back(std::make_shared<Reductions>(models_, *target_));
  for (const TensorModel& model : models_)
    reductions_.push_back(std::make_shared<Reductions>(std::vector{model}, *target_));
}

StepModel Judge::step_with_sums(std::size_t tensor, std::size_t row) const {
  StepModel step = models_[tensor].step(row);
  if (!reductions_.empty()) {
    step.sums = reductions_.size() == 1 ? &reductions_[0]->at(tensor, row)
                                        : &reductions_[tensor]->at(0, row);
  }
  return step;
}

Counts Judge::judge(const Chunk& chunk, std::size_t row, ChunkRun& run) const {
  return run.judge(models_[chunk.tensor], step_with_sums(chunk.tensor, row), *target_);
}

Judge Judge::with_scales(const std::function<void(TensorModel&)>& change) const {
  Judge scaled = *this;
  std::ranges::for_each(scaled.models_, change);
  scaled.start_reductions();
  return scaled;
}

Judge Judge::with_lr_times(double scale) const {
  return with_scales([&](TensorModel& model) { model.scales.lr *= scale; });
}

Judge Judge::with_the_gradient_reversed() const {
  return with_scales([](TensorModel& model) { model.scales.gradient *= -1; });
}

Judge Judge::with_gradient_term_times(double scale) const {
  return with_scales([&](TensorModel& model) {
    model.scales.step *= scale;
    // In SGD with momentum, decay through the gradient is a term apart inside the buffer.
    const Axes& axes = model.rule().axes;
    const bool is_linear =
        axes.accumulator == Accumulator::none && axes.numerator != Numerator::sign;
    if (is_linear && axes.decay == Decay::l2 && (model.keeps(Slot::buffer) || model.keeps(Slot::m)))
      model.scales.weight_decay /= scale;
  });
}

Tally Judge::tally(const Chunks& chunks) const {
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
      const Counts counts = judge(chunk, row, run);
      sum.add(counts, run.block().first);
      if (counts.outside > 0) errors.add(model, row, run.block(), counts);
      bias.add(model.tensor().step(row), counts.bias);
      if (first || counts.outside == 0) continue;
      first = {model.tensor().step(row), chunk.tensor, run.block().first + counts.lowest_outside,
               row};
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

bool Judge::rejects(const Chunks& chunks, Evidence evidence, std::size_t rows) const {
  std::atomic<bool> rejected = false;
  visit_with_runs(chunks.size(), threads_, [&](ChunkRun& run, std::size_t i) {
    const TensorModel& model = models_[chunks[i].tensor];
    for (std::size_t row = model.tensor().first_row();
         row < std::min(rows, model.tensor().rows()) && !rejected; ++row) {
      report(i, chunks.size(), row, model.tensor().rows());
      if (!run.load(model, chunks[i], row)) continue;
      const Counts counts = judge(chunks[i], row, run);
      if ((evidence == Evidence::param ? counts.param_outside : counts.outside) > 0)
        rejected = true;
    }
    return !rejected;
  });
  return rejected ||
         (rows == kAllRows && models_.front().arithmetic().rounding == Rounding::stochastic &&
          tally(chunks).all.bias.noise() != Noise::fair);
}

void Judge::observe(const Chunks& chunks, const Observer& observer, std::size_t rows) const {
  ChunkRun run;
  for (const Chunk& chunk : chunks) {
    const TensorModel& model = models_[chunk.tensor];
    for (std::size_t row = model.tensor().first_row(); row < std::min(rows, model.tensor().rows());
         ++row) {
      if (!run.load(model, chunk, row)) continue;
      judge(chunk, row, run);
      observer(chunk, row, run.block().part(chunk.begin, chunk.size));
    }
  }
}

bool Judge::is_outside(const Position& position,
                       const std::function<Target(std::size_t row)>& target_at) const {
  const TensorModel& model = models_[position.tensor];
  const Chunk chunk{position.tensor, position.element, 1};
  ChunkRun run;
  const auto judge_row = [&](std::size_t row) {
    return run.judge(model, step_with_sums(chunk.tensor, row), target_at(row));
  };
  const auto is_hidden = [&](Slot slot) {
    return model.keeps(slot) && !is_given_at_every_step(model, slot);
  };
  if (model.arithmetic().carries() || std::ranges::any_of(kSlots, is_hidden)) {
    for (std::size_t row = model.tensor().first_row(); row < position.row; ++row) {
      if (run.load(model, chunk, row)) judge_row(row);
    }
    if (!run.load(model, chunk, position.row)) return false;
  } else {
    run.load_alone(model, chunk, position.row);
  }
  const Counts counts = judge_row(position.row);
  return counts.outside > 0 && run.block().first + counts.lowest_outside == position.element;
}

Witness Judge::explain(const Position& position) const {
  const TensorModel& model = models_[position.tensor];
  const TraceTensor& tensor = model.tensor();
  Witness witness{.tensor = tensor.name,
                  .step = position.step,
                  .element = position.element,
                  .index = tensor.index_of(position.element)};
  ChunkRun run;
  Block block;
  const Chunk chunk{position.tensor, position.element, 1};
  const auto range_of = [&](Slot slot) {
    return signed_range(model.stored_sign(slot), block.state[slot].lo[0], block.state[slot].hi[0]);
  };
  for (std::size_t row = 0; row <= position.row; ++row) {
    if (!run.load(model, chunk, row)) continue;
    block = run.block().part(chunk.begin, 1);
    witness.inputs = {{"param", {block.x[0], block.x[0]}, model.arithmetic().param},
                      {"grad", {block.grad[0], block.grad[0]}, model.arithmetic().grad}};
    for (const Slot slot : kSlots) {
      if (block.state[slot].lo == nullptr) continue;
      const double* const shown = block.before[slot];
      witness.inputs.push_back({model.rule().name_of(slot),
                                shown != nullptr
                                    ? signed_range(model.stored_sign(slot), shown[0], shown[0])
                                    : range_of(slot),
                                model.arithmetic().state[slot]});
    }
    judge(chunk, row, run);
  }

  if (block.new_x == nullptr) throw std::logic_error("a witness is of a step that was not judged");

  // Wrong state is the earlier fault: it makes the parameter wrong too.
  for (const Slot slot : kSlots) {
    if (block.after[slot] == nullptr) continue;
    const Bounds allowed = range_of(slot);
    witness.seen = model.stored_sign(slot) * block.after[slot][0];
    if (!(allowed.lo <= allowed.hi) || (allowed.lo <= witness.seen && witness.seen <= allowed.hi))
      continue;
    witness.allowed = {model.rule().name_of(slot), allowed, model.arithmetic().state[slot]};
    witness.slot = slot;
    return witness;
  }
  witness.seen = block.new_x[0];
  witness.allowed = {
      "param", {block.allowed_x.lo[0], block.allowed_x.hi[0]}, model.arithmetic().param};
  return witness;
}

}  // namespace truestep::oracle
