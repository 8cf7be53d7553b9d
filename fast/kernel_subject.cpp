#include "truestep/fast/kernel_subject.h"

#include "truestep/fast/step_plan.h"

namespace truestep::fast {
namespace {

/// A separate allocation of the exact size, so that a sanitizer sees any overrun.
template <class T>
std::vector<T> narrowed(const Tensor& tensor) {
  std::vector<T> values(tensor.values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<T>(round_to(kFormatOf<T>, tensor.values[i]));
  }
  return values;
}

class KernelSubject final : public Subject {
 public:
  KernelSubject(std::string name, StepFunction<float> step32, StepFunction<double> step64)
      : name_(std::move(name)), step32_(std::move(step32)), step64_(std::move(step64)) {}

  [[nodiscard]] std::string name() const override { return name_; }

  [[nodiscard]] Capabilities capabilities() const override {
    return {.formats = {Format::float64, Format::float32},
            .any_shape = true,
            .tensor_lists = true,
            .readable_state = true,
            .settable_state = true,
            .sets = {SetKind::box}};
  }

  void start(const Rule& rule, Format format, const Tensors& params) override {
    body_for(rule, format);
    rule_ = rule;
    format_ = format;
    first_params_ = params;
    for (const Slot slot : kSlots) {
      state_[slot].clear();
      const double initial = slot == Slot::v ? rule[Setting::initial_accumulator] : 0;
      for (const Tensor& param : params) {
        Tensor& tensor = state_[slot].emplace_back();
        if (!keeps(rule.axes, slot)) continue;
        if (!is_scalar(rule.axes, slot)) tensor.shape = param.shape;
        tensor.values.assign(is_scalar(rule.axes, slot) ? 1 : param.values.size(),
                             round_to(format, initial));
      }
    }
  }

  void step(std::int64_t t, const Settings& settings, Tensors& params,
            const Tensors& grads) override {
    require_same_sizes(first_params_, params, "the parameters");
    require_same_sizes(first_params_, grads, "the gradients");
    if (format_ == Format::float32) {
      step_with(step32_, t, settings, params, grads);
    } else {
      step_with(step64_, t, settings, params, grads);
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
  template <class T>
  void step_with(const StepFunction<T>& step, std::int64_t t, const Settings& settings,
                 Tensors& params, const Tensors& grads) {
    struct Arrays {
      std::vector<T> param, grad, m, v, vmax;
    };
    std::vector<Arrays> arrays;
    std::vector<Buffers<T>> buffers;
    arrays.reserve(params.size());
    for (std::size_t j = 0; j < params.size(); ++j) {
      Arrays& a = arrays.emplace_back(
          Arrays{narrowed<T>(params[j]), narrowed<T>(grads[j]), narrowed<T>(state_[Slot::m][j]),
                 narrowed<T>(state_[Slot::v][j]), narrowed<T>(state_[Slot::vmax][j])});
      buffers.push_back(
          {a.param.size(), a.param.data(), a.grad.data(), a.m.data(), a.v.data(), a.vmax.data()});
    }
    step(rule_, settings, t, buffers);
    const auto widen = [](const std::vector<T>& from, Tensor& to) {
      to.values.assign(from.begin(), from.end());
    };
    for (std::size_t j = 0; j < params.size(); ++j) {
      widen(arrays[j].param, params[j]);
      widen(arrays[j].m, state_[Slot::m][j]);
      widen(arrays[j].v, state_[Slot::v][j]);
      widen(arrays[j].vmax, state_[Slot::vmax][j]);
    }
  }

  std::string name_;
  StepFunction<float> step32_;
  StepFunction<double> step64_;
  Rule rule_;
  Format format_ = Format::float64;
  Tensors first_params_;
  PerSlot<Tensors> state_;
};

}  // namespace

std::unique_ptr<Subject> make_kernel_subject(std::string name, StepFunction<float> step32,
                                             StepFunction<double> step64) {
  return std::make_unique<KernelSubject>(std::move(name), std::move(step32), std::move(step64));
}

}  // namespace truestep::fast
