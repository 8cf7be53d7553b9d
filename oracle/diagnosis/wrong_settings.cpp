// The formula is right, but it is given other settings.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/diagnosis/catalogue.h"
#include "truestep/oracle/diagnosis/free_number.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/text.h"

namespace truestep::oracle::hypotheses {
namespace {

using Misreading = std::function<Number(double)>;

std::vector<Setting> settings_read_by(const Rule& rule) {
  std::vector<Setting> read;
  std::ranges::copy_if(kSettings, std::back_inserter(read), [&](Setting setting) {
    return accepts(rule, setting) && uses(rule, setting) && rule.kind_of(setting) != Kind::size;
  });
  return read;
}

bool is_given_by_step(const Trace& trace, Setting setting) {
  return std::ranges::any_of(
      trace.tensors, [&](const TraceTensor& tensor) { return tensor.columns[setting] != nullptr; });
}

double value_asked(const Symptoms& symptoms, Setting setting) {
  const auto& column = symptoms.tensor().columns[setting];
  return column ? column->values[symptoms.first().row] : symptoms.failing().rule[setting];
}

/// Each of these settings acts as `as` makes it.
Hypothesis misreading(const Symptoms& symptoms, std::string id, std::string text,
                      const std::vector<Setting>& settings, const Misreading& as) {
  const auto apply = [=](Rule& rule, Trace& trace) {
    for (const Setting setting : settings) {
      if (is_given_by_step(trace, setting))
        map_setting(rule, trace, setting, [&](double x, auto&&...) { return as(x).value(); });
      rule.settings[setting] = as(rule[setting]);
    }
  };
  Hypothesis hypothesis{std::move(id), std::move(text), apply, "with"};
  const Rule& claimed = symptoms.failing().rule;
  bool can_be_spelled = true;
  for (const Setting setting : settings) {
    const Number value = as(value_asked(symptoms, setting));
    can_be_spelled &= !is_given_by_step(*symptoms.failing().trace, setting) &&
                      is_in_range(claimed.kind_of(setting), value.value());
    hypothesis.spelling += fmt::format(" {}={}", claimed.name_of(setting), value.text());
    hypothesis.parts.insert(claimed.name_of(setting));
  }
  if (!can_be_spelled) hypothesis.spelling.clear();
  return hypothesis;
}

Hypothesis stale(const Rule& claimed, std::string id, std::string text,
                 const std::vector<Setting>& settings) {
  const auto apply = [=](Rule& rule, Trace& trace) {
    for (const Setting setting : settings) {
      if (!is_given_by_step(trace, setting)) continue;
      map_setting(rule, trace, setting, [&](double value, const TraceTensor& tensor, auto) {
        return tensor.columns[setting] ? tensor.columns[setting]->values.front() : value;
      });
    }
  };
  Hypothesis hypothesis{std::move(id), std::move(text), apply};
  for (const Setting setting : settings) hypothesis.parts.insert(claimed.name_of(setting));
  return hypothesis;
}

void add_misreadings(const Symptoms& symptoms, Setting setting, List& list) {
  const Rule& rule = symptoms.failing().rule;
  const std::string name = rule.name_of(setting);
  const double asked = value_asked(symptoms, setting);
  const auto add = [&](const std::string& detail, const std::string& how, int digits,
                       const std::function<double(double)>& as) {
    if (as(asked) == asked) return;
    list.push_back(
        misreading(symptoms, id_of("setting", name + detail),
                   fmt::format("{} {}, so {:.7g} acts as {:.7g}", name, how, asked, as(asked)),
                   {setting}, [=](double value) { return Number::binary(as(value)); }));
    list.back().digits = digits;
  };
  const auto off = [](double /*value*/) { return 0.0; };
  if (setting == Setting::clip_threshold) {
    add("", "is ignored, or too high to act", 0, off);
  } else {
    add("-ignored", "is ignored", 0, off);
  }
  // One value cannot confirm a function, so these give way to a round number that fits as well.
  for (const Format format : {Format::bfloat16, Format::float16}) {
    const double rounded = round_to(format, asked);
    add("-rounded", "is rounded to " + to_string(format), rounded == 0 || rounded == 1 ? 0 : 2,
        [=](double value) { return round_to(format, value); });
  }
  if (rule.kind_of(setting) == Kind::iterations) {
    add("", "is one too few", 1, [](double value) { return value - 1; });
    add("", "is one too many", 1, [](double value) { return value + 1; });
    for (int count = 1; count <= 12; ++count)
      add("", "is fixed", 1, [=](double /*value*/) { return count; });
  }
  add("", "is squared", 3, [](double value) { return value * value; });
  if (rule.kind_of(setting) == Kind::weight || setting == Setting::dampening)
    add("", "weights the wrong term", 3, [](double value) { return 1 - value; });
}

double truncated_to(Format format, double value) {
  if (value == 0) return 0;
  const double spacing = std::ldexp(2 * info(format).unit_roundoff, std::ilogb(value));
  return std::trunc(value / spacing) * spacing;
}

/// As when a whole warm-up is skipped.
void add_ignored_counts(const Symptoms& symptoms, std::vector<Setting> counts, List& list) {
  const Rule& rule = symptoms.failing().rule;
  std::erase_if(counts,
                [&](Setting one) { return rule.kind_of(one) != Kind::count || rule[one] == 0; });
  if (counts.size() < 2) return;
  std::vector<std::string> names;
  names.reserve(counts.size());
  for (const Setting count : counts) names.push_back(rule.name_of(count));
  list.push_back(misreading(symptoms, "setting/counts-ignored",
                            join(names, " and ") + " are ignored, and act as 0", counts,
                            [](double /*value*/) { return Number(); }));
}

void add_fixed_coefficients(const Rule& rule, std::vector<Setting> read, List& list) {
  std::erase_if(read, [&](Setting one) { return rule.kind_of(one) != Kind::coefficient; });
  if (read.size() < 2) return;
  const auto apply = [read, typed = rule.formula](Rule& as, Trace& trace) {
    for (const Setting setting : read) {
      as.settings[setting] = typed->settings[setting].default_value.value();
      for (TraceTensor& tensor : trace.tensors) tensor.columns[setting] = nullptr;
    }
  };
  list.push_back({"setting/coefficients-ignored",
                  "the iteration has the default coefficients, whatever it is given", apply});
  for (const Setting setting : read) list.back().parts.insert(rule.name_of(setting));
}

/// Several settings at once, as when a kernel takes them in the parameter's format.
void add_narrow_settings(const Symptoms& symptoms, const std::vector<Setting>& read, List& list) {
  std::vector<Setting> betas = read;
  const Rule& rule = symptoms.failing().rule;
  std::erase_if(betas, [&](Setting s) { return rule.kind_of(s) != Kind::weight; });
  const bool may_correct =
      rule.formula ? !betas.empty() : rule.axes.corrects_m() || rule.axes.corrects_v();
  const std::size_t others = list.size();
  for (const Format format : {Format::bfloat16, Format::float16}) {
    for (const auto& [verb, narrow] :
         {std::pair{"rounded", &round_to}, {"truncated", &truncated_to}}) {
      const std::string how = fmt::format("are {} to {}", verb, to_string(format));
      const auto as = [format, narrow = narrow](double value) { return narrow(format, value); };
      const auto as_number = [as](double value) { return Number::binary(as(value)); };
      if (!betas.empty()) {
        list.push_back(
            misreading(symptoms, "setting/betas-rounded", "the betas " + how, betas, as_number));
      }
      if (may_correct) {
        list.push_back({"setting/betas-rounded-in-averages",
                        "the betas " + how + " in the averages, but not in the corrections",
                        [as](Rule& /*rule*/, Trace& trace) {
                          for (TraceTensor& tensor : trace.tensors) tensor.quirks.averaging = as;
                        },
                        "",
                        {"beta1", "beta2"}});
      }
      list.push_back(
          misreading(symptoms, "setting/all-rounded", "the settings " + how, read, as_number));
    }
  }
  for (Hypothesis& hypothesis : std::span(list).subspan(others)) hypothesis.digits = 2;
}

Hypothesis swapped(const Trace& trace, const Rule& rule, Setting a, Setting b) {
  const bool by_step = is_given_by_step(trace, a) || is_given_by_step(trace, b);
  const std::string first = rule.name_of(a), second = rule.name_of(b);
  return {rule.kind_of(a) == Kind::weight ? "setting/betas-swapped" : "setting/swapped",
          fmt::format("{} and {} are swapped", first, second),
          [=](Rule& as, Trace& changed) {
            std::swap(as.settings[a], as.settings[b]);
            for (TraceTensor& tensor : changed.tensors)
              std::swap(tensor.columns[a], tensor.columns[b]);
          },
          by_step ? ""
                  : fmt::format("with {}={} {}={}", first, rule.settings[b].text(), second,
                                rule.settings[a].text()),
          {first, second}};
}

}  // namespace

List misread_settings(const Symptoms& symptoms) {
  List list;
  const Rule& rule = symptoms.failing().rule;
  const std::vector<Setting> read = settings_read_by(rule);
  for (const Setting setting : read) {
    const std::string name = rule.name_of(setting);
    if (symptoms.tensor().columns[setting]) {
      list.push_back(stale(rule, id_of("setting", name + "-stale"),
                           name + " is stale, and keeps its value from the first step", {setting}));
    }
    add_misreadings(symptoms, setting, list);
  }
  if (std::ranges::any_of(read, [&](Setting s) { return symptoms.tensor().columns[s] != nullptr; }))
    list.push_back(stale(rule, "setting/all-stale",
                         "the settings are stale, and keep their values from the first step",
                         read));
  add_narrow_settings(symptoms, read, list);
  add_ignored_counts(symptoms, read, list);
  add_fixed_coefficients(rule, read, list);
  for (const Setting a : read) {
    for (const Setting b : read) {
      const bool are_alike =
          rule.kind_of(a) == rule.kind_of(b) && (rule.formula || rule.kind_of(a) == Kind::weight);
      if (a < b && are_alike) list.push_back(swapped(*symptoms.failing().trace, rule, a, b));
    }
  }
  return list;
}

List fitted_settings(const Symptoms& symptoms) {
  List list;
  const auto offer = [&](double value, const FreeNumber& number) {
    std::ranges::move(roundings_of(value, symptoms, number), std::back_inserter(list));
  };
  const Rule& rule = symptoms.failing().rule;
  for (const Setting setting : settings_read_by(rule)) {
    const std::string name = rule.name_of(setting);
    const std::string id = id_of("setting", name);
    const double asked = value_asked(symptoms, setting);
    const bool is_beta = rule.kind_of(setting) == Kind::weight;
    const FreeNumber fixed{
        std::abs(asked), is_beta || rule.kind_of(setting) == Kind::momentum,
        [&](const Number& size) {
          Number value = asked < 0 ? Number::binary(-size.value()) : size;
          return misreading(symptoms, id,
                            fmt::format("{} acts as {}, not {:.7g}", name, value.text(), asked),
                            {setting}, [=](double /*asked*/) { return value; });
        }};
    if (rule.kind_of(setting) == Kind::coefficient)
      std::ranges::move(mistypings_of(symptoms, fixed), std::back_inserter(list));
    const FreeNumber factor{
        1, false, [&](const Number& times) {
          return misreading(
              symptoms, id, fmt::format("{} acts as {} times its value", name, times.text()),
              {setting}, [by = times.value()](double value) { return Number::binary(by * value); });
        }};
    const std::optional<double> value = estimate(symptoms, fixed);
    if (value) offer(*value, fixed);
    if (symptoms.tensor().columns[setting]) {
      if (const auto times = estimate(symptoms, factor)) offer(*times, factor);
    } else if (value && asked != 0) {
      offer(*value / std::abs(asked), factor);
    }
    if (value || !is_beta || (!rule.formula && rule.axes.numerator != Numerator::sign)) continue;
    // A sign has no slope, so the rates in use are tried.
    for (const char* rate :
         {"0.5", "0.8", "0.85", "0.9", "0.95", "0.98", "0.99", "0.995", "0.999"}) {
      list.push_back(fixed.at(Number::decimal(rate)));
      list.back().digits = 2;
    }
  }
  return list;
}

}  // namespace truestep::oracle::hypotheses
