#include "truestep/fast/kernel_subject.h"

#include <algorithm>

#include "truestep/fast/host_array.h"
#include "truestep/fast/recipe.h"
#include "truestep/fast/storage.h"
#include "truestep/rules/state.h"

namespace truestep::fast {
namespace {

bool is_misaligned(Layout layout) {
  if (layout != Layout::contiguous && layout != Layout::misaligned)
    throw Unsupported("the kernels take contiguous arrays");
  return layout == Layout::misaligned;
}

/// One tensor's memory.
struct HeldTensor {
  HeldTensor(const Rule& rule, const Placement& placement, const Tensor& first)
      : param(first.values, placement.format, is_misaligned(placement.param)),
        grad(first.values, placement.format, is_misaligned(placement.grad)) {
    require_profile(rule, placement.format);
    if (rule.profile.master && info(placement.format).bytes == 2)
      master = HostArray(param.values(), Format::float32, is_misaligned(placement.param));
    for (const Slot slot : kElementSlots) {
      if (!affects_the_step(rule, slot)) continue;
      state[slot] = HostArray(std::vector(is_scalar(rule.axes, slot) ? 1 : first.values.size(),
                                          initial_value(rule, rule.settings, slot).value()),
                              rule.profile.state[slot].value_or(placement.format),
                              is_misaligned(placement.state));
    }
  }

  Buffers buffers(std::uint64_t id) {
    Buffers b{
        .param = param.array(), .grad = grad.const_array(), .master = master.array(), .id = id};
    for (const Slot slot : kElementSlots) b.state(slot) = state[slot].array();
    return b;
  }

  HostArray param, grad, master;
  PerSlot<HostArray> state;
  bool buffer_is_new = true;
};

class KernelSubject final : public Subject {
 public:
  KernelSubject(std::string name, StepFunction step)
      : name_(std::move(name)), step_(std::move(step)) {}

  [[nodiscard]] std::string name() const override { return name_; }

  [[nodiscard]] Capabilities capabilities() const override {
    return {.formats = {kFormats.begin(), kFormats.end()},
            .any_shape = true,
            .tensor_lists = true,
            .readable_state = true,
            .settable_state = true,
            .sets = {SetKind::box},
            .abilities = {Ability::groups, Ability::mixed_dtypes, Ability::missing_gradients,
                          Ability::loss_scaling, Ability::misaligned, Ability::options}};
  }

  void start(const Rule& rule, Format format, const Tensors& params) override {
    start_placed(rule, std::vector(params.size(), Placement{format}), params);
  }

  void start_placed(const Rule& rule, const std::vector<Placement>& placements,
                    const Tensors& params) override {
    recipe_for(rule);
    rule_ = rule;
    first_params_ = params;
    tensors_.clear();
    for (std::size_t j = 0; j < params.size(); ++j)
      tensors_.emplace_back(rule, placements.at(j), params[j]);
  }

  void step(std::int64_t t, const Settings& settings, Tensors& params,
            const Tensors& grads) override {
    Tensors copy = grads;
    answer({std::vector(params.size(), Turn{t, settings})}, params, copy);
  }

  std::string answer(const Request& request, Tensors& params, Tensors& grads) override {
    require_same_sizes(first_params_, params, "the parameters");
    require_same_sizes(first_params_, grads, "the gradients");
    for (std::size_t j = 0; j < tensors_.size(); ++j) {
      tensors_[j].param.assign(params[j].values);
      tensors_[j].grad.assign(grads[j].values);
    }
    const std::vector<Group> groups = groups_of(request);
    if (groups.size() > 1 && rule_.has_global_norm()) {
      throw Unsupported("a global norm covers one call, whose tensors share their settings");
    }
    for (const Group& group : groups) step_group(request, group);
    for (std::size_t j = 0; j < tensors_.size(); ++j) {
      params[j].values = tensors_[j].param.values();
      grads[j].values = tensors_[j].grad.values();
    }
    return "";
  }

  [[nodiscard]] Tensors state(Slot slot) const override {
    if (!affects_the_step(rule_, slot))
      throw Unsupported("the kernel keeps no " + to_string(slot) + " for this rule");
    Tensors values = first_params_;
    for (std::size_t j = 0; j < values.size(); ++j) {
      if (is_scalar(rule_.axes, slot)) values[j].shape.clear();
      values[j].values = tensors_[j].state[slot].values();
    }
    return values;
  }

  void set_state(Slot slot, const Tensors& values) override {
    require_same_sizes(state(slot), values, "the state arrays");
    for (std::size_t j = 0; j < values.size(); ++j) {
      tensors_[j].state[slot].assign(values[j].values);
      if (slot == Slot::buffer) tensors_[j].buffer_is_new = false;
    }
  }

 private:
  /// The tensors that one call can step.
  using Group = std::vector<std::size_t>;

  /// A subject reads a profile as `check` does, so the kernels' own defaults must be overridden.
  [[nodiscard]] Profile profile_of(std::size_t j) const {
    const Format format = tensors_[j].param.const_array().format;
    Profile profile = rule_.profile;
    profile.rounding = profile.param_store();
    if (default_state_format(rule_.axes, format) == format) return profile;
    for (std::optional<Format>& state : profile.state.values) state = state.value_or(format);
    return profile;
  }

  [[nodiscard]] std::vector<Group> groups_of(const Request& request) const {
    std::vector<Group> groups;
    for (std::size_t j = 0; j < tensors_.size(); ++j) {
      const Turn& turn = request.turns.at(j);
      if (!turn.has_gradient) continue;
      const auto same = std::ranges::find_if(groups, [&](const Group& group) {
        const Turn& other = request.turns[group[0]];
        return other.t == turn.t && other.settings.values == turn.settings.values &&
               tensors_[group[0]].buffer_is_new == tensors_[j].buffer_is_new &&
               profile_of(group[0]) == profile_of(j);
      });
      (same == groups.end() ? groups.emplace_back() : *same).push_back(j);
    }
    return groups;
  }

  void step_group(const Request& request, const Group& group) {
    const Turn& turn = request.turns[group[0]];
    Rule now = rule_;
    now.settings = turn.settings;
    now.profile = profile_of(group[0]);
    std::vector<Buffers> buffers;
    for (const std::size_t j : group) buffers.push_back(tensors_[j].buffers(j + 1));
    step_(now, buffers,
          {turn.t, request.grad_scale, request.overflow, tensors_[group[0]].buffer_is_new});
    if (request.overflow || now[Setting::momentum] == 0) return;
    for (const std::size_t j : group) tensors_[j].buffer_is_new = false;
  }

  std::string name_;
  StepFunction step_;
  Rule rule_;
  Tensors first_params_;
  std::vector<HeldTensor> tensors_;
};

}  // namespace

std::unique_ptr<Subject> make_kernel_subject(std::string name, StepFunction step) {
  return std::make_unique<KernelSubject>(std::move(name), std::move(step));
}

}  // namespace truestep::fast
