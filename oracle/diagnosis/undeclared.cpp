#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/diagnosis/diagnosis.h"
#include "truestep/rules/rule_string.h"

namespace truestep::oracle {
namespace {

std::optional<Format> narrow_format(const JudgedTrace& judged) {
  for (const TraceTensor& tensor : judged.trace->tensors) {
    const Format format = judged.data.options.dtype.value_or(tensor.param.format());
    if (info(format).bytes == 2) return format;
  }
  return std::nullopt;
}

Hypothesis declaring(const std::string& words) {
  const Profile declared = parse_rule("paper.gd " + words).profile;
  return {"", words, [=](Rule& rule, Trace& /*trace*/) {
            const std::int64_t depth = rule.profile.sum_depth;
            rule.profile = declared;
            rule.profile.sum_depth = depth;
          }};
}

}  // namespace

std::optional<std::string> looser_profile(JudgedTraces traces) {
  std::vector<const JudgedTrace*> narrow;
  for (const JudgedTrace* judged : traces) {
    const Profile& profile = judged->rule.profile;
    const bool undeclared = profile == Profile{.sum_depth = profile.sum_depth};
    if (undeclared && narrow_format(*judged)) {
      narrow.push_back(judged);
    } else if (judged->fails()) {
      return std::nullopt;
    }
  }
  if (narrow.empty()) return std::nullopt;
  const auto fits = [&](const Hypothesis& profile) {
    return std::ranges::none_of(narrow, [&](const JudgedTrace* e) { return e->rejects(profile); });
  };
  const auto confirms = [&](const Hypothesis& profile) {
    return fits(profile) && std::ranges::any_of(narrow, [&](const JudgedTrace* e) {
             return e->fails() && e->passes(profile);
           });
  };
  for (const auto& [what, words] : {std::pair{"float32 state", "state=float32"},
                                    {"master weights", "state=float32 master=float32"},
                                    {"stochastic rounding", "state=float32 rounding=stochastic"}}) {
    if (confirms(declaring(words)))
      return fmt::format("it passes with {}: declare {}", what, words);
  }

  // An envelope too wide to say anything is still reason enough not to accuse.
  const std::string format = to_string(narrow_format(*narrow.front()).value());
  for (const std::string& words : {"compute=" + format + " scalars=float32", "compute=" + format}) {
    if (!fits(declaring(words))) continue;
    return fmt::format(
        "the optimizer may round to {} after every operation, which {}: declare {} if it does, or "
        "compute=float32 to hold it to one rounding per stored value",
        format,
        confirms(declaring(words)) ? "would explain it"
                                   : "at these settings could give almost any result",
        words);
  }
  return std::nullopt;
}

std::optional<std::string> undeclared_arithmetic(const JudgedTrace& judged,
                                                 const std::optional<NarrowerDtype>& narrower) {
  if (!narrower) return looser_profile(std::array{&judged});
  JudgeOptions options = judged.data.options;
  options.dtype = narrower->format;
  const JudgedTrace widened(*judged.trace, judged.rule, options);
  // Round numbers fit any format by chance, so only a full pass outweighs the file's word.
  const bool explained = narrower->filled ? !widened.fails() || looser_profile(std::array{&widened})
                         : judged.trace->format_is_guessed ? !widened.fails()
                                                           : passes(widened.data, widened.rule);
  if (!explained) return std::nullopt;
  return fmt::format(
      "the parameters look like {0} that was widened to save it: declare --dtype {0} if they are, "
      "or --dtype {1} if not",
      to_string(narrower->format), to_string(judged.trace->tensors.front().param.format()));
}

}  // namespace truestep::oracle
