#include "truestep/reference/template_optimizer.h"

#include <numeric>

#include "truestep/reference/factored_optimizer.h"
#include "truestep/reference/feasible_set.h"
#include "truestep/reference/make_method.h"
#include "truestep/reference/template/exact.h"
#include "truestep/reference/template/update.h"

namespace truestep::reference {
namespace {

/// The reduce phase: |g|^2 as each tensor sees it.
template <class S, class K>
std::vector<S> squared_norms(const K& k, NormScope scope, std::span<Vector<S>> params,
                             std::span<const Vector<S>> grads) {
  std::vector<S> norms(params.size(), S(0));
  if (k.plan.axes.accumulator != Accumulator::norm) return norms;
  ExactOps<S> ops;
  for (std::size_t j = 0; j < params.size(); ++j) {
    for (Index i = 0; i < params[j].size(); ++i) {
      norms[j] += norm_term(ops, k, params[j][i], grads[j][i]);
    }
  }
  if (scope == NormScope::global) {
    norms.assign(norms.size(), std::accumulate(norms.begin(), norms.end(), S(0)));
  }
  return norms;
}

template <class S>
class TemplateMethod final : public Method<S> {
 public:
  TemplateMethod(const Rule& rule, const Vector<S>& x1, std::vector<Number> step_sizes)
      : Method<S>(x1),
        rule_(rule),
        step_sizes_(std::move(step_sizes)),
        optimizer_(rule, {x1.size()}) {}

 private:
  Vector<S> next(std::int64_t t, const Vector<S>& g) override {
    Settings settings = rule_.settings;
    settings[Setting::lr] = step_size_at(t, rule_, step_sizes_);
    Vector<S> x = this->x();
    optimizer_.step(t, settings, {&x, 1}, {&g, 1});
    return x;
  }

  Rule rule_;
  std::vector<Number> step_sizes_;
  TemplateOptimizer<S> optimizer_;
};

}  // namespace

template <class S>
TemplateOptimizer<S>::TemplateOptimizer(Rule rule, const std::vector<Index>& sizes)
    : rule_(std::move(rule)) {
  const PerSlot<S> initial = initial_state<S>(rule_);
  for (const Index size : sizes) {
    state_.emplace_back(size, initial);
    metric_.push_back(Vector<S>::Ones(size));
  }
}

template <class S>
void TemplateOptimizer<S>::step(std::int64_t t, const Settings& settings,
                                std::span<Vector<S>> params, std::span<const Vector<S>> grads) {
  bool same_sizes = params.size() == state_.size() && grads.size() == state_.size();
  for (std::size_t j = 0; same_sizes && j < state_.size(); ++j) {
    same_sizes = params[j].size() == std::ssize(state_[j]) && grads[j].size() == params[j].size();
  }
  if (!same_sizes) throw InputError("the tensors do not have the sizes that the run began with");
  if (t < 1) throw InputError("steps are numbered from 1");
  rule_.settings = settings;
  require_runnable(rule_);

  const Plan plan = plan_step(rule_, rule_.axes, settings, t, buffer_is_new_);
  if (plan.axes.momentum != Momentum::none) buffer_is_new_ = false;
  ExactAlgebra<S> algebra;
  const auto k = coefficients(algebra, rule_, settings, plan);
  const std::vector<S> norms = squared_norms<S>(k, rule_.norm_scope, params, grads);

  ExactOps<S> ops;
  for (std::size_t j = 0; j < params.size(); ++j) {
    Vector<S>& x = params[j];
    Vector<S>& h = metric_[j];
    for (Index i = 0; i < x.size(); ++i) {
      x[i] = update(ops, k, x[i], grads[j][i], norms[j], state_[j][i]);
      h[i] = ops.divisor;
    }
    if (!plan.boxed && x.size() > 0) {
      x = make_set<S>(rule_.set, x.size())->project_in(Metric<S>::diagonal(h), x);
    }
  }
}

template <class S>
std::unique_ptr<Method<S>> from_template(const Rule& rule, const Vector<S>& x1,
                                         const std::vector<Number>& step_sizes) {
  if (rule.axes.factored) return factored_method(rule, x1, step_sizes);
  return std::make_unique<TemplateMethod<S>>(rule, x1, step_sizes);
}

template class TemplateOptimizer<Real>;
template class TemplateOptimizer<double>;
template std::unique_ptr<Method<Real>> from_template(const Rule&, const Vector<Real>&,
                                                     const std::vector<Number>&);
template std::unique_ptr<Method<double>> from_template(const Rule&, const Vector<double>&,
                                                       const std::vector<Number>&);

}  // namespace truestep::reference
