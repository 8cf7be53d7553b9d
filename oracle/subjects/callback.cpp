#include "truestep/oracle/subjects/callback.h"

#include <dlfcn.h>

#include <algorithm>
#include <cfenv>
#include <deque>
#include <optional>
#include <utility>

#include "truestep/oracle/subjects/external.h"
#include "truestep/oracle/subjects/placed_array.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/float_environment.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/state.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

/// What a truestep_settings points to.
struct NamedSettings {
  NamedSettings(const Rule& rule, const Settings& settings) : all(told_settings(rule, settings)) {
    for (const auto& [option, on] : told_options(rule)) all.emplace_back(option, on ? 1 : 0);
    for (const auto& [name, value] : all) {
      names.push_back(name.c_str());
      values.push_back(value);
    }
  }

  std::vector<std::pair<std::string, double>> all;
  std::vector<const char*> names;
  std::vector<double> values;
};

truestep_settings c_settings(const Rule& rule, const Settings& settings,
                             const NamedSettings& named) {
  const auto get = [&](Setting setting) { return told(rule, settings, setting); };
  const CommonOptions on(rule);
  using enum Setting;
  return {get(lr),
          get(beta1),
          get(beta2),
          get(eps),
          get(eps_root),
          get(Setting::gamma),
          get(weight_decay),
          get(momentum),
          get(dampening),
          get(lr_decay),
          get(initial_accumulator),
          get(post_decay),
          get(beta2_power),
          get(min_scale),
          get(clip_threshold),
          get(min_factored),
          on.amsgrad,
          on.nesterov,
          on.centered,
          on.maximize,
          static_cast<std::int32_t>(named.names.size()),
          named.names.data(),
          named.values.data()};
}

/// One tensor's memory.
struct PlacedTensor {
  PlacedTensor(const Rule& rule, const Placement& placement, const Tensor& start)
      : param(start.shape, placement.format, placement.param),
        grad(start.shape, placement.format, placement.grad) {
    const io::Shape& given = start.shape;
    const bool huge = placement.param == Layout::huge;
    const io::Shape told = param.told_shape();
    shape.assign(told.begin(), told.end());
    size = static_cast<std::int64_t>(io::count_elements(told));
    for (const Slot slot : kSlots) {
      // What the rule does not keep is there too, for a subject that serves several rules.
      const auto kept = state_shape(rule, slot, given, huge ? 0 : formula::kEverySetting);
      if (!kept && (huge || slot > Slot::mean)) continue;
      const io::Shape own = kept.value_or(given);
      const bool is_dequantised = kept && is_quantised(rule, slot, io::count_elements(given));
      state[slot].emplace(
          own,
          is_dequantised ? Format::float32 : rule.profile.state[slot].value_or(placement.format),
          own == given ? placement.state : Layout::contiguous);
      std::vector<double> values(io::count_elements(own), starting_value(rule, slot, 0));
      for (std::size_t i = 0; !has_a_plain_start(rule, slot) && own == given && i < values.size();
           ++i)
        values[i] = starting_value(rule, slot, start.values[i]);
      state[slot]->write(values);
      if (!kept) continue;
      names[slot] = rule.name_of(slot);
      by_name.push_back(state[slot]->view());
      sizes.push_back(static_cast<std::int64_t>(io::count_elements(state[slot]->told_shape())));
      state_names.push_back(names[slot].c_str());
    }
  }
  PlacedTensor(const PlacedTensor&) = delete;
  PlacedTensor& operator=(const PlacedTensor&) = delete;

  [[nodiscard]] truestep_tensor view(const Turn& turn, const truestep_settings& settings) const {
    const auto of = [&](Slot slot) { return state[slot] ? state[slot]->view() : truestep_array{}; };
    truestep_array gradient = grad.view();
    if (!turn.has_gradient) gradient.data = nullptr;
    using enum Slot;
    return {turn.t,
            size,
            static_cast<std::int32_t>(shape.size()),
            shape.data(),
            &settings,
            param.view(),
            gradient,
            of(m),
            of(v),
            of(vmax),
            of(buffer),
            of(mean),
            of(row),
            of(col),
            static_cast<std::int32_t>(by_name.size()),
            state_names.data(),
            by_name.data(),
            sizes.data()};
  }

  [[nodiscard]] std::string damage() const {
    std::vector<std::string> damaged;
    if (!param.has_its_guards()) damaged.emplace_back("the parameter");
    if (!grad.has_its_guards()) damaged.emplace_back("the gradient");
    for (const Slot slot : kSlots) {
      if (state[slot] && !state[slot]->has_its_guards())
        damaged.push_back(names[slot].empty() ? to_string(slot) : names[slot]);
    }
    return out_of_bounds(damaged);
  }

  std::vector<std::int64_t> shape;
  std::int64_t size = 0;
  PlacedArray param, grad;
  PerSlot<std::optional<PlacedArray>> state;
  PerSlot<std::string> names;  ///< of the state that the rule keeps
  std::vector<const char*> state_names;
  std::vector<truestep_array> by_name;
  std::vector<std::int64_t> sizes;
};

class CallbackSubject final : public ExternalSubject {
 public:
  CallbackSubject(std::string name, unsigned dtypes, unsigned features, StepCallback step)
      : name_(std::move(name)), step_(std::move(step)) {
    std::fegetenv(&environment_);
    const auto has = [&](unsigned bit) { return (features & bit) != 0; };
    can_ = {.any_shape = true,
            .tensor_lists = has(TRUESTEP_TENSOR_LISTS),
            .readable_state = has(TRUESTEP_SHOWS_STATE) || has(TRUESTEP_LOADS_STATE),
            .settable_state = has(TRUESTEP_LOADS_STATE),
            .abilities = {Ability::huge, Ability::large}};
    for (const Format format : kFormats) {
      if ((dtypes >> static_cast<int>(format) & 1U) != 0) can_.formats.push_back(format);
    }
    for (const auto& [bit, ability] : {std::pair{TRUESTEP_GROUPS, Ability::groups},
                                       {TRUESTEP_MIXED_DTYPES, Ability::mixed_dtypes},
                                       {TRUESTEP_MISSING_GRADIENTS, Ability::missing_gradients},
                                       {TRUESTEP_LOSS_SCALING, Ability::loss_scaling},
                                       {TRUESTEP_STRIDES, Ability::strides},
                                       {TRUESTEP_MISALIGNED, Ability::misaligned},
                                       {TRUESTEP_OPTIONS, Ability::options},
                                       {TRUESTEP_WRITES_GRADIENT, Ability::writes_gradient}}) {
      if (has(bit)) can_.abilities.insert(ability);
    }
  }

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] Capabilities capabilities() const override { return can_; }

  void start_placed(const Rule& rule, const std::vector<Placement>& placements,
                    const Tensors& params) override {
    const DefaultFloatEnvironment ours;
    if (params.size() != 1 && !can_.tensor_lists)
      throw Unsupported(name_ + " takes one tensor at a time");
    rule_ = rule;
    rule_text_ = to_short_string(rule);
    first_params_ = params;
    tensors_.clear();
    for (std::size_t j = 0; j < params.size(); ++j) {
      const Format format = placements.at(j).format;
      if (std::ranges::count(can_.formats, format) == 0)
        throw Unsupported(name_ + " has no " + to_string(format));
      if (io::count_elements(params[j].shape) != params[j].values.size())
        throw InputError("a tensor's values do not fill its shape");
      tensors_.emplace_back(rule, placements[j], params[j]);
    }
    is_fresh_ = true;
    is_loaded_ = false;
  }

  std::string answer(const Request& request, Tensors& params, Tensors& grads) override {
    const DefaultFloatEnvironment ours;
    require_same_sizes(first_params_, params, "the parameters");
    require_same_sizes(first_params_, grads, "the gradients");
    std::deque<NamedSettings> named;
    std::vector<truestep_settings> settings(tensors_.size());
    std::vector<truestep_tensor> views(tensors_.size());
    std::vector<const truestep_tensor*> pointers;
    for (std::size_t j = 0; j < tensors_.size(); ++j) {
      tensors_[j].param.write(params[j].values);
      tensors_[j].grad.write(grads[j].values);
      settings[j] = c_settings(rule_, request.turns.at(j).settings,
                               named.emplace_back(rule_, request.turns.at(j).settings));
      views[j] = tensors_[j].view(request.turns[j], settings[j]);
      pointers.push_back(&views[j]);
    }
    call({rule_text_.c_str(), std::exchange(is_fresh_, false), std::exchange(is_loaded_, false),
          request.overflow, static_cast<std::int32_t>(pointers.size()), pointers.data(),
          request.grad_scale, rule_.formula ? rule_.formula->text.c_str() : nullptr});
    std::string damage;
    for (std::size_t j = 0; j < tensors_.size(); ++j) {
      params[j] = tensors_[j].param.read();
      grads[j] = tensors_[j].grad.read();
      if (damage.empty()) damage = tensors_[j].damage();
    }
    return damage;
  }

  [[nodiscard]] Tensors state(Slot slot) const override {
    if (!can_.readable_state || !keeps(rule_, slot)) return Subject::state(slot);
    const DefaultFloatEnvironment ours;
    Tensors values(tensors_.size());
    for (std::size_t j = 0; j < tensors_.size(); ++j) {
      const auto& placed = tensors_[j].state[slot];
      if (placed && !tensors_[j].names[slot].empty()) values[j] = placed->read();
    }
    return with_stored_sign(rule_, slot, values);
  }

  void set_state(Slot slot, const Tensors& values) override {
    if (!can_.settable_state) return Subject::set_state(slot, values);
    const DefaultFloatEnvironment ours;
    require_same_sizes(state(slot), values, "the state arrays");
    const Tensors stored = with_stored_sign(rule_, slot, values);
    for (std::size_t j = 0; j < tensors_.size(); ++j) {
      if (!stored[j].values.empty()) tensors_[j].state[slot].value().write(stored[j].values);
    }
    is_loaded_ = true;
  }

 private:
  void call(const truestep_request& request) {
    const DefaultFloatEnvironment restored_afterwards;
    std::fesetenv(&environment_);
    const char* refusal = nullptr;
    try {
      refusal = step_(request);
    } catch (const std::exception& error) {
      throw SubjectFailure("it threw an exception: " + quote(error.what()));
    }
    if (refusal != nullptr) throw Unsupported("the subject says " + quote(refusal));
  }

  std::string name_;
  StepCallback step_;
  std::fenv_t environment_{};
  Capabilities can_;
  Rule rule_;
  std::string rule_text_;
  Tensors first_params_;
  std::deque<PlacedTensor> tensors_;
  bool is_fresh_ = true, is_loaded_ = false;
};

}  // namespace

std::string out_of_bounds(const std::vector<std::string>& names) {
  if (names.empty()) return "";
  return "it writes out of bounds, to the guard bytes around " + join(names, ", ");
}

std::unique_ptr<Subject> callback_subject(std::string name, unsigned dtypes, unsigned features,
                                          StepCallback step) {
  return std::make_unique<CallbackSubject>(std::move(name), dtypes, features, std::move(step));
}

std::unique_ptr<Subject> callback_subject(const truestep_subject& subject) {
  if (subject.abi < 1 || subject.abi > TRUESTEP_ABI) {
    throw InputError("the subject has ABI " + std::to_string(subject.abi) +
                     ", but this truestep has ABI " + std::to_string(TRUESTEP_ABI));
  }
  if (subject.step == nullptr) throw InputError("the subject has no step function");
  if (subject.dtypes == 0) throw InputError("the subject names no dtype, such as TRUESTEP_FLOAT32");
  return callback_subject(subject.name == nullptr ? "a callback" : subject.name, subject.dtypes,
                          subject.features, [subject](const truestep_request& request) {
                            return subject.step(subject.context, &request);
                          });
}

// A library that was built with fast math may switch flushing on as it loads, and keeps that.
std::unique_ptr<Subject> library_subject(const std::filesystem::path& path) {
  const DefaultFloatEnvironment restored_afterwards;
  void* const library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    throw InputError("cannot load the library: " +
                     printable(dlerror()));  // NOLINT(concurrency-mt-unsafe): per thread
  const auto get =
      reinterpret_cast<decltype(&truestep_get_subject)>(dlsym(library, "truestep_get_subject"));
  if (get == nullptr)
    throw InputError(quote(path.string()) + " does not export truestep_get_subject");
  const truestep_subject* const subject = get();
  if (subject == nullptr) throw InputError("truestep_get_subject returned NULL");
  return callback_subject(*subject);
}

}  // namespace truestep::oracle
