#include "truestep/reference/exact_optimizer.h"

#include <utility>

#include "truestep/reference/feasible_set.h"
#include "truestep/reference/newton_schulz.h"
#include "truestep/rules/error.h"
#include "truestep/rules/rule_to_solve.h"

namespace truestep::reference {

template <class S>
ExactOptimizer<S>::ExactOptimizer(Rule rule, const std::vector<Shape>& shapes, Format format)
    : rule_(std::move(rule)), formula_(formula::formula_of(rule_, true)) {
  for (const Shape& shape : shapes) {
    TensorRun& tensor = tensors_.emplace_back(TensorRun{{formula_->grid_for(shape), format}});
    const formula::Grid& grid = tensor.facts.grid;
    tensor.run = for_a_run(*formula_, rule_, rule_.settings, formula::kEverySetting, &tensor.facts);
    tensor.next_x = tensor.metric = Vector<S>::Ones(static_cast<Index>(grid.size));
    tensor.reduced.resize(formula_->reductions.size());
    for (const Slot slot : kSlots) {
      if (!formula::has(tensor.run.kept, slot)) continue;
      tensor.state[slot].assign(grid.count(formula_->state[slot].extent),
                                to_scalar<S>(initial_value(rule_, rule_.settings, slot)));
    }
    tensor.next_state = tensor.state;
  }
}

template <class S>
void ExactOptimizer<S>::run_element(TensorRun& tensor, std::span<const program::Register> code,
                                    const Vector<S>& x, const Vector<S>& g, Index i) {
  const formula::Grid& grid = tensor.facts.grid;
  tensor.interpreter.run(code, [&](program::Op op, int index) -> const S& {
    if (op < program::Op::state) return op == program::Op::gradient ? g[i] : x[i];
    if (op != program::Op::state)
      return tensor.reduced[index][grid.index(formula_->reductions[index].of_result, i)];
    const auto slot = static_cast<Slot>(index);
    return tensor.state[slot][grid.index(formula_->state[slot].extent, i)];
  });
}

template <class S>
void ExactOptimizer<S>::reduce(std::size_t stage, std::span<Vector<S>> params,
                               std::span<const Vector<S>> grads) {
  for (std::size_t j = 0; j < tensors_.size(); ++j) {
    TensorRun& tensor = tensors_[j];
    const formula::Grid& grid = tensor.facts.grid;
    for (std::size_t k = 0; k < tensor.reduced.size(); ++k) {
      if (formula_->reductions[k].stage == stage)
        tensor.reduced[k].assign(grid.count(formula_->reductions[k].of_result), S(0));
    }
    const std::vector<program::Stage>& stages = tensor.interpreter.program().stages;
    for (Index i = 0; stage < stages.size() && i < params[j].size(); ++i) {
      run_element(tensor, stages[stage].code, params[j], grads[j], i);
      for (const program::Term& term : stages[stage].terms) {
        const formula::Reduction& reduction = formula_->reductions[term.reduction];
        if (grid.leads(reduction.of_terms, i))
          tensor.reduced[term.reduction][grid.index(reduction.of_result, i)] +=
              tensor.interpreter.result(term.value);
      }
    }
  }
  for (std::size_t k = 0; k < formula_->reductions.size(); ++k) {
    const formula::Reduction& reduction = formula_->reductions[k];
    if (reduction.stage != stage) continue;
    const bool is_global = formula_->graph[reduction.node].span == formula::Span::global;
    S total(0);
    std::size_t terms = 0;
    for (const TensorRun& tensor : tensors_) {
      if (!is_global || tensor.facts.grid.size == 0) continue;
      total += tensor.reduced[k][0];
      terms += tensor.facts.grid.count(reduction.of_terms);
    }
    for (TensorRun& tensor : tensors_) {
      const std::size_t count =
          is_global ? terms : tensor.facts.grid.count(reduction.of_terms & ~reduction.of_result);
      if (is_global) tensor.reduced[k][0] = total;
      for (S& sum : tensor.reduced[k]) {
        if (reduction.is_mean && count > 0) sum /= static_cast<S>(count);
      }
    }
  }
}

template <class S>
void ExactOptimizer<S>::iterate(std::size_t stage, const Settings& settings, TensorRun& tensor) {
  for (const program::Iteration& iteration : tensor.interpreter.program().iterations) {
    if (formula_->reductions[iteration.reduction].stage != stage) continue;
    for (const formula::MatrixView& view : tensor.facts.grid.matrices())
      newton_schulz<S>(tensor.reduced[iteration.reduction], view, iteration.coefficients(settings));
  }
}

template <class S>
void ExactOptimizer<S>::update(TensorRun& tensor, const Vector<S>& x, const Vector<S>& g) {
  const program::Program& program = tensor.interpreter.program();
  for (Index i = 0; i < x.size(); ++i) {
    run_element(tensor, program.update, x, g, i);
    tensor.next_x[i] = tensor.interpreter.result(program.new_x);
    if (program.divisor && !rule_.formula)
      tensor.metric[i] = tensor.interpreter.result(*program.divisor);
    for (const Slot slot : kSlots) {
      if (const auto& result = program.new_state[slot])
        tensor.next_state[slot][tensor.facts.grid.index(formula_->state[slot].extent, i)] =
            tensor.interpreter.result(*result);
    }
  }
  if (!rule_.set.is_element_wise() && x.size() > 0)
    tensor.next_x = make_set<S>(rule_.set, x.size())
                        ->project_in(Metric<S>::diagonal(tensor.metric), tensor.next_x);
}

template <class S>
void ExactOptimizer<S>::step(std::int64_t t, const Settings& settings, std::span<Vector<S>> params,
                             std::span<const Vector<S>> grads) {
  bool same_sizes = params.size() == tensors_.size() && grads.size() == tensors_.size();
  for (std::size_t j = 0; same_sizes && j < tensors_.size(); ++j) {
    same_sizes =
        params[j].size() == tensors_[j].next_x.size() && grads[j].size() == params[j].size();
  }
  if (!same_sizes) throw InputError("the tensors do not have the sizes that the run began with");
  if (t < 1) throw InputError("steps are numbered from 1");
  require_a_horizon(rule_);
  if (std::isnan(settings[Setting::lr].value()))
    require_an_lr({.dialect = rule_.dialect, .settings = settings});
  for (const Setting setting : kSettings) {
    validate(rule_, setting, settings[setting]);
    if (rule_.kind_of(setting) == Kind::size && uses(rule_, setting) &&
        settings[setting].value() != rule_[setting])
      throw InputError(rule_.name_of(setting) + " cannot change during a run");
  }

  if (rule_.axes.first_step == FirstStep::seed)
    formula_ = formula::formula_of(rule_, buffer_is_new_);
  for (TensorRun& tensor : tensors_) {
    if (rule_.axes.first_step == FirstStep::seed)
      tensor.run =
          for_a_run(*formula_, rule_, rule_.settings, formula::kEverySetting, &tensor.facts);
    tensor.interpreter.begin_step(
        program::program_for(*formula_,
                             for_a_step(*formula_, rule_, tensor.run, settings, t, tensor.facts)),
        {settings, t, tensor.facts});
  }
  std::size_t stages = 0;
  for (const formula::Reduction& reduction : formula_->reductions)
    stages = std::max(stages, reduction.stage + 1);
  for (std::size_t stage = 0; stage < stages; ++stage) {
    reduce(stage, params, grads);
    for (TensorRun& tensor : tensors_) iterate(stage, settings, tensor);
  }
  for (std::size_t j = 0; j < tensors_.size(); ++j) update(tensors_[j], params[j], grads[j]);

  for (std::size_t j = 0; j < tensors_.size(); ++j) {
    params[j].swap(tensors_[j].next_x);
    if (params[j].size() > 0) std::swap(tensors_[j].state, tensors_[j].next_state);
  }
  if (program::feeds_the_buffer(rule_, settings)) buffer_is_new_ = false;
}

template class ExactOptimizer<Real>;
template class ExactOptimizer<double>;

}  // namespace truestep::reference
