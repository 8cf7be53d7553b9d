#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/compare/diff.h"
#include "truestep/oracle/compare/variants.h"
#include "truestep/oracle/variants/siblings.h"

namespace truestep::oracle {
namespace {

/// Carries a rule's settings over to one choice of another dialect's options.
class Translator {
 public:
  Translator(const Rule& from, Rule to)
      : from_(with_one_spelling_of_eps(from)), wanted_(essential_axes(from_, true)) {
    Rule& rule = result.rule = std::move(to);
    if (from.axes.factored != rule.axes.factored) {
      rule.settings[Setting::lr] = from.settings[Setting::lr];
      remark(Agreement::impossible, "only one of them is Adafactor");
      return;
    }
    copy_settings();
    const Axes reached = essential_axes(with_one_spelling_of_eps(rule), true);
    for (const Axis& axis : axes_of(reached)) {
      if (axis.get(reached) != axis.get(wanted_)) bridge(axis, reached);
    }
  }

  Translation result;

 private:
  void remark(Agreement agreement, std::string why) {
    result.agreement = std::max(result.agreement, agreement);
    result.remaining.push_back(std::move(why));
  }
  void set(Setting setting, double value) {
    result.rule.settings[setting] = Number::decimal(fmt::format("{:.14g}", value));
  }

  void copy_settings() {
    Rule& rule = result.rule;
    rule.schedule = from_.schedule;
    rule.horizon = from_.horizon;
    rule.set = from_.set;
    if (uses(rule.axes, Setting::beta1)) rule.beta1_schedule = from_.beta1_schedule;
    if (rule.axes.accumulator == Accumulator::norm) rule.norm_scope = from_.norm_scope;
    for (const Setting setting : kSettings) {
      const bool is_read = uses(active_axes(from_), setting);
      if (accepts(rule, setting) && is_read) {
        rule.settings[setting] = from_.settings[setting];
      } else if (accepts(rule, setting) && setting != Setting::beta2 &&
                 setting != Setting::min_scale) {
        set(setting, effective_value(from_, setting));
      } else if (is_read && uses(wanted_, setting) && uses(active_axes(rule), setting) &&
                 from_[setting] != rule[setting]) {
        do_without(setting);
      }
    }
    if (wanted_.eps == EpsPlace::inside && accepts(rule, Setting::eps_root) &&
        from_[Setting::eps_root] == 0) {
      std::swap(rule.settings[Setting::eps], rule.settings[Setting::eps_root]);
    }
  }

  void do_without(Setting setting) {
    const std::string lacks = result.rule.dialect + " has no " + to_string(setting);
    if (setting == Setting::dampening) {
      set(Setting::lr, from_[Setting::lr] * (1 - from_[Setting::dampening]));
      remark(Agreement::approximate, lacks + ", so lr takes its factor");
    } else if (setting == Setting::initial_accumulator || setting == Setting::eps_root) {
      remark(Agreement::approximate,
             lacks + ", which matters until the squared gradients outweigh it");
    } else {
      remark(Agreement::impossible, lacks);
    }
  }

  /// Why a difference on this axis is small, after converting what can be; empty if it is not.
  std::string approximation(std::string_view axis, const Axes& reached) {
    const double eps = from_[Setting::eps];
    const bool decoupled = wanted_.decouples_decay() && reached.decouples_decay();
    if (axis == "eps" && wanted_.eps != EpsPlace::none && reached.eps != EpsPlace::none) {
      set(Setting::eps, wanted_.eps == EpsPlace::inside ? std::sqrt(eps) : eps * eps);
      return "eps is on the other side of the root, which changes the divisor by at most a factor "
             "sqrt 2";
    }
    if (axis == "decay_scale" && decoupled && from_[Setting::lr] > 0 &&
        wanted_.decay_scale != DecayScale::step && reached.decay_scale != DecayScale::step) {
      set(Setting::weight_decay,
          from_[Setting::weight_decay] *
              std::pow(from_[Setting::lr], wanted_.decay_scale == DecayScale::lr ? 1 : -1));
      result.needs_a_constant_lr = true;
      return "only one scales its decay by lr, so they agree only while lr is constant";
    }
    if (axis == "eps" || axis == "floor" || axis == "start")
      return "they treat eps differently, which shows only on tiny gradients";
    if (axis == "eps_scale")
      return "one adds eps before bias correction, where at first it acts as eps/sqrt(1 - beta2); "
             "they agree as t grows";
    if (axis == "correction") return "their bias corrections differ; they agree as t grows";
    if (axis == "lr") {
      result.needs_a_constant_lr = true;
      return "only one accumulates lr into its buffer, so they agree only while lr is constant, "
             "unless you rescale B's buffer at each change (see \"Port a configuration\" in the "
             "manual)";
    }
    if (axis == "first_step") return "only one dampens its first step; momentum forgets that";
    if (axis == "sign_of_zero") return "they differ where the sign's argument is exactly 0";
    if (axis == "decay" && decoupled)
      return "one decays after the step, which shortens it by a share lr weight_decay";
    if (axis == "max" && wanted_.maximum != Maximum::none && reached.maximum != Maximum::none) {
      return "one takes its maximum after bias correction, so an early gradient can weigh more for "
             "ever";
    }
    if (axis == "parameter_scale" && wanted_.parameter_scale != ParameterScale::off &&
        reached.parameter_scale != ParameterScale::off) {
      return "one takes the parameter's size after decay, which shortens the step by a share lr "
             "weight_decay";
    }
    if (axis == "parameter_scale" && wanted_.parameter_scale == ParameterScale::off) {
      set(Setting::min_scale, 1);
      return "B scales a tensor's step by its weights' RMS if that is above 1, and A never does";
    }
    if (axis == "step_size" && wanted_.step_size == StepSize::lr &&
        reached.step_size == StepSize::capped)
      return "B's rate is at most 1 / sqrt t, so they agree only for the first 1 / lr^2 steps";
    return "";
  }

  /// In the long run, a heavy ball multiplies decay through the gradient by 1 / (1 - momentum).
  void allow_for_momentum_in_the_decay(const Axes& reached) {
    if (wanted_.decouples_decay() && wanted_.decay_scale == DecayScale::lr &&
        reached.decay == Decay::l2 && reached.accumulator == Accumulator::none &&
        from_[Setting::momentum] < 1)
      set(Setting::weight_decay, from_[Setting::weight_decay] * (1 - from_[Setting::momentum]));
  }

  void bridge(const Axis& axis, const Axes& reached) {
    if (axis.name == "decay") allow_for_momentum_in_the_decay(reached);
    if (const std::string why = approximation(axis.name, reached); !why.empty())
      return remark(Agreement::approximate, why);
    remark(Agreement::impossible, fmt::format("in A, {}; in {}, {}", axis.value_in(wanted_).meaning,
                                              result.rule.dialect, axis.value_in(reached).meaning));
  }

  Rule from_;
  Axes wanted_;
};

}  // namespace

Translation translate(const Rule& rule, const std::string& dialect) {
  require_axes(rule, "a translation");
  std::vector<Translation> tried;
  require_axes(defaults_of(find_dialect(dialect)), "a translation");
  for (const Rule& variant : with_every_option(find_dialect(dialect))) {
    tried.push_back(Translator(rule, variant).result);
    if (accepts(variant, Setting::initial_accumulator))
      tried.push_back(Translator(with_eps_in_the_sum(rule), variant).result);
  }
  return std::ranges::min(tried, {}, [](const Translation& one) {
    return std::pair(one.agreement, one.remaining.size());
  });
}

}  // namespace truestep::oracle
