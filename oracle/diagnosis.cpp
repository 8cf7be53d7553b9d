#include "truestep/oracle/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/formats.h"
#include "truestep/oracle/siblings.h"
#include "truestep/oracle/wording.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

/// The rule that the same arguments would give in another library: its defaults, but the lr and
/// whatever else the user changed.
Rule ported(const Rule& rule, const Dialect& to) {
  const Rule defaults = parse_rule(rule.dialect);
  Rule other = rule;
  other.dialect = to.name;
  const Rule theirs = parse_rule(to.name);
  other.options = theirs.options;
  other.settings = theirs.settings;
  for (auto& [option, on] : other.options) {
    if (const auto ours = rule.options.find(option); ours != rule.options.end()) on = ours->second;
  }
  other.axes = dialect_axes(other);
  for (const Setting setting : kSettings) {
    const bool changed = setting == Setting::lr || rule[setting] != defaults[setting];
    if (changed && accepts(other, setting)) other.settings[setting] = rule.settings[setting];
  }
  return other;
}

std::string how_it_differs(const Rule& rule, const Rule& other, const Trace& trace) {
  std::vector<std::string> clauses = differences(rule, other, trace);
  for (const Setting setting : kSettings) {
    const double ours = uses(active_axes(rule), setting) ? rule[setting] : 0;
    const double theirs = uses(active_axes(other), setting) ? other[setting] : 0;
    if (setting == Setting::lr || ours == theirs) continue;
    clauses.push_back(to_string(setting) + " is " + shortest_decimal(theirs));
  }
  return join(clauses, ", and ");
}

std::optional<std::string> fitting_rule(const Case& data, const Rule& rule) {
  for (const Sibling& sibling : siblings_of(rule, data.trace)) {
    if (!passes(data, sibling.rule)) continue;
    return fmt::format("{}: the whole trace passes with {}", sibling.meaning, sibling.change);
  }
  for (const Dialect& dialect : all_dialects()) {
    if (dialect.name == rule.dialect || dialect.axes.accumulator == Accumulator::norm) continue;
    const Rule other = ported(rule, dialect);
    if (!passes(data, other)) continue;
    return fmt::format("{}: the whole trace passes as {}", how_it_differs(rule, other, data.trace),
                       to_string(other));
  }
  return std::nullopt;
}

std::optional<std::string> fitting_profile(const Case& data, const Rule& rule) {
  std::vector<std::tuple<std::string, std::string, Profile>> candidates;
  const auto add = [&](const std::string& words, const std::string& meaning) -> Profile& {
    return std::get<Profile>(candidates.emplace_back(words, meaning, rule.profile));
  };
  add("scalars=float32", "something, such as lr, is rounded to float32").scalars = Format::float32;
  add("compute=float32", "part of the arithmetic is in float32").compute = Format::float32;
  add("narrow_product=true", "the old state is multiplied in its own format").narrow_product = true;
  for (const Slot slot : kSlots) {
    const auto shows = [&](const TraceTensor& tensor) { return tensor.state[slot].has_value(); };
    if (!keeps(rule.axes, slot) || std::ranges::any_of(data.trace.tensors, shows)) continue;
    for (const Format format : {Format::float32, Format::bfloat16, Format::float16}) {
      add(fmt::format("state.{}={}", to_string(slot), to_string(format)),
          fmt::format("{} is kept in {}", to_string(slot), to_string(format)))
          .state[slot] = format;
    }
  }
  for (const auto& [words, meaning, profile] : candidates) {
    Rule other = rule;
    other.profile = profile;
    if (passes(data, other))
      return fmt::format("{}: the whole trace passes with {}", meaning, words);
  }
  return std::nullopt;
}

std::string where_errors_lie(const Trace& trace, const Tally& tally) {
  std::vector<std::string> facts;
  if (tally.all.param_outside == 0) {
    facts.emplace_back("only the state is wrong, not the parameter");
  } else if (tally.all.outside_and_still == tally.all.param_outside) {
    facts.emplace_back("wherever the parameter is wrong, it did not move at all");
  }
  const auto is_wrong = [](const Counts& counts) { return counts.outside > 0; };
  const auto wrong = static_cast<std::size_t>(std::ranges::count_if(tally.by_tensor, is_wrong));
  if (trace.tensors.size() > 1) {
    facts.push_back(fmt::format("{} of {} tensors have errors", wrong, trace.tensors.size()));
  }
  const std::size_t j = std::ranges::find_if(tally.by_tensor, is_wrong) - tally.by_tensor.begin();
  const TraceTensor& tensor = trace.tensors[j];
  facts.push_back(fmt::format("{}the errors lie in elements {} to {} of {}",
                              tensor.name.empty() ? "" : "in " + quote(tensor.name) + " ",
                              tally.by_tensor[j].lowest_outside, tally.by_tensor[j].highest_outside,
                              tensor.size));
  return join(facts, "; ");
}

bool declares_nothing(const Profile& profile) {
  return profile == Profile{.sum_depth = profile.sum_depth};
}

std::optional<std::string> looser_16_bit_profile(const Case& data, const Rule& rule) {
  for (const TraceTensor& tensor : data.trace.tensors) {
    const Format format = data.options.dtype.value_or(tensor.param.format());
    if (info(format).bytes != 2) continue;
    Rule wide_state = rule;
    wide_state.profile.state.values.fill(Format::float32);
    if (passes(data, wide_state)) return "it passes with float32 state: declare state=float32";

    Rule narrow = rule;
    narrow.profile.compute = format;
    const Judge judge(data.trace, narrow, data.options);
    if (data.rejects(judge, Judge::Evidence::param_or_state)) break;
    // An envelope too wide to say anything is still reason enough not to accuse.
    return fmt::format(
        "the optimizer may round to {0} after every operation, which {1}: declare compute={0} if "
        "it does, or compute=float32 to hold it to one rounding per stored value",
        to_string(format),
        mostly_unjudged(judge.tally(data.sample).all) ? "at these settings could give any result"
                                                      : "would explain it");
  }
  return std::nullopt;
}

}  // namespace

std::string diagnose(const Case& data, const Rule& rule, const Tally& tally, const Witness& first) {
  if (auto fitting = fitting_rule(data, rule)) return *fitting;
  if (auto fitting = fitting_profile(data, rule)) return *fitting;
  std::string evidence = where_errors_lie(data.trace, tally);
  if (first.allowed.name == to_string(Slot::buffer) && find_dialect(rule.dialect).negates_buffer) {
    evidence += "; note that " + rule.dialect + " stores its buffer negated";
  }
  return "unknown, since no sibling rule, other dialect or profile fits; " + evidence;
}

std::optional<std::string> undeclared_arithmetic(const Case& data, const Rule& rule,
                                                 const std::optional<NarrowerDtype>& narrower) {
  const auto looser = [&](const Case& as) {
    return declares_nothing(rule.profile) ? looser_16_bit_profile(as, rule) : std::nullopt;
  };
  if (!narrower) return looser(data);
  JudgeOptions options = data.options;
  options.dtype = narrower->format;
  const Case widened(data.trace, options);
  // Round numbers fit any format by chance, so they need a full pass to be believed.
  const bool explained = narrower->filled ? !widened.rejects(Judge(data.trace, rule, options),
                                                             Judge::Evidence::param_or_state) ||
                                                looser(widened)
                                          : passes(widened, rule);
  if (!explained) return std::nullopt;
  return fmt::format(
      "the parameters look like {0} that was widened to save it: declare --dtype {0}",
      to_string(narrower->format));
}

}  // namespace truestep::oracle
