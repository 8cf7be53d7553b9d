#include "truestep/reference/factored_optimizer.h"

#include "truestep/reference/make_method.h"
#include "truestep/reference/template/exact.h"
#include "truestep/reference/template/factored.h"

namespace truestep::reference {
namespace {

template <class S>
void take_exact_step(const FactoredPlan& plan, std::vector<S>& x, const std::vector<S>& g,
                     PerSlot<std::vector<S>>& state) {
  if (plan.t < 1) throw InputError("steps are numbered from 1");
  for (const Setting setting : kSettings) validate(setting, plan.settings[setting]);
  ExactAlgebra<S> algebra;
  ExactOps<S> ops;
  if (!x.empty()) FactoredStep(algebra, ops, plan, state).take(x, g);
}

template <class S>
class FactoredMethod final : public Method<S> {
 public:
  FactoredMethod(Rule rule, const Vector<S>& x1, std::vector<Number> step_sizes)
      : Method<S>(x1), rule_(std::move(rule)), step_sizes_(std::move(step_sizes)) {
    state_.values.fill(std::vector<S>(x1.size(), S(0)));
  }

 private:
  Vector<S> next(std::int64_t t, const Vector<S>& g) override {
    Settings settings = rule_.settings;
    settings[Setting::lr] = step_size_at(t, rule_, step_sizes_);
    std::vector<S> x(this->x().begin(), this->x().end());
    take_exact_step<S>(plan_factored(rule_, settings, t, Format::float64, {x.size()}), x,
                       {g.begin(), g.end()}, state_);
    return Eigen::Map<Vector<S>>(x.data(), std::ssize(x));
  }

  Rule rule_;
  std::vector<Number> step_sizes_;
  PerSlot<std::vector<S>> state_;
};

class FactoredSubject final : public Subject {
 public:
  explicit FactoredSubject(unsigned digits) : digits_(digits) {}

  [[nodiscard]] std::string name() const override { return "reference"; }
  [[nodiscard]] Capabilities capabilities() const override {
    return {{kFormats.begin(), kFormats.end()}, true, true, true, true};
  }

  void start(const Rule& rule, Format format, const Tensors& params) override {
    rule_ = rule;
    format_ = format;
    first_params_ = params;
    for (const Slot slot : kSlots) {
      state_[slot].clear();
      for (const Tensor& param : params) {
        Tensor& tensor = state_[slot].emplace_back();
        const auto shape = state_shape(rule, rule.axes, slot, param.shape);
        if (!shape) continue;
        tensor.shape = *shape;
        tensor.values.resize(
            std::accumulate(shape->begin(), shape->end(), std::size_t{1}, std::multiplies()));
      }
    }
  }

  void step(std::int64_t t, const Settings& settings, Tensors& params,
            const Tensors& grads) override {
    require_same_sizes(first_params_, params, "the parameters");
    require_same_sizes(first_params_, grads, "the gradients");
    if (settings[Setting::min_factored].value() != rule_[Setting::min_factored])
      throw InputError("min_factored cannot change during a run");
    const WorkingPrecision precision(digits_);
    const auto widen = [](const Tensor& from) {
      return std::vector<Real>(from.values.begin(), from.values.end());
    };
    const auto narrow = [](const std::vector<Real>& from, Format format, Tensor& to) {
      for (std::size_t i = 0; i < from.size(); ++i) {
        to.values[i] = round_to(format, from[i].convert_to<double>());
      }
    };
    for (std::size_t j = 0; j < params.size(); ++j) {
      std::vector<Real> x = widen(params[j]);
      PerSlot<std::vector<Real>> state;
      for (const Slot slot : kSlots) state[slot] = widen(state_[slot][j]);
      take_exact_step(plan_factored(rule_, settings, t, format_, first_params_[j].shape), x,
                      widen(grads[j]), state);
      narrow(x, format_, params[j]);
      for (const Slot slot : kSlots) {
        narrow(state[slot], rule_.profile.state[slot].value_or(format_), state_[slot][j]);
      }
    }
  }

  [[nodiscard]] Tensors state(Slot slot) const override {
    if (!keeps(rule_.axes, slot)) throw Unsupported("the rule has no state " + to_string(slot));
    return state_[slot];
  }

  void set_state(Slot slot, const Tensors& values) override {
    require_same_sizes(state(slot), values, "the state arrays");
    state_[slot] = values;
  }

 private:
  unsigned digits_;
  Rule rule_;
  Format format_ = Format::float64;
  Tensors first_params_;
  PerSlot<Tensors> state_;
};

}  // namespace

template <class S>
std::unique_ptr<Method<S>> factored_method(const Rule& rule, const Vector<S>& x1,
                                           const std::vector<Number>& step_sizes) {
  return std::make_unique<FactoredMethod<S>>(rule, x1, step_sizes);
}

template std::unique_ptr<Method<Real>> factored_method(const Rule&, const Vector<Real>&,
                                                       const std::vector<Number>&);
template std::unique_ptr<Method<double>> factored_method(const Rule&, const Vector<double>&,
                                                         const std::vector<Number>&);

std::unique_ptr<Subject> make_factored_subject(unsigned digits) {
  return std::make_unique<FactoredSubject>(digits);
}

}  // namespace truestep::reference
