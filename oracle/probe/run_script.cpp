#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/probe/script.h"
#include "truestep/oracle/subjects/external.h"
#include "truestep/reference/schedules.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/state.h"

namespace truestep::oracle {
namespace {

using Values = std::vector<double>;

void append(Values& to, const Values& row) { to.insert(to.end(), row.begin(), row.end()); }

bool same_values(const Values& a, const Values& b) {
  return std::ranges::equal(
      a, b, [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); });
}

/// One tensor's rows, in the paired layout.
struct Log {
  struct Pair {
    Values before, after;
  };

  Values steps, grad;
  Pair param;
  PerSetting<Values> settings;
  PerSlot<Pair> state;
  PerSlot<Values> latest_state;
  PerSlot<Pair> scales;  ///< of state that is shown as codes
};

class ScriptRunner {
 public:
  ScriptRunner(Subject& subject, const Script& script)
      : subject_(subject), script_(script), logs_(script.start.size()) {
    Rule& rule = result_.rule = script.rule;
    rule.schedule = rule.beta1_schedule = Schedule::constant;
    rule.horizon = 0;
    result_.last = script.start;
    for (const Slot slot : kSlots) is_hidden_[slot] = !keeps(rule, slot);
    for (std::size_t j = 0; j < logs_.size(); ++j) {
      for (const Slot slot : kSlots) {
        const auto shape = state_shape(rule, slot, script.start[j].shape);
        if (shape)
          logs_[j].latest_state[slot].assign(io::count_elements(*shape),
                                             initial_value(rule, rule.settings, slot).value());
      }
    }
  }

  Outcome run() {
    if (script_.threads > 0) subject_.renew(script_.threads);
    start(result_.rule);
    for (std::size_t k = 0; k < script_.steps.size(); ++k) {
      if (k > 0 && k == script_.resume_after) resume();
      if (k > 0 && k == script_.jump_after) jump_to(script_.steps[k].request.turns[0].t);
      take(script_.steps[k]);
    }
    for (std::size_t j = 0; j < logs_.size(); ++j) write_trace(j);
    result_.trace.metadata = trace_metadata(result_.rule);
    if (script_.jump_after > 0) result_.trace.metadata["count_was_set"] = "true";
    return std::move(result_);
  }

 private:
  void start(Rule told) {
    told.profile = script_.told_profile.value_or(told.profile);
    subject_.start_placed(told, script_.placements, script_.start);
  }

  [[nodiscard]] PerSlot<Tensors> shown_state() const {
    PerSlot<Tensors> shown;
    if (!subject_.capabilities().readable_state) return shown;
    for (const Slot slot : kSlots) {
      try {
        if (!is_hidden_[slot]) shown[slot] = subject_.state(slot);
      } catch (const Unsupported&) {
        is_hidden_[slot] = true;
      }
    }
    return shown;
  }

  [[nodiscard]] bool shows_codes() const {
    return std::ranges::any_of(logs_, [](const Log& log) {
      return std::ranges::any_of(log.scales.values,
                                 [](const Log::Pair& one) { return !one.after.empty(); });
    });
  }

  // The new optimizer takes a step of its own first, so that it has something to cache.
  void resume() {
    const bool has_checkpoints = subject_.capabilities().has(Ability::checkpoints);
    const PerSlot<Tensors> saved = shown_state();
    if (!has_checkpoints && shows_codes())
      throw Unsupported("codes cannot be loaded into a subject");
    if (has_checkpoints) subject_.save();
    Rule other = result_.rule;
    other.settings = script_.built_with;
    Tensors params = script_.start;
    Tensors grads = script_.steps[0].grads;
    start(other);
    subject_.answer({std::vector(params.size(), Turn{1, other.settings})}, params, grads);
    if (has_checkpoints) return subject_.load();
    for (const Slot slot : kSlots) {
      if (!saved[slot].empty()) {
        subject_.set_state(slot, saved[slot]);
      } else if (affects_the_step(result_.rule, slot) && !logs_[0].latest_state[slot].empty()) {
        throw Unsupported("the subject does not show " + result_.rule.name_of(slot) +
                          ", so that cannot be saved");
      }
    }
  }

  // A subject that counts for itself takes the step number only along with loaded state.
  void jump_to(std::int64_t t) {
    subject_.set_count(t - 1);
    const Profile& profile = result_.rule.profile;
    if (!subject_.capabilities().settable_state || profile.master || profile.kahan || shows_codes())
      return;
    const PerSlot<Tensors> saved = shown_state();
    for (const Slot slot : kSlots) {
      if (!saved[slot].empty()) subject_.set_state(slot, saved[slot]);
    }
  }

  [[nodiscard]] Request scheduled(Request request) const {
    const Rule& rule = script_.rule;
    for (Turn& turn : request.turns) {
      for (const auto& [setting, schedule] :
           {std::pair{Setting::lr, rule.schedule}, {Setting::beta1, rule.beta1_schedule}}) {
        Number& value = turn.settings[setting];
        if (schedule != Schedule::constant)
          value =
              Number::binary(reference::scheduled(value.value(), schedule, rule.horizon)(turn.t));
      }
    }
    return request;
  }

  void take(const Script::Step& step) {
    const Request request = scheduled(step.request);
    Tensors sent = step.grads;
    for (Tensor& tensor : sent) {
      for (double& value : tensor.values) value *= request.grad_scale;
    }
    if (request.overflow) sent[0].values[0] = HUGE_VAL;
    Tensors params = result_.last;
    Tensors grads = sent;
    if (const std::string written = subject_.answer(request, params, grads); !written.empty())
      note_fault({"memory/out-of-bounds", written});
    const auto same_size = [](const Tensor& a, const Tensor& b) {
      return a.values.size() == b.values.size();
    };
    if (!std::ranges::equal(params, result_.last, same_size))
      throw SubjectFailure("it changed the size of a tensor");

    PerSlot<Tensors> state = shown_state();
    state[Slot::buffer] = with_stored_sign(result_.rule, Slot::buffer, state[Slot::buffer]);
    PerSlot<Tensors> scales;
    for (const Slot slot : kSlots) {
      if (result_.rule.profile.codec && !state[slot].empty()) scales[slot] = subject_.scales(slot);
    }
    for (std::size_t j = 0; j < params.size(); ++j) {
      const Turn& turn = request.turns[j];
      if (turn.has_gradient && !request.overflow) {
        record(j, turn, step.grads[j].values, params[j].values, state, scales);
        weigh_gradient(sent[j].values, step.grads[j].values, grads[j].values);
      } else if (!same_values(params[j].values, result_.last[j].values)) {
        result_.took_a_forbidden_step = true;
        note_fault(
            request.overflow
                ? Cause{"gradient/overflow-ignored",
                        "it ignores the overflow flag: the parameter changes in a step that must "
                        "be skipped"}
                : Cause{"gradient/missing-ignored", "it changes a tensor that has no gradient"});
      }
      // A NaN would leave every later step unjudged.
      for (std::size_t i = 0; i < params[j].values.size(); ++i) {
        const double x = params[j].values[i];
        result_.wrote_nan |= std::isnan(x);
        if (std::isfinite(x)) result_.last[j].values[i] = x;
      }
    }
  }

  void note_fault(Cause fault) {
    if (!result_.fault) result_.fault = std::move(fault);
  }

  void weigh_gradient(const Values& sent, const Values& unscaled, const Values& left) {
    if (same_values(left, sent)) return;
    if (same_values(left, unscaled)) {
      result_.note = "the subject stores the unscaled gradient, as PyTorch's fused optimizers do";
    } else if (subject_.capabilities().has(Ability::writes_gradient)) {
      result_.note = "the subject changes the gradient, as it says that it may";
    } else {
      note_fault(
          {"gradient/overwritten",
           "it overwrites the caller's gradient; if that is by design, declare writes_gradient"});
    }
  }

  void record(std::size_t j, const Turn& turn, const Values& grad, const Values& param,
              const PerSlot<Tensors>& state, const PerSlot<Tensors>& scales) {
    Log& log = logs_[j];
    log.steps.push_back(static_cast<double>(turn.t));
    append(log.grad, grad);
    append(log.param.before, result_.last[j].values);
    append(log.param.after, param);
    for (const Setting setting : kSettings)
      log.settings[setting].push_back(turn.settings[setting].value());
    for (const Slot slot : kSlots) {
      if (state[slot].size() <= j || state[slot][j].values.size() != log.latest_state[slot].size())
        continue;
      if (j < scales[slot].size() && !scales[slot][j].values.empty())
        record_scales(log, slot, scales[slot][j].values);
      append(log.state[slot].before, log.latest_state[slot]);
      append(log.state[slot].after, log.latest_state[slot] = state[slot][j].values);
    }
  }

  // Before step 1, each element has the code of 1 and each block the initial value as its scale.
  void record_scales(Log& log, Slot slot, const Values& scales) const {
    auto& [before, after] = log.scales[slot];
    if (after.empty()) {
      before.assign(scales.size(), log.latest_state[slot].front());
      std::ranges::fill(log.latest_state[slot], result_.rule.profile.codec.value().code_of_one());
    } else {
      before.insert(before.end(), after.end() - std::min(std::ssize(scales), std::ssize(after)),
                    after.end());
    }
    append(after, scales);
  }

  // Undeclared state beside 16-bit weights is float32, if its values show that.
  [[nodiscard]] Format state_format(Slot slot, Format param, const Values& values) const {
    if (const auto declared = result_.rule.profile.state[slot]) return *declared;
    const auto fits = [&](double x) {
      return std::isnan(x) || round_to(param, x) == round_to(Format::float32, x);
    };
    return info(param).bytes == 2 && !std::ranges::all_of(values, fits) ? Format::float32 : param;
  }

  void write_trace(std::size_t j) {
    const Log& log = logs_[j];
    if (log.grad.empty()) return;
    const std::string prefix = logs_.size() == 1 ? "" : fmt::format("{}/", j);
    const auto put = [&](const std::string& name, io::Shape shape, Format format,
                         const Values& values) {
      shape.insert(shape.begin(), log.steps.size());
      result_.trace.by_name[prefix + name] = io::Array::of(shape, format, values);
    };
    const io::Shape& shape = script_.start[j].shape;
    const Format format = script_.placements[j].format;
    const Rule& rule = result_.rule;
    put("step", {}, Format::float64, log.steps);
    put("grad", shape, format, log.grad);
    put("param", shape, format, log.param.before);
    put("new_param", shape, format, log.param.after);
    for (const Setting setting : kSettings) {
      if (std::ranges::count(log.settings[setting], rule[setting]) == std::ssize(log.steps))
        continue;
      put("settings/" + rule.name_of(setting), {}, Format::float64, log.settings[setting]);
    }
    for (const Slot slot : kSlots) {
      const Log::Pair& pair = log.state[slot];
      if (pair.after.empty() ||
          pair.after.size() != log.steps.size() * log.latest_state[slot].size())
        continue;
      const io::Shape own = state_shape(rule, slot, shape).value();
      const bool is_coded = !log.scales[slot].after.empty();
      const Format kept = is_coded || is_quantised(rule, slot, io::count_elements(shape))
                              ? Format::float32
                              : state_format(slot, format, pair.after);
      if (is_coded) {
        const auto& [before, after] = log.scales[slot];
        const io::Shape blocks{after.size() / log.steps.size()};
        put(rule.name_of(slot) + "_scale", blocks, Format::float32, before);
        put("new_" + rule.name_of(slot) + "_scale", blocks, Format::float32, after);
      }
      put(rule.name_of(slot), own, kept, pair.before);
      put("new_" + rule.name_of(slot), own, kept, pair.after);
    }
  }

  Subject& subject_;
  const Script& script_;
  std::vector<Log> logs_;
  mutable PerSlot<bool> is_hidden_;
  Outcome result_;
};

}  // namespace

Outcome run_script(Subject& subject, const Script& script) {
  return ScriptRunner(subject, script).run();
}

}  // namespace truestep::oracle
