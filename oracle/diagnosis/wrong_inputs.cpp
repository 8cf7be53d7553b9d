// The formula is right, but it is given the wrong count, settings, state or gradient.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/diagnosis/hypotheses.h"
#include "truestep/oracle/judge/excerpt.h"
#include "truestep/oracle/trace/layout.h"
#include "truestep/oracle/variants/fit.h"
#include "truestep/rules/rule_string.h"

namespace truestep::oracle::hypotheses {
namespace {

Position first_failure(const JudgedTrace& failing) {
  return failing.tally.first_outside.value_or(Position{1});
}

const TraceTensor& failing_tensor(const JudgedTrace& failing) {
  return failing.trace->tensors[first_failure(failing).tensor];
}

std::vector<Setting> settings_read_by(const Rule& rule) {
  std::vector<Setting> read;
  std::ranges::copy_if(kSettings, std::back_inserter(read), [&](Setting setting) {
    return accepts(rule, setting) && uses(rule.axes, setting) && setting != Setting::min_factored;
  });
  return read;
}

Hypothesis misreading(std::string cause, Setting setting, const std::function<double(double)>& as) {
  return {std::move(cause), kOnceAllowedFor, [=](Rule& rule, Trace& trace) {
            map_setting(rule, trace, setting, [&](double value, auto&&...) { return as(value); });
          }};
}

Hypothesis stale(std::string cause, const std::vector<Setting>& settings) {
  return {std::move(cause), kOnceAllowedFor, [=](Rule& /*rule*/, Trace& trace) {
            for (TraceTensor& tensor : trace.tensors) {
              for (const Setting setting : settings) {
                if (!tensor.columns[setting]) continue;
                Column column = *tensor.columns[setting];
                std::ranges::fill(column.values, double{column.values.front()});
                tensor.columns[setting] = std::make_shared<const Column>(column);
              }
            }
          }};
}

void add_misreadings(Setting setting, double asked, List& list) {
  const std::string name = to_string(setting);
  const auto add = [&](const std::string& how, const std::function<double(double)>& as) {
    list.push_back(misreading(
        fmt::format("{} {}, so {:.7g} acts as {:.7g}", name, how, asked, as(asked)), setting, as));
  };
  add("is ignored", [](double /*value*/) { return 0.0; });
  for (const Format format : {Format::bfloat16, Format::float16}) {
    add("is rounded to " + to_string(format),
        [=](double value) { return round_to(format, value); });
  }
  add("is squared", [](double value) { return value * value; });
  if (setting == Setting::beta1 || setting == Setting::beta2 || setting == Setting::dampening) {
    add("weights the wrong term", [](double value) { return 1 - value; });
  } else {
    add("is applied twice", [](double value) { return 2 * value; });
  }
}

Hypothesis swapped_betas() {
  return {"beta1 and beta2 are swapped", kOnceAllowedFor, [](Rule& rule, Trace& trace) {
            std::swap(rule.settings[Setting::beta1], rule.settings[Setting::beta2]);
            for (TraceTensor& tensor : trace.tensors)
              std::swap(tensor.columns[Setting::beta1], tensor.columns[Setting::beta2]);
          }};
}

Hypothesis forgetting(std::string cause, const std::vector<Slot>& slots, std::int64_t at,
                      bool and_the_count) {
  return {std::move(cause), kOnceAllowedFor, [=](Rule& /*rule*/, Trace& trace) {
            for (TraceTensor& tensor : trace.tensors) {
              for (const Slot slot : slots) {
                tensor.state[slot].reset();
                tensor.quirks.lost_at[slot] = at;
              }
              if (and_the_count)
                tensor.quirks.counter = [at](std::int64_t t) { return t < at ? t : t - at + 1; };
            }
          }};
}

/// The gradient, or else the parameter, lies in this layout and is walked as if contiguous.
Hypothesis ignoring_strides(Layout layout, bool of_the_gradient) {
  const auto apply = [=](Rule& /*rule*/, Trace& trace) {
    constexpr std::size_t most_values = 1 << 22;
    for (TraceTensor& tensor : trace.tensors) {
      if (tensor.grad.size() > most_values || tensor.shape.size() < 2) continue;
      const std::vector<std::size_t> offsets = offsets_of(layout, tensor.shape);
      const std::vector<double> given = tensor.grad.values();
      std::vector<double> met(given.size());
      for (std::size_t k = 0; k < given.size(); ++k) {
        const std::size_t lies_at = k - k % tensor.size + offsets[k % tensor.size];
        met[of_the_gradient ? lies_at : k] = given[of_the_gradient ? k : lies_at];
      }
      tensor.grad = io::Array::of(tensor.grad.shape(), tensor.grad.type().format, met);
    }
  };
  return {fmt::format("strides are ignored, so a {} {} is read as if it were contiguous",
                      layout == Layout::transposed ? "transposed" : "channels-last",
                      of_the_gradient ? "gradient" : "parameter"),
          "once the gradient is permuted", apply};
}

}  // namespace

Hypothesis counting(
    std::string cause,
    const std::function<std::int64_t(const std::string& tensor, std::int64_t t)>& counter) {
  return {std::move(cause), kOnceAllowedFor, [=](Rule& /*rule*/, Trace& trace) {
            for (TraceTensor& tensor : trace.tensors) {
              tensor.quirks.counter = [counter, name = tensor.name](std::int64_t t) {
                return std::max<std::int64_t>(counter(name, t), 0);
              };
            }
          }};
}

Hypothesis distorting(std::string cause, const std::function<double(double)>& distorted) {
  return {std::move(cause), kOnceAllowedFor, [=](Rule& /*rule*/, Trace& trace) {
            for (TraceTensor& tensor : trace.tensors) tensor.quirks.gradient = distorted;
          }};
}

List wrong_counters(const JudgedTrace& failing) {
  List list;
  const auto add = [&](const std::string& how,
                       const std::function<std::int64_t(std::int64_t)>& count) {
    list.push_back(counting("the step counter " + how, [=](const std::string& /*tensor*/,
                                                           std::int64_t t) { return count(t); }));
  };
  add("never advances", [](std::int64_t /*t*/) { return 1; });
  for (const int offset : {-1, 1, 2, 3}) {
    add(fmt::format("is offset by {:+}, so it starts at {}", offset, 1 + offset),
        [=](std::int64_t t) { return t + offset; });
  }
  add("advances twice in each step", [](std::int64_t t) { return 2 * t; });
  add("advances twice in each step, from 1", [](std::int64_t t) { return 2 * t - 1; });
  const std::int64_t at = first_failure(failing).step;
  for (const auto& [limit, as] :
       {std::pair{127, "int8"}, {255, "uint8"}, {256, "bfloat16"}, {2048, "float16"}}) {
    if (limit >= at) break;
    add(fmt::format("saturates at {}, as one kept in {} does", limit, as),
        [limit = limit](std::int64_t t) { return std::min<std::int64_t>(t, limit); });
  }
  add("wraps around at 256", [](std::int64_t t) { return t % 256; });
  if (at > 1)
    add(fmt::format("starts again at step {}", at),
        [=](std::int64_t t) { return t < at ? t : t - at + 1; });
  return list;
}

List misread_settings(const JudgedTrace& failing) {
  List list;
  const std::vector<Setting> read = settings_read_by(failing.rule);
  const TraceTensor& tensor = failing_tensor(failing);
  const Settings asked = tensor.settings_at(failing.rule, first_failure(failing).row);
  const bool varies = std::ranges::any_of(
      read, [&](Setting setting) { return tensor.columns[setting] != nullptr; });
  for (const Setting setting : read) {
    if (tensor.columns[setting])
      list.push_back(stale(
          to_string(setting) + " is stale, and keeps its value from the first step", {setting}));
    if (asked[setting].value() != 0) add_misreadings(setting, asked[setting].value(), list);
  }
  if (varies)
    list.push_back(
        stale("the settings are stale, and keep their values from the first step", read));
  list.push_back(swapped_betas());
  return list;
}

List fitted_settings(const JudgedTrace& failing) {
  List list;
  const std::optional<Trace> sample =
      sample_trace(failing.data, failing.rule, first_failure(failing).tensor);
  if (!sample) return list;
  const SettingsFit fit(*sample);
  const TraceTensor& tensor = failing_tensor(failing);
  for (const Setting setting : settings_read_by(failing.rule)) {
    const bool per_step = tensor.columns[setting] != nullptr;
    const double asked = per_step ? 1 : failing.rule[setting];
    Rule rule = failing.rule;
    rule.settings[setting] = Number::binary(asked);
    fit.refine(rule, {setting});
    const std::string name = to_string(setting);
    const auto offer_the_shortest = [&](const std::function<Hypothesis(int digits)>& at) {
      for (int digits = 1; digits <= 7; ++digits) {
        if (failing.rejects(at(digits))) continue;
        list.push_back(at(digits));
        break;
      }
    };
    if (!per_step) {
      offer_the_shortest([&](int digits) {
        const Number value = shortened(setting, rule[setting], digits);
        Hypothesis fixed =
            misreading(fmt::format("{} acts as {}, not {:.7g}", name, value.text(), asked), setting,
                       [=](double /*value*/) { return value.value(); });
        fixed.change = fmt::format("with {}={}", name, value.text());
        return fixed;
      });
    }
    if (asked == 0) continue;
    offer_the_shortest([&](int digits) {
      const Number factor = shortened(Setting::lr, rule[setting] / asked, digits);
      return misreading(fmt::format("{} acts as {} times its value", name, factor.text()), setting,
                        [=](double value) { return factor.value() * value; });
    });
  }
  return list;
}

List lost_state(const JudgedTrace& failing) {
  List list;
  std::vector<Slot> kept;
  for (const Slot slot : kSlots) {
    if (!keeps(active_axes(failing.rule), slot)) continue;
    kept.push_back(slot);
    list.push_back(
        forgetting(to_string(slot) + " is never written back", {slot}, Quirks::kAlways, false));
  }
  if (kept.empty()) return list;
  list.push_back(forgetting("the state is never written back", kept, Quirks::kAlways, false));
  const std::int64_t at = first_failure(failing).step;
  list.push_back(forgetting(fmt::format("the state is lost before step {}", at), kept, at, false));
  list.push_back(forgetting(fmt::format("the state and the step counter are lost before step {}, "
                                        "as in a resume that loads neither",
                                        at),
                            kept, at, true));
  return list;
}

List misread_gradients(const JudgedTrace& failing) {
  List list;
  for (const Format format : {Format::bfloat16, Format::float16}) {
    list.push_back(distorting("the gradient is rounded to " + to_string(format),
                              [=](double g) { return round_to(format, g); }));
  }
  list.push_back(distorting("the gradient is clipped to [-1, 1]",
                            [](double g) { return std::clamp(g, -1.0, 1.0); }));
  const std::size_t rank = failing_tensor(failing).shape.size();
  for (const bool of_the_gradient : {true, false}) {
    if (rank > 1) list.push_back(ignoring_strides(Layout::transposed, of_the_gradient));
    if (rank > 2) list.push_back(ignoring_strides(Layout::channels_last, of_the_gradient));
  }
  return list;
}

}  // namespace truestep::oracle::hypotheses
