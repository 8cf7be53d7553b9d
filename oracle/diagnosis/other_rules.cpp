// The optimizer is right, for another rule or another arithmetic.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/diagnosis/catalogue.h"
#include "truestep/oracle/variants/siblings.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/state.h"
#include "truestep/rules/text.h"

namespace truestep::oracle::hypotheses {
namespace {

/// The part of the update that an axis or a setting belongs to.
std::string part_with(const std::string& name) {
  static const std::map<std::string, std::string> parts{{"numerator", "beta1"},
                                                        {"accumulator", "beta2"},
                                                        {"correction", "count"},
                                                        {"eps_scale", "eps"},
                                                        {"start", "eps"},
                                                        {"floor", "eps"},
                                                        {"power", "gamma"},
                                                        {"first_step", "dampening"},
                                                        {"decay", "weight_decay"},
                                                        {"direction", "gradient"},
                                                        {"decay_scale", "weight_decay"}};
  const auto found = parts.find(name);
  return found == parts.end() ? name : found->second;
}

/// ", as in keras.adam and tf.adam", if libraries compute the sibling.
std::string its_libraries(const Rule& rule, const Rule& sibling, const TraceTensor& tensor) {
  constexpr std::size_t shown = 3;
  std::vector<std::string> names;
  const Axes wanted = essential_axes(tensor.loudest(sibling), true);
  for (const Dialect& dialect : axes_dialects()) {
    const Rule theirs = tensor.loudest(ported(rule, dialect, true));
    if (names.size() == shown || dialect.name == rule.dialect ||
        essential_axes(theirs, true) != wanted)
      continue;
    names.push_back(std::string(dialect.name) + (dialect.tested ? "" : " (untested)"));
  }
  return names.empty() ? "" : ", as in " + join(names, " or ");
}

/// A clamp leaves its limit in the parameter.
void add_clamp(const Symptoms& symptoms, List& list) {
  const auto wrong = std::ranges::find_if(symptoms.readings(), &Reading::is_outside);
  if (wrong == symptoms.readings().end() || wrong->slot || !std::isnormal(wrong->seen)) return;
  const std::string limit =
      shortest_decimal(std::abs(wrong->seen), symptoms.tensor().param.format());
  const Constraint box{SetKind::box, {Number::decimal("-" + limit), Number::decimal(limit)}};
  list.push_back({"formula/projection",
                  fmt::format("the parameter is clamped to [-{0}, {0}]", limit),
                  [box](Rule& as, Trace& /*trace*/) { as.set = box; },
                  "with set=" + to_string(box),
                  {"set"},
                  2});
}

void add_state_formats(const Rule& rule, List& list) {
  std::vector<Slot> kept;
  std::ranges::copy_if(kSlots, std::back_inserter(kept), [&](Slot slot) {
    return rule.formula ? keeps(rule, slot) : keeps(active_axes(rule), slot);
  });
  for (const Format format : {Format::float32, Format::bfloat16, Format::float16}) {
    const std::string name = to_string(format);
    for (const Slot slot : kept) {
      list.push_back(with_profile("arithmetic/state-format",
                                  fmt::format("{} is kept in {}", rule.name_of(slot), name),
                                  fmt::format("state.{}={}", rule.name_of(slot), name),
                                  [=](Profile& p) { p.state[slot] = format; }));
    }
    if (kept.size() < 2) continue;
    list.push_back(with_profile("arithmetic/state-format", "the state is kept in " + name,
                                "state=" + name, [=](Profile& p) { p.state.values.fill(format); }));
  }
}

/// Gives a rule this one axis or setting of the other's.
std::function<void(Rule&)> adopting(const Departure& one, const Rule& other) {
  return [=](Rule& rule) {
    for (const Setting setting : kSettings) {
      if (one.is_setting && one.name == to_string(setting))
        rule.settings[setting] = Number::binary(effective_value(other, setting));
    }
    for (const Axis& axis : axes_of(rule.axes)) {
      if (!one.is_setting && one.name == axis.name) axis.set(rule.axes, axis.get(other.axes));
    }
  };
}

}  // namespace

List other_axes(const Symptoms& symptoms) {
  List list;
  const Rule& rule = symptoms.failing().rule;
  if (rule.formula) return list;
  for (const Sibling& sibling : siblings_of(rule, symptoms.part())) {
    // Other runs of a probe have other options, whose axes stay.
    const auto apply = [from = rule.axes, to = sibling.rule.axes](Rule& as, Trace& /*trace*/) {
      for (const Axis& axis : axes_of(from)) {
        if (axis.get(as.axes) == axis.get(from)) axis.set(as.axes, axis.get(to));
      }
    };
    Hypothesis hypothesis{id_of("formula", sibling.axis),
                          sibling.meaning,
                          apply,
                          "with " + sibling.change,
                          {part_with(sibling.axis)}};
    if (symptoms.refute(hypothesis)) continue;
    if (!sibling.removes_a_part)
      hypothesis.text += its_libraries(rule, sibling.rule, symptoms.tensor());
    list.push_back(std::move(hypothesis));
  }
  if (rule.set.kind == SetKind::box) {
    list.push_back({"formula/projection",
                    "it does not project onto the box",
                    [](Rule& as, Trace& /*trace*/) { as.set = {}; },
                    "with set=none",
                    {"set"}});
  } else if (rule.set.kind == SetKind::everything && !rule.axes.factored) {
    add_clamp(symptoms, list);
  }
  return list;
}

List other_dialects(const Symptoms& symptoms) {
  List list;
  const Rule& rule = symptoms.failing().rule;
  if (rule.formula) return list;
  std::vector<std::pair<Axes, Settings>> tried{{rule.axes, rule.settings}};
  for (const bool same_settings : {true, false}) {
    for (const Dialect& dialect : axes_dialects()) {
      const bool needs_whole_tensors = dialect.axes.accumulator == Accumulator::norm ||
                                       (dialect.axes.factored && !rule.axes.factored);
      if (dialect.name == rule.dialect || needs_whole_tensors) continue;
      const Rule other = ported(rule, dialect, same_settings);
      if (std::ranges::count(tried, std::pair(other.axes, other.settings)) > 0) continue;
      tried.emplace_back(other.axes, other.settings);
      if (symptoms.refute({.apply = [&](Rule& as, Trace& /*trace*/) { as = other; }})) continue;
      Hypothesis hypothesis{
          .apply = [&dialect, same_settings](
                       Rule& as, Trace& /*trace*/) { as = ported(as, dialect, same_settings); },
          .spelling = "as " + to_string(other) + (dialect.tested ? "" : "; " + dialect.caveat())};
      for (const Departure& one : departures(rule, other, symptoms.part())) {
        hypothesis.besides.push_back(
            {id_of(one.is_setting ? "setting" : "formula", one.name), one.clause});
        if (other.axes.factored == rule.axes.factored)
          hypothesis.changes.push_back(adopting(one, other));
        hypothesis.parts.insert(part_with(one.name));
        ++hypothesis.digits;
      }
      if (hypothesis.besides.empty()) continue;
      hypothesis.id = hypothesis.besides.front().id;
      hypothesis.text = hypothesis.besides.front().text;
      hypothesis.besides.erase(hypothesis.besides.begin());
      list.push_back(std::move(hypothesis));
    }
  }
  return list;
}

List other_arithmetic(const Symptoms& symptoms) {
  List list;
  add_state_formats(symptoms.failing().rule, list);
  const auto storing = [&](const char* id, const char* text, const char* words, Rounding param,
                           Rounding state) {
    list.push_back(with_profile(id, text, words, [=](Profile& p) {
      p.rounding = param;
      p.state_rounding = state;
    }));
    list.back().rounds_towards_zero = param == Rounding::truncate || state == Rounding::truncate;
  };
  const char* const truncates = "arithmetic/truncation";
  storing(truncates, "the store truncates", "rounding=truncate state_rounding=nearest",
          Rounding::truncate, Rounding::nearest);
  storing(truncates, "the store of the state truncates", "state_rounding=truncate",
          Rounding::nearest, Rounding::truncate);
  storing(truncates, "every store truncates", "rounding=truncate", Rounding::truncate,
          Rounding::truncate);
  storing("arithmetic/nearest", "the store rounds to nearest", "rounding=nearest",
          Rounding::nearest, Rounding::nearest);
  list.push_back(with_profile("arithmetic/no-residual", "nothing keeps what a store loses",
                              "neither master nor kahan", [](Profile& p) {
                                p.master.reset();
                                p.kahan = false;
                              }));
  return list;
}

}  // namespace truestep::oracle::hypotheses
