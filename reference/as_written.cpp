#include "truestep/reference/algorithms/adagrad.h"
#include "truestep/reference/algorithms/adagrad_scalar.h"
#include "truestep/reference/algorithms/adam.h"
#include "truestep/reference/algorithms/adamix.h"
#include "truestep/reference/algorithms/amsgrad.h"
#include "truestep/reference/algorithms/gradient_descent.h"
#include "truestep/reference/algorithms/rmsprop.h"
#include "truestep/reference/make_method.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/rule_string.h"

namespace truestep::reference {
namespace {

template <class S>
Sequence<S> eta_of(const Rule& rule, const std::vector<Number>& step_sizes) {
  return [rule, step_sizes](std::int64_t t) {
    const S lr = to_scalar<S>(step_size_at(t, rule, step_sizes));
    return scheduled(lr, rule.schedule, rule.horizon)(t);
  };
}

}  // namespace

const Number& step_size_at(std::int64_t t, const Rule& rule,
                           const std::vector<Number>& step_sizes) {
  if (step_sizes.empty()) return rule.settings[Setting::lr];
  if (t > std::ssize(step_sizes)) {
    throw InputError("the list of step sizes ends after " + std::to_string(step_sizes.size()) +
                     " steps");
  }
  return step_sizes[t - 1];
}

bool is_written(const Rule& rule) {
  const Dialect& dialect = dialect_of(rule);
  return dialect.source() == "paper" && rule.axes == dialect.axes &&
         (rule.beta1_schedule == Schedule::constant || rule.dialect == "paper.amsgrad");
}

template <class S>
std::unique_ptr<Method<S>> as_written(const Rule& rule, const Vector<S>& x1,
                                      const std::vector<Number>& step_sizes) {
  if (!is_written(rule)) throw Unsupported("no document states the rule " + to_string(rule));
  Rule runnable = rule;
  runnable.settings[Setting::lr] = step_size_at(1, rule, step_sizes);
  require_runnable(runnable);

  const Input<S> input{x1, eta_of<S>(rule, step_sizes), make_set<S>(rule.set, x1.size())};
  const auto get = [&](Setting setting) { return to_scalar<S>(rule.settings[setting]); };
  const S beta1 = get(Setting::beta1);
  const S beta2 = get(Setting::beta2);
  const S eps = get(Setting::eps);
  const S q0 = get(Setting::initial_accumulator);

  const std::string& name = rule.dialect;
  if (name == "paper.adagrad") return std::make_unique<AdaGrad<S>>(input, q0, eps);
  if (name == "paper.adagrad-scalar") return std::make_unique<AdaGradScalar<S>>(input, q0, eps);
  if (name == "paper.rmsprop") return std::make_unique<RmsProp<S>>(input, beta2, eps);
  if (name == "paper.adam") return std::make_unique<Adam<S>>(input, beta1, beta2, eps);
  if (name == "paper.adam-eps-inside") {
    return std::make_unique<Adam<S>>(input, beta1, beta2, eps, EpsPlace::inside);
  }
  if (name == "paper.amsgrad") {
    return std::make_unique<AmsGrad<S>>(input, scheduled(beta1, rule.beta1_schedule, 0), beta2,
                                        eps);
  }
  if (name == "paper.adamix") {
    return std::make_unique<Adamix<S>>(input, beta1, beta2, eps, get(Setting::gamma));
  }
  return std::make_unique<GradientDescent<S>>(input);
}

template std::unique_ptr<Method<Real>> as_written(const Rule&, const Vector<Real>&,
                                                  const std::vector<Number>&);
template std::unique_ptr<Method<double>> as_written(const Rule&, const Vector<double>&,
                                                    const std::vector<Number>&);

}  // namespace truestep::reference
