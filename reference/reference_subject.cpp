#include "truestep/reference/reference_subject.h"

#include "truestep/reference/factored_optimizer.h"
#include "truestep/reference/template_optimizer.h"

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
    factored_ = rule.axes.factored ? make_factored_subject(digits_) : nullptr;
    if (factored_) return factored_->start(rule, format, params);
    const WorkingPrecision precision(digits_);
    rule_ = rule;
    format_ = format;
    shapes_.clear();
    std::vector<Index> sizes;
    for (const Tensor& tensor : params) {
      shapes_.push_back(tensor.shape);
      sizes.push_back(std::ssize(tensor.values));
    }
    optimizer_ = std::make_unique<TemplateOptimizer<Real>>(rule, sizes);
    round_state();
  }

  void step(std::int64_t t, const Settings& settings, Tensors& params,
            const Tensors& grads) override {
    if (factored_) return factored_->step(t, settings, params, grads);
    const WorkingPrecision precision(digits_);
    std::vector<Vector<Real>> x = widen(params);
    running().step(t, settings, x, widen(grads));
    for (std::size_t j = 0; j < x.size(); ++j) {
      for (Index i = 0; i < x[j].size(); ++i) params[j].values[i] = narrow(format_, x[j][i]);
    }
    round_state();
  }

  [[nodiscard]] Tensors state(Slot slot) const override {
    if (factored_) return factored_->state(slot);
    const auto& optimizer = running();
    if (!keeps(rule_.axes, slot)) throw Unsupported("the rule has no state " + to_string(slot));
    Tensors result;
    for (std::size_t j = 0; j < shapes_.size(); ++j) {
      Tensor& tensor = result.emplace_back(Tensor{shapes_[j], {}});
      for (const PerSlot<Real>& element : optimizer.state(j)) {
        tensor.values.push_back(element[slot].convert_to<double>());
      }
      if (is_scalar(rule_.axes, slot)) {
        tensor.shape.clear();
        tensor.values.resize(1);
      }
    }
    return result;
  }

  void set_state(Slot slot, const Tensors& values) override {
    if (factored_) return factored_->set_state(slot, values);
    require_same_sizes(state(slot), values, "the state arrays");
    const WorkingPrecision precision(digits_);
    for (std::size_t j = 0; j < values.size(); ++j) {
      const auto elements = running().state(j);
      for (std::size_t i = 0; i < elements.size(); ++i) {
        elements[i][slot] = Real(values[j].values[is_scalar(rule_.axes, slot) ? 0 : i]);
      }
    }
    if (slot == Slot::buffer) running().mark_buffer_loaded();
  }

 private:
  [[nodiscard]] TemplateOptimizer<Real>& running() const {
    if (!optimizer_) throw InputError("the subject has not been started");
    return *optimizer_;
  }

  void round_state() {
    for (std::size_t j = 0; j < shapes_.size(); ++j) {
      for (PerSlot<Real>& element : running().state(j)) {
        for (const Slot slot : kElementSlots) {
          element[slot] = Real(narrow(rule_.profile.state[slot].value_or(format_), element[slot]));
        }
      }
    }
  }

  unsigned digits_;
  Rule rule_;
  Format format_ = Format::float64;
  std::vector<std::vector<std::size_t>> shapes_;
  std::unique_ptr<TemplateOptimizer<Real>> optimizer_;
  std::unique_ptr<Subject> factored_;  ///< takes over for Adafactor
};

}  // namespace

std::unique_ptr<Subject> make_subject(unsigned digits) {
  return std::make_unique<ReferenceSubject>(digits);
}

}  // namespace truestep::reference
