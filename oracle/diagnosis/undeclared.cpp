#include "truestep/oracle/diagnosis/undeclared.h"

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/diagnosis/search.h"
#include "truestep/oracle/diagnosis/widening.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/spellings.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

/// The format whose profiles matter: one of 16 bits if there is any, or else the widest.
Format telling_format(const JudgedTrace& judged) {
  Format widest = Format::float32;
  for (const TraceTensor& tensor : judged.trace->tensors) {
    const Format format = judged.data.options.dtype.value_or(tensor.param.format());
    if (info(format).bytes == 2) return format;
    if (format == Format::float64) widest = format;
  }
  return widest;
}

/// The parts of a profile that say nothing of how a step's elements round.
void keep_the_independent(const Profile& from, Profile& to) {
  to.sum_depth = from.sum_depth;
  to.codec = from.codec;
  to.iteration = from.iteration;
  to.iteration_rounding = from.iteration_rounding;
}

/// A cause that makes the assumed arithmetic fit, and is no rounding, is the better account.
bool names_an_exact_fault(const Diagnosis& diagnosis) {
  return diagnosis.is_exact && std::ranges::none_of(diagnosis.causes, [](const Cause& cause) {
           return cause.id.starts_with("arithmetic/") || cause.id.ends_with("-rounded");
         });
}

std::optional<std::string> undeclared_iteration(JudgedTraces traces, const Rule& claimed,
                                                Format param) {
  for (const LooserIteration& iteration : looser_iterations(claimed, param)) {
    const Hypothesis looser = declaring({.iteration = iteration});
    if (std::ranges::any_of(traces, [&](const JudgedTrace* one) { return one->rejects(looser); }))
      continue;
    const char* const own = iteration.format == Format::bfloat16 ? "the iteration's format"
                                                                 : "iteration_rounding=fused";
    if (is_one_dense_run(traces)) {
      return fmt::format(
          "its iteration may round in another way, under which these steps could hardly be judged. "
          "Unless it does, the optimizer is wrong: declare {} to hold it to this arithmetic",
          own);
    }
    return fmt::format(
        "its iteration may round in another way: nothing is wrong with {}. Declare that, or {} "
        "to hold it to this arithmetic",
        iteration.words(), own);
  }
  return std::nullopt;
}

bool is_narrow(const JudgedTrace* judged) { return info(telling_format(*judged)).bytes == 2; }

}  // namespace

std::string LooserIteration::words() const {
  std::vector<std::string> words;
  if (format) words.push_back("iteration=" + to_string(*format));
  if (rounding)
    words.push_back(fmt::format("iteration_rounding={}", spellings::kIterationRounding.at(
                                                             static_cast<std::size_t>(*rounding))));
  return join(words, " ");
}

void LooserIteration::declare_in(Profile& profile) const {
  if (format) profile.iteration = format;
  if (format || rounding) profile.iteration_rounding = rounding;
}

std::vector<LooserIteration> iterations_from(IterationRounding first, bool names_bfloat16) {
  std::vector<LooserIteration> all{{Format::float32}};
  for (auto k = static_cast<std::size_t>(first); k < spellings::kIterationRounding.size(); ++k) {
    all.push_back({names_bfloat16 ? std::optional(Format::bfloat16) : std::nullopt,
                   static_cast<IterationRounding>(k)});
  }
  return all;
}

std::vector<LooserIteration> looser_iterations(const Rule& rule, Format param) {
  const Profile& profile = rule.profile;
  if (!rule.orthogonalises() || profile.iteration_rounding) return {};
  if (info(profile.iteration.value_or(profile.compute_for(param))).bytes == 2)
    return iterations_from(IterationRounding::stored, false);
  if (profile.iteration) return {};
  return iterations_from(IterationRounding::fused, true);
}

std::string LooserProfile::all_words() const {
  return std::string(trim(words + " " + iteration.words()));
}

Rule LooserProfile::declared_in(Rule rule) const {
  if (!words.empty()) {
    Profile declared = parse_rule("paper.gd " + words).profile;
    keep_the_independent(rule.profile, declared);
    if (!declared.compute) declared.compute = rule.profile.compute;
    rule.profile = declared;
  }
  iteration.declare_in(rule.profile);
  return rule;
}

Hypothesis declaring(const LooserProfile& profile) {
  return {.apply = [profile](Rule& rule, Trace& /*trace*/) { rule = profile.declared_in(rule); }};
}

std::vector<LooserProfile> looser_profiles(Format param) {
  if (param == Format::float32) return {{"kahan=true", "Kahan summation"}};
  if (param == Format::float64)
    return {{"scalars=float32", "float32 scalars"}, {"kahan=true", "Kahan summation"}};
  const std::string compute = "compute=" + to_string(param);
  const std::string each = "round to " + to_string(param) + " after every operation";
  return {{"state=float32", "float32 state"},
          {"state=float32 master=float32", "master weights"},
          {"kahan=true", "Kahan summation"},
          {"state=float32 kahan=true", "Kahan summation and float32 state"},
          {"state=float32 rounding=stochastic", "stochastic rounding"},
          {"rounding=stochastic", "stochastic rounding of the state too"},
          {compute + " scalars=float32", each, true},
          {compute + " scalars=float32 kahan=true", each + ", with Kahan summation", true},
          {compute, each, true},
          {compute + " kahan=true", each + ", with Kahan summation", true}};
}

bool declares_no_profile(const Rule& rule) {
  Profile declared = rule.profile;
  if (declared.rounding == Rounding::nearest) declared.rounding.reset();  // it says nothing more
  Profile plain;
  keep_the_independent(declared, plain);
  return declared == plain;
}

std::optional<std::string> undeclared_profile(JudgedTraces traces, const Rule& claimed,
                                              const Diagnosis& diagnosis) {
  std::vector<const JudgedTrace*> failing;
  std::ranges::copy_if(traces, std::back_inserter(failing), &JudgedTrace::fails);
  if (failing.empty()) return std::nullopt;
  const Format param = telling_format(*failing.front());
  // Any other iteration hides nearly all of a dense matrix, 16-bit arithmetic around it included.
  const bool is_dense_and_narrow =
      is_one_dense_run(traces) && is_narrow(traces.front()) && declares_no_profile(claimed);
  if (!names_an_exact_fault(diagnosis) && !is_dense_and_narrow) {
    if (auto advice = undeclared_iteration(traces, claimed, param)) return advice;
  }
  if (!declares_no_profile(claimed)) return std::nullopt;
  const bool narrow = is_narrow(failing.front());
  const auto is_alike = [&](const JudgedTrace* judged) { return is_narrow(judged) == narrow; };
  // In wide formats these profiles differ by so little that an exact cause is the better account.
  if (!std::ranges::all_of(failing, is_alike) || (!narrow && diagnosis.is_exact))
    return std::nullopt;

  std::string advice;
  std::vector<std::string> fitting;
  for (LooserProfile& profile : looser_profiles(param)) {
    if (const auto iterations = looser_iterations(profile.declared_in(claimed), param);
        !iterations.empty())
      profile.iteration = iterations.back();
    const Hypothesis looser = declaring(profile);
    const auto rejects = [&](const JudgedTrace* one) {
      return is_alike(one) && one->rejects(looser);
    };
    const auto is_widened_by_it = [&](const std::string& words) {
      return profile.words.find(words) != std::string::npos;
    };
    const bool adds_a_residual_alone = !narrow && profile.declared_in(claimed).profile.kahan;
    if ((adds_a_residual_alone && !std::ranges::all_of(failing, could_have_a_residual)) ||
        std::ranges::any_of(fitting, is_widened_by_it) || std::ranges::any_of(failing, rejects) ||
        std::ranges::any_of(traces, rejects))
      continue;
    const bool is_confirmed = std::ranges::any_of(failing, [&](const JudgedTrace* one) {
      const Assessment found = one->supposing(looser).assessment;
      return !mostly_unjudged(found.tally.all) &&
             std::ranges::all_of(found.rivals, &Rival::rejected);
    });
    if (is_confirmed) fitting.push_back(profile.words);
    if (!advice.empty()) {
      if (profile.rounds_each_operation) break;
    } else if (!profile.rounds_each_operation) {
      if (is_confirmed)
        advice =
            fmt::format("it fits {}: declare {} if it has that", profile.meaning, profile.words);
    } else {
      // An envelope too wide to say anything is still reason enough not to accuse, unless the data
      // say exactly what happened.
      if (diagnosis.is_exact && mostly_unjudged(failing.front()->supposing(looser).tally().all))
        return std::nullopt;
      return fmt::format(
          "the optimizer may {}, which {}: declare {} if it does, or compute=float32 to hold it to "
          "one rounding per stored value",
          profile.meaning,
          is_confirmed ? "would explain it" : "at these settings could give almost any result",
          profile.words);
    }
  }
  if (fitting.empty()) return std::nullopt;
  fitting.erase(fitting.begin());
  return fitting.empty() ? advice : advice + ". It also fits " + join(fitting, ", or ");
}

std::optional<std::string> undeclared_arithmetic(const JudgedTrace& judged,
                                                 const std::optional<NarrowerDtype>& narrower,
                                                 const Diagnosis& diagnosis) {
  if (!narrower) return undeclared_profile(std::array{&judged}, judged.rule, diagnosis);
  JudgeOptions options = judged.data.options;
  options.dtype = narrower->format;
  const JudgedTrace widened(*judged.trace, judged.rule, options);
  // Round numbers fit any format by chance, so only a full pass outweighs the file's word.
  const bool explained =
      narrower->filled
          ? !widened.fails() || undeclared_profile(std::array{&widened}, judged.rule, {})
      : judged.trace->format_is_guessed ? !widened.fails()
                                        : widened.assessment.passes();
  if (!explained) return std::nullopt;
  return fmt::format(
      "the parameters look like {0} that was widened to save it: declare --dtype {0} if they are, "
      "or --dtype {1} if not",
      to_string(narrower->format), to_string(judged.trace->tensors.front().param.format()));
}

}  // namespace truestep::oracle
