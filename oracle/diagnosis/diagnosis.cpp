#include "truestep/oracle/diagnosis/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "truestep/oracle/diagnosis/hypotheses.h"
#include "truestep/oracle/diagnosis/pattern.h"
#include "truestep/oracle/judge/excerpt.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

/// How much of the data a hypothesis accounts for.
enum class Reach : std::uint8_t { nothing, some_failures, every_failure, everything };

struct Finding {
  Reach reach = Reach::nothing;
  std::size_t explained = 0;  ///< failing traces
  hypotheses::List fitting;

  [[nodiscard]] auto worth() const { return std::pair(reach, explained); }
};

/// Looks through the catalogue, one kind of fault after another.
class Inquiry {
 public:
  explicit Inquiry(JudgedTraces traces) {
    for (const JudgedTrace* judged : traces)
      (judged->fails() ? failing_ : passing_).push_back(judged);
  }

  /// The first failure may be an odd one, so the middle one is asked too.
  [[nodiscard]] Finding best() const {
    if (failing_.empty()) return {};
    Finding found = suggested_by(*failing_.front());
    if (found.reach >= Reach::every_failure || failing_.size() == 1) return found;
    Finding other = suggested_by(*failing_[failing_.size() / 2]);
    return other.worth() > found.worth() ? other : found;
  }

 private:
  [[nodiscard]] Finding suggested_by(const JudgedTrace& seed) const {
    using namespace hypotheses;
    Finding found;
    const auto own = [](const JudgedTrace& judged) { return judged.suspects; };
    for (const auto kind :
         {+own, other_axes, wrong_counters, misread_settings, other_dialects, lost_state,
          misread_gradients, other_arithmetic, fitted_settings, approximate_arithmetic}) {
      // A looser arithmetic fits whatever passed, which is no point in its favour.
      if (kind == approximate_arithmetic && found.reach == Reach::every_failure) break;
      Finding of_this_kind;
      for (const Hypothesis& hypothesis : kind(seed)) {
        const Finding one = weighed(hypothesis, seed, kind == +own);
        if (one.worth() > of_this_kind.worth()) of_this_kind = one;
        if (one.worth() == of_this_kind.worth()) of_this_kind.fitting.push_back(hypothesis);
      }
      if (of_this_kind.worth() > found.worth()) found = std::move(of_this_kind);
      if (found.reach == Reach::everything) break;
    }
    return found;
  }

  // Being inside is not enough: in some failing trace the data must also rule out its rivals.
  // Each trace has its own form of a suspect, or none.
  [[nodiscard]] Finding weighed(const Hypothesis& hypothesis, const JudgedTrace& seed,
                                bool is_a_suspect) const {
    const auto form_for = [&](const JudgedTrace* judged) {
      const auto own = std::ranges::find(judged->suspects, hypothesis.cause, &Hypothesis::cause);
      return !is_a_suspect ? &hypothesis : own == judged->suspects.end() ? nullptr : &*own;
    };
    const auto rejects = [&](const JudgedTrace* judged) {
      return form_for(judged) == nullptr ? judged->fails() : judged->rejects(*form_for(judged));
    };
    if (rejects(&seed)) return {};
    std::vector<const JudgedTrace*> explained = failing_;
    std::erase_if(explained, rejects);
    if (std::ranges::none_of(explained, [&](const JudgedTrace* judged) {
          return judged->passes(*form_for(judged));
        }))
      return {};
    if (explained.size() < failing_.size()) return {Reach::some_failures, explained.size()};
    return {std::ranges::any_of(passing_, rejects) ? Reach::every_failure : Reach::everything,
            explained.size()};
  }

  std::vector<const JudgedTrace*> failing_, passing_;
};

// State that follows another convention hides the cause, which the parameter alone may show.
Finding best_with_hidden_state(JudgedTraces traces) {
  std::deque<JudgedTrace> hidden;
  std::vector<const JudgedTrace*> all;
  bool shows_state = false;
  for (const JudgedTrace* judged : traces) {
    for (const TraceTensor& tensor : judged->trace->tensors) {
      shows_state |= std::ranges::any_of(tensor.state.values,
                                         [](const auto& series) { return series.has_value(); });
    }
  }
  for (const JudgedTrace* judged : traces) {
    std::optional<Trace> trace = shows_state ? with_hidden_state(*judged->trace) : std::nullopt;
    if (!trace) return {};
    hidden.emplace_back(std::move(*trace), judged->rule, judged->data.options).suspects =
        judged->suspects;
    all.push_back(&hidden.back());
  }
  return Inquiry(all).best();
}

/// "it fails only where ...", or nothing if a plain run fails too.
std::optional<std::string> only_where(JudgedTraces traces) {
  constexpr std::size_t shown = 3;
  std::vector<std::string> conditions;
  for (const JudgedTrace* judged : traces) {
    if (!judged->fails()) continue;
    if (judged->condition.empty()) return std::nullopt;
    if (std::ranges::count(conditions, judged->condition) == 0)
      conditions.push_back(judged->condition);
  }
  const std::size_t more = conditions.size() - std::min(conditions.size(), shown);
  conditions.resize(conditions.size() - more);
  return "it fails only where " + join(conditions, ", where ") +
         (more == 0 ? "" : ", and in " + counted(more, "more case"));
}

std::string biased_rounding(const Bias& bias) {
  return fmt::format(
      "the stochastic rounding is biased: over {}, the parameter goes {:.3g} spacings {} than the "
      "exact steps, which are about {:.3g}. Honest rounding does that with a probability below "
      "{:g}",
      counted(bias.stores, "store"), static_cast<double>(std::abs(bias.excess)) / Bias::kUnit,
      bias.excess < 0 ? "less far" : "further", static_cast<double>(bias.asked) / Bias::kUnit,
      Bias::kFalseAlarm);
}

Diagnosis stated(const Finding& found, const std::string& scope) {
  const Hypothesis& first = found.fitting.front();
  Diagnosis diagnosis{fmt::format("{}: {} {}", first.cause, scope, first.change)};
  for (const Hypothesis& other : std::span(found.fitting).subspan(1))
    diagnosis.also_fits.push_back(other.cause);
  return diagnosis;
}

}  // namespace

Diagnosis diagnose(JudgedTraces traces) {
  // Any wider envelope would excuse a bias, so none is tried for that alone.
  const bool is_outside = std::ranges::any_of(
      traces, [](const JudgedTrace* judged) { return judged->tally.all.outside > 0; });
  Finding found = is_outside ? Inquiry(traces).best() : Finding();
  if (is_outside && found.reach != Reach::everything) {
    if (Finding other = best_with_hidden_state(traces); other.worth() > found.worth())
      found = std::move(other);
  }
  const std::optional<std::string> where = only_where(traces);
  const auto located = [&](Diagnosis diagnosis) {
    if (where) diagnosis.text += "; " + *where;
    return diagnosis;
  };
  if (found.reach == Reach::everything)
    return stated(found, traces.size() == 1 ? "the whole trace passes" : "every case passes");
  if (found.reach == Reach::every_failure)
    return located(stated(found, "the cases that fail pass"));
  if (const auto pattern = index_pattern(traces)) return {*pattern};

  const JudgedTrace& first = **std::ranges::find_if(traces, &JudgedTrace::fails);
  if (!first.tally.first_outside) return located({biased_rounding(first.tally.all.bias)});
  if (only_stands_still(traces)) {
    return located(
        {"updates are skipped; look for a cancelled launch, a size that overflows, a cached no-op "
         "or a shortcut for zero gradients; " +
         where_errors_lie(first)});
  }
  if (found.reach == Reach::some_failures) {
    return located(
        stated(found, fmt::format("of the {} runs that fail, {} {}",
                                  std::ranges::count_if(traces, &JudgedTrace::fails),
                                  found.explained, found.explained == 1 ? "passes" : "pass")));
  }
  if (where) return {*where + ". No catalogued fault says why; " + where_errors_lie(first)};
  return {kNoCause + where_errors_lie(first)};
}

}  // namespace truestep::oracle
