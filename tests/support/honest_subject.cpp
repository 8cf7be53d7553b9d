#include "honest_subject.h"

#include <algorithm>

#include "honest_adafactor.h"
#include "honest_codec.h"
#include "truestep/io/array.h"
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
    weights_.clear();
    shapes_.clear();
    for (const Tensor& tensor : params) {
      shapes_.push_back(tensor.shape);
      std::vector<Weight>& weights = weights_.emplace_back();
      for (const double x : tensor.values) weights.push_back({x, rule.profile.master ? x : 0});
    }
    factored_state_.assign(params.size(), {});
    PerSlot<double> initial;
    for (const Slot slot : kSlots) {
      initial[slot] = round_to(rule.profile.state[slot].value_or(format),
                               initial_value(rule, rule.settings, slot).value());
    }
    state_.clear();
    for (const Tensor& tensor : params) state_.emplace_back(tensor.values.size(), initial);
  }

  void step(std::int64_t t, const Settings& settings, Tensors& params,
            const Tensors& grads) override {
    rule_.settings = settings;
    for (std::size_t j = 0; j < params.size(); ++j) {
      for (std::size_t i = 0; i < weights_[j].size(); ++i)
        weights_[j][i].visible = params[j].values[i];
    }
    if (rule_.axes.factored) {
      for (std::size_t j = 0; j < params.size(); ++j) {
        HonestAdafactor(rule_, format_, t, seed_ + j, shapes_[j])
            .step(weights_[j], grads[j].values, factored_state_[j]);
      }
    } else {
      step_each_element(t, grads);
      if (rule_.profile.codec) quantise(*rule_.profile.codec);
    }
    for (std::size_t j = 0; j < params.size(); ++j)
      std::ranges::transform(weights_[j], params[j].values.begin(), &Weight::visible);
  }

  [[nodiscard]] Tensors state(Slot slot) const override {
    return rule_.axes.factored ? factored_state(slot) : element_state(slot);
  }

 private:
  void step_each_element(std::int64_t t, const Tensors& grads) {
    std::vector<std::vector<HonestProgram>> programs(grads.size());
    std::vector<std::vector<double>> gradients(grads.size());
    std::vector<std::vector<double>> accumulated(grads.size());
    std::vector<double> all_gradients;
    std::uint64_t element = 0;
    for (std::size_t j = 0; j < grads.size(); ++j) {
      for (std::size_t i = 0; i < grads[j].values.size(); ++i) {
        // All elements share a scalar state, so they must all store it in the same way.
        HonestProgram& program =
            programs[j].emplace_back(rule_, format_, t, seed_ + (has_norm() ? 0 : element++));
        const double x = program.read(weights_[j][i]);
        gradients[j].push_back(program.gradient(x, grads[j].values[i]));
        accumulated[j].push_back(program.accumulated(x, gradients[j].back()));
        all_gradients.push_back(accumulated[j].back());
      }
    }
    for (std::size_t j = 0; j < grads.size(); ++j) {
      const auto& summed = rule_.norm_scope == NormScope::global ? all_gradients : accumulated[j];
      const double v =
          has_norm() && !state_[j].empty()
              ? HonestProgram(rule_, format_, t, seed_).add_norm(state_[j][0][Slot::v], summed)
              : 0;
      for (std::size_t i = 0; i < grads[j].values.size(); ++i) {
        programs[j][i].step(weights_[j][i], gradients[j][i], v, state_[j][i]);
      }
    }
  }

  void quantise(const Codec& codec) {
    Dice dice(seed_);
    for (std::vector<PerSlot<double>>& elements : state_) {
      for (const Slot slot : kSlots) {
        if (!affects_the_step(rule_, slot) || !is_quantised(rule_, slot, elements.size())) continue;
        std::vector<double> values(elements.size());
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = elements[i][slot];
        pass_through(codec, is_never_negative(rule_, slot), values, dice);
        for (std::size_t i = 0; i < values.size(); ++i) elements[i][slot] = values[i];
      }
    }
  }

  [[nodiscard]] Tensors factored_state(Slot slot) const {
    Tensors tensors;
    for (std::size_t j = 0; j < shapes_.size(); ++j) {
      const auto shape = state_shape(rule_, slot, shapes_[j], 0).value_or(io::Shape{0});
      tensors.emplace_back(Tensor{shape, factored_state_[j][slot]})
          .values.resize(io::count_elements(shape));
    }
    return tensors;
  }

  [[nodiscard]] Tensors element_state(Slot slot) const {
    Tensors tensors;
    for (const auto& elements : state_) {
      Tensor& tensor = tensors.emplace_back(Tensor{{elements.size()}, {}});
      for (const PerSlot<double>& element : elements) tensor.values.push_back(element[slot]);
      if (is_scalar(rule_.axes, slot) && !elements.empty()) tensor = {{}, {tensor.values[0]}};
    }
    return tensors;
  }

  [[nodiscard]] bool has_norm() const { return rule_.axes.accumulator == Accumulator::norm; }

  std::uint64_t seed_;
  Rule rule_;
  Format format_ = Format::float32;
  std::vector<std::vector<PerSlot<double>>> state_;
  std::vector<HonestAdafactor::State> factored_state_;
  std::vector<std::vector<Weight>> weights_;
  std::vector<io::Shape> shapes_;
};

}  // namespace

std::unique_ptr<Subject> make_honest_subject(std::uint64_t seed) {
  return std::make_unique<HonestSubject>(seed);
}

}  // namespace truestep::testing
