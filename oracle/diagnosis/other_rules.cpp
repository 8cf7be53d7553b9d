// The optimizer is right, for another rule or another arithmetic.

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/diagnosis/hypotheses.h"
#include "truestep/oracle/variants/siblings.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::oracle::hypotheses {
namespace {

/// ", as in keras.adam and tf.adam", if libraries compute the sibling.
std::string its_libraries(const Rule& rule, const Rule& sibling, const Trace& trace) {
  constexpr std::size_t shown = 3;
  std::vector<std::string> names;
  const Axes wanted = essential_axes(trace.tensors.front().loudest(sibling), true);
  for (const Dialect& dialect : all_dialects()) {
    const Rule theirs = trace.tensors.front().loudest(ported(rule, dialect, true));
    if (names.size() == shown || dialect.name == rule.dialect ||
        essential_axes(theirs, true) != wanted)
      continue;
    names.push_back(std::string(dialect.name) + (dialect.tested ? "" : " (untested)"));
  }
  return names.empty() ? "" : ", as in " + join(names, " or ");
}

Hypothesis with_profile(std::string cause, const std::string& words,
                        const std::function<void(Profile&)>& change) {
  return {std::move(cause), "with " + words,
          [=](Rule& rule, Trace& /*trace*/) { change(rule.profile); }};
}

void add_state_formats(const JudgedTrace& failing, List& list) {
  std::vector<Slot> kept;
  std::ranges::copy_if(kSlots, std::back_inserter(kept),
                       [&](Slot slot) { return keeps(active_axes(failing.rule), slot); });
  for (const Format format : {Format::float32, Format::bfloat16, Format::float16}) {
    const std::string name = to_string(format);
    for (const Slot slot : kept) {
      list.push_back(with_profile(fmt::format("{} is kept in {}", to_string(slot), name),
                                  fmt::format("state.{}={}", to_string(slot), name),
                                  [=](Profile& p) { p.state[slot] = format; }));
    }
    if (kept.size() < 2) continue;
    list.push_back(with_profile("the state is kept in " + name, "state=" + name,
                                [=](Profile& p) { p.state.values.fill(format); }));
  }
}

}  // namespace

List other_axes(const JudgedTrace& failing) {
  List list;
  const Axes from = failing.rule.axes;
  for (const Sibling& sibling : siblings_of(failing.rule, *failing.trace)) {
    const auto apply = [from, to = sibling.rule.axes](Rule& rule, Trace& /*trace*/) {
      for (const Axis& axis : axes_of(from)) {
        if (axis.get(rule.axes) == axis.get(from)) axis.set(rule.axes, axis.get(to));
      }
    };
    if (failing.rejects({"", "", apply})) continue;
    const bool lacks_a_part =
        sibling.change.ends_with("=none") || sibling.change.ends_with("=minimize");
    list.push_back(
        {sibling.meaning +
             (lacks_a_part ? "" : its_libraries(failing.rule, sibling.rule, *failing.trace)),
         "with " + sibling.change, apply});
  }
  if (failing.rule.set.kind == SetKind::box) {
    list.push_back({"it does not project onto the box", "with set=none",
                    [](Rule& rule, Trace& /*trace*/) { rule.set = {}; }});
  }
  return list;
}

List other_dialects(const JudgedTrace& failing) {
  List list;
  const Rule& rule = failing.rule;
  for (const bool same_settings : {true, false}) {
    for (const Dialect& dialect : all_dialects()) {
      const bool needs_whole_tensors = dialect.axes.accumulator == Accumulator::norm ||
                                       (dialect.axes.factored && !rule.axes.factored);
      if (dialect.name == rule.dialect || needs_whole_tensors) continue;
      const auto apply = [&dialect, same_settings](Rule& as, Trace& /*trace*/) {
        as = ported(as, dialect, same_settings);
      };
      if (failing.rejects({"", "", apply})) continue;
      const Rule other = ported(rule, dialect, same_settings);
      const std::string cause = join(differences(rule, other, *failing.trace), ", and ");
      if (cause.empty() || std::ranges::count(list, cause, &Hypothesis::cause) > 0) continue;
      list.push_back({cause,
                      "as " + to_string(other) + (dialect.tested ? "" : "; " + dialect.caveat()),
                      apply});
    }
  }
  return list;
}

List other_arithmetic(const JudgedTrace& failing) {
  List list{with_profile("something, such as lr, is rounded to float32", "scalars=float32",
                         [](Profile& p) { p.scalars = Format::float32; }),
            with_profile("part of the arithmetic is in float32", "compute=float32",
                         [](Profile& p) { p.compute = Format::float32; }),
            with_profile("the old state is multiplied in its own format", "narrow_product=true",
                         [](Profile& p) { p.narrow_product = true; })};
  add_state_formats(failing, list);
  const auto storing = [&](const char* cause, const char* words, Rounding param, Rounding state) {
    list.push_back(with_profile(cause, words, [=](Profile& p) {
      p.rounding = param;
      p.state_rounding = state;
    }));
  };
  storing("the store truncates", "rounding=truncate state_rounding=nearest", Rounding::truncate,
          Rounding::nearest);
  storing("every store truncates", "rounding=truncate", Rounding::truncate, Rounding::truncate);
  storing("the store of the state truncates", "state_rounding=truncate", Rounding::nearest,
          Rounding::truncate);
  storing("the store rounds to nearest", "rounding=nearest", Rounding::nearest, Rounding::nearest);
  list.push_back(
      with_profile("nothing keeps what a store loses", "neither master nor kahan", [](Profile& p) {
        p.master.reset();
        p.kahan = false;
      }));
  return list;
}

// These only widen the envelope, so they come last, and the narrowest first.
List approximate_arithmetic(const JudgedTrace& failing) {
  List list;
  const auto offer = [&](const Hypothesis& hypothesis) {
    if (list.empty() && !failing.rejects(hypothesis)) list.push_back(hypothesis);
  };
  offer(with_profile("the errors are those of stochastic rounding", "rounding=stochastic",
                     [](Profile& p) { p.rounding = Rounding::stochastic; }));
  offer(with_profile("the errors are those of hidden master weights", "master=float32",
                     [](Profile& p) { p.master = Format::float32; }));
  for (std::int64_t ulps = 4; ulps <= 4096 && failing.rule.axes.accumulator != Accumulator::none;
       ulps *= 4) {
    offer(with_profile(fmt::format("the errors are within those of approximate divisions and "
                                   "roots, off by {} units in the last place",
                                   ulps),
                       fmt::format("approximate={}", ulps),
                       [=](Profile& p) { p.approximate = ulps; }));
  }
  return list;
}

}  // namespace truestep::oracle::hypotheses
