#include "truestep/oracle/compare/evidence.h"

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/compare/inner_rule.h"
#include "truestep/oracle/compare/ranking.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/oracle/variants/siblings.h"

namespace truestep::oracle {
namespace {

/// What a step is divided by, and whether it remembers earlier gradients.
struct Kinship {
  enum class Divisor : std::uint8_t { none, own_size, sum, average, norm };
  Divisor divisor;
  bool has_momentum;

  bool operator==(const Kinship&) const = default;
};

Rule without_surroundings(const Rule& rule) {
  return rule.is_typed() ? rule : taken_apart(rule).inner;
}

/// Nothing for a rule that the axes do not describe.
std::optional<Kinship> kinship_of(const Rule& rule) {
  using enum Kinship::Divisor;
  if (rule.formula || rule.axes.factored) return std::nullopt;
  const Axes axes = essential_axes(rule, false);
  const bool remembers = axes.momentum != Momentum::none ||
                         (axes.numerator != Numerator::gradient && rule[Setting::beta1] != 0);
  if (axes.numerator == Numerator::sign) return Kinship{own_size, remembers};
  if (axes.averages_square())
    return Kinship{rule[Setting::beta2] == 0 ? own_size : average, remembers};
  if (axes.accumulator == Accumulator::none) return Kinship{none, remembers};
  return Kinship{axes.accumulator == Accumulator::sum ? sum : norm, remembers};
}

/// One optimizer can be tuned to mimic another, as RMSprop is SGD at beta2=0.99999996. A rule is
/// untuned if each setting but lr is its default, or is what the best match has.
bool is_untuned(const Rule& rule, const Rule& best) {
  const Rule& defaults = defaults_of(find_dialect(rule.dialect));
  return std::ranges::all_of(kSettings, [&](Setting setting) {
    return setting == Setting::lr || !accepts(rule, setting) ||
           rule[setting] == defaults[setting] ||
           (accepts(best, setting) && rule[setting] == best[setting]);
  });
}

/// The names of two unrelated rules that both pass. A single step shows nothing of what a rule
/// remembers, so there a tuned rule is as likely as any.
std::string unrelated_matches(const std::vector<Rule>& best_first, Confirmation& trace,
                              bool is_one_step) {
  const Rule best = without_surroundings(best_first.front());
  std::optional<Rule> first;
  for (const Rule& match : best_first) {
    const Rule rule = without_surroundings(match);
    const std::optional<Kinship> own = kinship_of(rule);
    if (!own || (!is_one_step && !is_untuned(rule, best)) || (first && own == kinship_of(*first)) ||
        !trace.confirms(match))
      continue;
    if (first) return first->dialect + " and " + rule.dialect;
    first = rule;
  }
  return "";
}

}  // namespace

std::string why_undecided(const std::vector<Rule>& best_first, Confirmation& trace) {
  const Trace bound = bind_trace(trace.run(0), best_first.front());
  std::size_t updates = 0;
  for (const TraceTensor& tensor : bound.tensors) updates += tensor.size * tensor.rows();
  const std::size_t fitted = count_arguments(best_first.front()) +
                             (trace.fits_each_lr() ? bound.tensors.front().rows() : 1);
  // Each fitted number uses up an update, and more than that must be left to test the fit.
  if (updates <= 2 * fitted) {
    return fmt::format("{} had to be fitted to only {}", counted(fitted, "number"),
                       counted(updates, "weight update"));
  }
  const std::string both = unrelated_matches(best_first, trace, bound.tensors.front().rows() == 1);
  return both.empty() ? "" : "unrelated optimizers fit it, such as " + both;
}

}  // namespace truestep::oracle
