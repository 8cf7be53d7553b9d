#include "honest_subject.h"

#include "honest_program.h"
#include "truestep/rules/state.h"

namespace truestep::testing {
namespace {

class HonestSubject final : public Subject {
 public:
  explicit HonestSubject(std::uint64_t seed) : seed_(Dice(seed).bits()) {}

  [[nodiscard]] std::string name() const override { return "honest"; }
  [[nodiscard]] Capabilities capabilities() const override {
    return {{kFormats.begin(), kFormats.end()}, true, true, true, false, {SetKind::box}};
  }

  void start(const Rule& rule, Format format, const Tensors& params) override {
    rule_ = rule;
    format_ = format;
    if (rule.axes.factored) throw Unsupported("the honest programs are element-wise");
    PerSlot<double> initial;
    for (const Slot slot : kSlots) {
      initial[slot] = round_to(rule.profile.state[slot].value_or(format),
                               initial_value(rule.axes, rule.settings, slot).value());
    }
    state_.clear();
    for (const Tensor& tensor : params) state_.emplace_back(tensor.values.size(), initial);
  }

  void step(std::int64_t t, const Settings& settings, Tensors& params,
            const Tensors& grads) override {
    rule_.settings = settings;
    std::vector<std::vector<HonestProgram>> programs(params.size());
    std::vector<std::vector<double>> gradients(params.size());
    std::vector<std::vector<double>> accumulated(params.size());
    std::vector<double> all_gradients;
    std::uint64_t element = 0;
    for (std::size_t j = 0; j < params.size(); ++j) {
      for (std::size_t i = 0; i < params[j].values.size(); ++i) {
        // All elements share a scalar state, so they must all store it in the same way.
        HonestProgram& program =
            programs[j].emplace_back(rule_, format_, t, seed_ + (has_norm() ? 0 : element++));
        gradients[j].push_back(program.gradient(params[j].values[i], grads[j].values[i]));
        accumulated[j].push_back(program.accumulated(params[j].values[i], gradients[j].back()));
        all_gradients.push_back(accumulated[j].back());
      }
    }
    for (std::size_t j = 0; j < params.size(); ++j) {
      const auto& summed = rule_.norm_scope == NormScope::global ? all_gradients : accumulated[j];
      const double v =
          has_norm() && !state_[j].empty()
              ? HonestProgram(rule_, format_, t, seed_).add_norm(state_[j][0][Slot::v], summed)
              : 0;
      for (std::size_t i = 0; i < params[j].values.size(); ++i) {
        double& x = params[j].values[i];
        x = programs[j][i].step(x, gradients[j][i], v, state_[j][i]);
      }
    }
  }

  [[nodiscard]] Tensors state(Slot slot) const override {
    Tensors tensors;
    for (const auto& elements : state_) {
      Tensor& tensor = tensors.emplace_back(Tensor{{elements.size()}, {}});
      for (const PerSlot<double>& element : elements) tensor.values.push_back(element[slot]);
      if (is_scalar(rule_.axes, slot) && !elements.empty()) tensor = {{}, {tensor.values[0]}};
    }
    return tensors;
  }

 private:
  [[nodiscard]] bool has_norm() const { return rule_.axes.accumulator == Accumulator::norm; }

  std::uint64_t seed_;
  Rule rule_;
  Format format_ = Format::float32;
  std::vector<std::vector<PerSlot<double>>> state_;
};

}  // namespace

std::unique_ptr<Subject> make_honest_subject(std::uint64_t seed) {
  return std::make_unique<HonestSubject>(seed);
}

}  // namespace truestep::testing
