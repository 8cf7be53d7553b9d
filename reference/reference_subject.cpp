#include "truestep/reference/reference_subject.h"

#include "truestep/reference/exact_optimizer.h"

namespace truestep::reference {
namespace {

std::vector<Vector<Real>> widen(const Tensors& tensors) {
  std::vector<Vector<Real>> result;
  for (const Tensor& tensor : tensors) {
    Vector<Real>& vector = result.emplace_back(tensor.values.size());
    std::copy(tensor.values.begin(), tensor.values.end(), vector.begin());
  }
  return result;
}

double narrow(Format format, const Real& x) { return round_to(format, x.convert_to<double>()); }

class ReferenceSubject final : public Subject {
 public:
  explicit ReferenceSubject(unsigned digits) : digits_(digits) {}

  [[nodiscard]] std::string name() const override { return "reference"; }

  [[nodiscard]] Capabilities capabilities() const override {
    return {.formats = {kFormats.begin(), kFormats.end()},
            .any_shape = true,
            .tensor_lists = true,
            .readable_state = true,
            .settable_state = true,
            .sets = {SetKind::box, SetKind::ball, SetKind::half_space, SetKind::simplex}};
  }

  void start(const Rule& rule, Format format, const Tensors& params) override {
    if (!rule.profile.stores_plainly()) {
      throw Unsupported("the reference rounds to nearest, and keeps nothing beside the parameter");
    }
    if (rule.profile.codec) throw Unsupported("the reference does not quantise its state");
    const WorkingPrecision precision(digits_);
    rule_ = rule;
    format_ = format;
    shapes_.clear();
    for (const Tensor& tensor : params) {
      const bool is_filled = formula::Grid(tensor.shape).size == tensor.values.size();
      shapes_.push_back(is_filled ? tensor.shape : std::vector{tensor.values.size()});
    }
    optimizer_ = std::make_unique<ExactOptimizer<Real>>(rule, shapes_, format);
    round_state();
  }

  void step(std::int64_t t, const Settings& settings, Tensors& params,
            const Tensors& grads) override {
    const WorkingPrecision precision(digits_);
    std::vector<Vector<Real>> x = widen(params);
    try {
      running().step(t, settings, x, widen(grads));
    } catch (const program::Undefined& error) {
      throw Unsupported(error.what());
    }
    for (std::size_t j = 0; j < x.size(); ++j) {
      for (Index i = 0; i < x[j].size(); ++i) params[j].values[i] = narrow(format_, x[j][i]);
    }
    round_state();
  }

  [[nodiscard]] Tensors state(Slot slot) const override {
    const auto& optimizer = running();
    if (!keeps(rule_, slot)) throw Unsupported("the rule has no state " + rule_.name_of(slot));
    Tensors result(shapes_.size());
    for (std::size_t j = 0; j < shapes_.size(); ++j) {
      result[j].shape = state_shape(rule_, slot, shapes_[j]).value_or(result[j].shape);
      for (const Real& value : optimizer.state(j, slot))
        result[j].values.push_back(value.convert_to<double>());
    }
    return result;
  }

  void set_state(Slot slot, const Tensors& values) override {
    require_same_sizes(state(slot), values, "the state arrays");
    const WorkingPrecision precision(digits_);
    for (std::size_t j = 0; j < values.size(); ++j) {
      std::ranges::transform(values[j].values, running().state(j, slot).begin(),
                             [](double value) { return Real(value); });
    }
    if (slot == Slot::buffer) running().mark_buffer_loaded();
  }

 private:
  [[nodiscard]] ExactOptimizer<Real>& running() const {
    if (!optimizer_) throw InputError("the subject has not been started");
    return *optimizer_;
  }

  void round_state() {
    for (std::size_t j = 0; j < shapes_.size(); ++j) {
      for (const Slot slot : kSlots) {
        for (Real& value : running().state(j, slot))
          value = Real(narrow(rule_.profile.state[slot].value_or(format_), value));
      }
    }
  }

  unsigned digits_;
  Rule rule_;
  Format format_ = Format::float64;
  std::vector<std::vector<std::size_t>> shapes_;
  std::unique_ptr<ExactOptimizer<Real>> optimizer_;
};

}  // namespace

std::unique_ptr<Subject> make_subject(unsigned digits) {
  return std::make_unique<ReferenceSubject>(digits);
}

}  // namespace truestep::reference
