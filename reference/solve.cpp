#include "truestep/reference/solve.h"

#include <algorithm>
#include <limits>

#include "truestep/reference/comparison.h"
#include "truestep/reference/problems.h"
#include "truestep/reference/solve_run.h"
#include "truestep/rules/formula/objective.h"

namespace truestep::reference {
namespace {

// Entries, gradients and an objective's numbers are added up, so one like 1e-300 counts as if it
// were written out.
unsigned longest_addend(const ProblemSpec& problem) {
  std::size_t longest = 0;
  const auto count = [&](const Number& number) {
    const double decades = number.value() == 0 ? 0 : std::log10(std::abs(number.value()));
    longest = std::max(longest, number.text().size() + static_cast<std::size_t>(std::abs(decades)));
  };
  if (problem.data) {
    for (const Example& row : problem.data->rows) {
      count(row.label);
      for (const Feature& feature : row.features) count(feature.value);
    }
  }
  if (problem.gradients) std::ranges::for_each(problem.gradients->numbers, count);
  if (problem.objective) {
    for (const formula::Objective::Term& term : problem.objective->terms()) count(term.number);
  }
  if (problem.noise.value() != 0) count(problem.noise);
  return static_cast<unsigned>(longest);
}

unsigned longest_input(const SolveRequest& request) {
  return std::max({longest_decimal(request.rule.settings.values),
                   longest_decimal(request.rule.set.numbers),
                   longest_decimal(request.problem.start), longest_decimal(request.step_sizes),
                   longest_addend(request.problem)});
}

unsigned first_precision(const SolveRequest& request) {
  if (request.steps < 0 || request.digits < 1) {
    throw InputError("solve needs at least 0 steps and at least 1 digit");
  }
  const unsigned digits = request.digits + 2 * kGuardDigits + longest_input(request);
  require_room(request.problem, 2 * digits);  // the confirming run is certain to come
  return digits;
}

/// Without this test, the rounding error left of a zero would be drawn as a floor.
std::vector<CurvePoint> agreed_curve(const SingleRun& coarse, const SingleRun& fine,
                                     unsigned wanted) {
  using Limits = std::numeric_limits<long double>;
  const Real agreement =
      ten_to(-std::min<std::int64_t>(wanted + kGuardDigits, Limits::max_digits10));
  std::vector<CurvePoint> curve;
  for (std::size_t i = 0; i < std::min(coarse.curve.size(), fine.curve.size()); ++i) {
    std::vector<long double> values;
    for (const Real& exact : fine.curve[i].numbers) {
      const auto value = exact == 0 ? 0 : exact.convert_to<long double>();
      const bool confirmed =
          abs(exact - coarse.curve[i].numbers[values.size()]) <= abs(exact) * agreement;
      const bool in_range = exact == 0 || std::isnormal(value);
      values.push_back(confirmed && in_range ? value : Limits::quiet_NaN());
    }
    curve.push_back({fine.curve[i].t, values[0], values[1], {values.begin() + 2, values.end()}});
  }
  return curve;
}

std::optional<Solution> agreed(const SingleRun& coarse, const SingleRun& fine, unsigned wanted,
                               unsigned digits) {
  const WorkingPrecision precision(2 * digits);
  if (coarse.why_stopped != fine.why_stopped || coarse.steps_taken != fine.steps_taken)
    return std::nullopt;
  // Both runs would take so small an eigenvalue for 0. A spread that is rounding error differs.
  if (fine.spread > digits && std::abs(fine.spread - coarse.spread) < 1) return std::nullopt;
  if (fine.numbers.empty()) {
    return Solution{.curve = agreed_curve(coarse, fine, wanted),
                    .failure = fine.why_stopped + fine.where_stopped};
  }
  Comparison comparison(wanted, digits);
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < fine.numbers.size(); ++i) {
    const std::optional<std::string> text = comparison.settle(coarse.numbers[i], fine.numbers[i]);
    if (!text) return std::nullopt;
    texts.push_back(*text);
  }
  std::vector<CurvePoint> curve = agreed_curve(coarse, fine, wanted);
  if (!curve.empty() && texts.back() == "0") curve.back().value = 0;
  const auto middle = texts.begin() + std::ssize(texts) / 2;
  return Solution{.x = {texts.begin(), middle},
                  .value = texts.back(),
                  .average = {middle, texts.end() - 1},
                  .working_digits = digits,
                  .confirming_digits = 2 * digits,
                  .zero_exponent = comparison.zero_exponent(),
                  .curve = std::move(curve)};
}

}  // namespace

Solution try_to_solve(const SolveRequest& request) {
  unsigned digits = first_precision(request);
  const unsigned limit = std::max(kDigitsToGiveUp, 4 * digits);
  for (SingleRun coarse = run_once(request, digits);; digits *= 2) {
    SingleRun fine = run_once(request, 2 * digits);
    if (auto solution = agreed(coarse, fine, request.digits, digits)) return *solution;
    if (2 * digits > limit) {
      return {.curve = agreed_curve(coarse, fine, request.digits),
              .failure = "the run is too sensitive to rounding: " + std::to_string(2 * digits) +
                         " digits do not confirm the result; try fewer steps"};
    }
    coarse = std::move(fine);
  }
}

Solution solve(const SolveRequest& request) {
  Solution solution = try_to_solve(request);
  if (!solution.failure.empty()) throw InputError(solution.failure);
  return solution;
}

std::vector<long double> values_on_a_grid(const SolveRequest& request,
                                          const std::vector<long double>& first,
                                          const std::vector<long double>& second) {
  const WorkingPrecision precision(std::numeric_limits<long double>::max_digits10 +
                                   2 * kGuardDigits + longest_addend(request.problem));
  const auto problem = make_problem<Real>(request.problem);
  Vector<Real> x = starting_point<Real>(request.problem);
  if (x.size() != 2) throw InputError("only a problem in two dimensions has contours");
  std::vector<long double> values;
  for (const long double across : second) {
    if (request.progress)
      request.progress("contours",
                       static_cast<double>(values.size()) / (first.size() * second.size()));
    for (const long double along : first) {
      x[0] = Real(along);
      x[1] = Real(across);
      try {
        values.push_back(problem->value(x).convert_to<long double>());
      } catch (const UndefinedObjective&) {
        values.push_back(std::numeric_limits<long double>::quiet_NaN());
      }
    }
  }
  return values;
}

}  // namespace truestep::reference
