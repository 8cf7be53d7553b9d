#include "truestep/oracle/diagnosis/widening.h"

#include <fmt/format.h>
#include <algorithm>

namespace truestep::oracle {
namespace {

Hypothesis widened(std::string id, std::string text, const std::string& words,
                   const std::function<void(Profile&)>& change) {
  return with_profile(std::move(id), std::move(text), words, change, Hypothesis::kLoose);
}

}  // namespace

bool could_have_a_residual(const JudgedTrace* judged) {
  const std::optional<Position>& first = judged->tally().first_outside;
  return !first || first->step > 1;
}

bool fit_a_kahan_sum(JudgedTraces traces) {
  const Hypothesis kahan{.apply = [](Rule& rule, Trace& /*trace*/) { rule.profile.kahan = true; }};
  return std::ranges::all_of(traces, could_have_a_residual) &&
         std::ranges::all_of(traces, [&](const JudgedTrace* one) {
           return one->rule.profile.stores_plainly() && !one->rejects(kahan);
         });
}

std::vector<Hypothesis> wider_profiles_that_fit(JudgedTraces traces) {
  std::vector<Hypothesis> fitting;
  const auto offer = [&](const Hypothesis& wider) {
    const bool fits = std::ranges::none_of(
        traces, [&](const JudgedTrace* one) { return one->fails() && one->rejects(wider); });
    if (fits) fitting.push_back(wider);
    return fits;
  };
  offer(widened("arithmetic/compute-format", "part of the arithmetic is in float32",
                "compute=float32", [](Profile& p) { p.compute = Format::float32; }));
  offer(widened("arithmetic/stochastic", "the stores round at random", "rounding=stochastic",
                [](Profile& p) { p.rounding = Rounding::stochastic; }));
  for (std::int64_t ulps = 4; ulps <= 4096; ulps *= 4) {
    if (offer(widened("arithmetic/approximate",
                      fmt::format("the quotient is inexact, as with divisions and roots that are "
                                  "off by up to {} units in the last place",
                                  ulps),
                      fmt::format("approximate={}", ulps),
                      [=](Profile& p) { p.approximate = ulps; })))
      break;
  }
  return fitting;
}

// A probe's large settings make any fault of the formula large. Errors that stay slight in most of
// its runs, beside state that is shown to be right, are errors of the last operations.
std::optional<Hypothesis> told_widening(JudgedTraces traces) {
  const auto has_right_state = [](const JudgedTrace* one) {
    const auto& shown = one->trace->tensors.front().state.values;
    return std::ranges::min(one->tally().errors.state_from.values) == Errors::kNever &&
           std::ranges::any_of(shown, [](const auto& series) { return series.has_value(); });
  };
  const auto is_plain_and_fails = [](const JudgedTrace* one) {
    return one->condition.empty() && one->fails();
  };
  if (std::ranges::count_if(traces, is_plain_and_fails) < 2 ||
      !std::ranges::all_of(
          traces, [&](const JudgedTrace* one) { return !one->fails() || has_right_state(one); }))
    return std::nullopt;
  const std::vector<Hypothesis> fitting = wider_profiles_that_fit(traces);
  // In 16 bits, any slight error shows only as a rare wrong rounding, and all of them look alike.
  if (!fitting.empty() && fitting.front().id == "arithmetic/approximate" &&
      info(traces.front()->trace->tensors.front().param.format()).bytes == 2)
    return std::nullopt;
  return fitting.size() == 1 ? std::optional(fitting.front()) : std::nullopt;
}

}  // namespace truestep::oracle
