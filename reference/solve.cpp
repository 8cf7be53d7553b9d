#include "truestep/reference/solve.h"

#include <algorithm>
#include <limits>

#include "truestep/reference/comparison.h"
#include "truestep/reference/make_method.h"
#include "truestep/reference/problems.h"

namespace truestep::reference {
namespace {

constexpr std::int64_t kCurveIntervals = 1000;

struct Outputs {
  std::vector<Real> numbers;  ///< x, then the average, then f(x); empty if the run overflowed
  std::int64_t steps_taken = 0;
  std::vector<std::pair<std::int64_t, Real>> curve;  ///< t and f(x_t)
};

/// An iterate that lands exactly on 0 is computed as rounding error, whose sign a rule like Lion
/// would turn into a whole step. So the gradient is taken at 0 where a step cancels nearly all
/// digits. If the coordinate is not really 0, the run at twice the precision disagrees.
class ZeroLandings {
 public:
  ZeroLandings(Vector<Real> x1, unsigned digits)
      : last_non_zero_(std::move(x1)), noise_(ten_to(std::int64_t{kGuardDigits} - digits)) {}

  Vector<Real> cleaned(Vector<Real> x) {
    for (Index i = 0; i < x.size(); ++i) {
      if (abs(x[i]) <= noise_ * abs(last_non_zero_[i])) {
        x[i] = 0;
      } else {
        last_non_zero_[i] = x[i];
      }
    }
    return x;
  }

 private:
  Vector<Real> last_non_zero_;
  Real noise_;
};

/// GMP aborts the process when memory runs out, so a run that is too large must not begin.
void require_room(const ProblemSpec& problem, unsigned digits) {
  if (!problem.data) return;
  constexpr std::size_t most_gibibytes = 2;
  constexpr std::size_t vectors = 32;      // iterates, state, temporaries and two runs' results
  constexpr std::size_t bookkeeping = 64;  // an index, and what GMP and the allocator add
  std::size_t numbers = vectors * static_cast<std::size_t>(problem.data->columns);
  std::size_t bytes = 0;
  for (const Example& row : problem.data->rows) {
    numbers += 1 + row.features.size();
    bytes += row.bytes() + sizeof(Number) + row.label.text().size();
  }
  bytes +=
      numbers * (sizeof(Real) + bookkeeping + std::size_t{digits} * 5 / 12);  // log2(10)/8 < 5/12
  if (bytes <= most_gibibytes << 30) return;
  throw InputError("at " + std::to_string(digits) + " digits these data need more than " +
                   std::to_string(most_gibibytes) +
                   " GiB of memory; keep fewer rows or features, or ask for fewer digits. The "
                   "longest number in the file, written without an exponent, adds to the digits");
}

Outputs run(const SolveRequest& request, unsigned digits) {
  require_room(request.problem, digits);
  const WorkingPrecision precision(digits);
  Rule rule = request.rule;
  if (rule.horizon == 0) rule.horizon = std::max<std::int64_t>(request.steps, 1);
  const auto problem = make_problem<Real>(request.problem);
  const Vector<Real> x1 = starting_point<Real>(request.problem);
  const auto method = make_method(rule, x1, request.step_sizes);
  ZeroLandings landings(x1, digits);
  std::vector<std::pair<std::int64_t, Real>> curve;
  const std::int64_t stride = (request.steps - 1) / kCurveIntervals + 1;
  const std::string task = "solving at " + std::to_string(digits) + " digits";
  while (method->steps() < request.steps) {
    const std::int64_t taken = method->steps();
    if (request.progress) request.progress(task, static_cast<double>(taken) / request.steps);
    const Vector<Real> x = landings.cleaned(method->x());
    if (request.curve && taken % stride == 0) curve.emplace_back(taken + 1, problem->value(x));
    const Vector<Real> g = problem->gradient(x);
    if (!isfinite(g.squaredNorm())) return {{}, method->steps()};
    method->step(g);
  }
  std::vector<Real> numbers(method->x().begin(), method->x().end());
  for (const Real& entry : method->average()) numbers.push_back(entry);
  numbers.push_back(problem->value(method->x()));
  if (request.curve) curve.emplace_back(request.steps + 1, numbers.back());
  if (!isfinite(numbers.back())) numbers.clear();
  return {numbers, method->steps(), curve};
}

// The entries of a row are added up, so one like 1e-300 counts as if it were written out.
unsigned longest_entry(const Dataset& data) {
  const auto length = [](const Number& number) {
    const double decades = number.value() == 0 ? 0 : std::log10(std::abs(number.value()));
    return number.text().size() + static_cast<std::size_t>(std::abs(decades));
  };
  std::size_t longest = 0;
  for (const Example& row : data.rows) {
    longest = std::max(longest, length(row.label));
    for (const Feature& feature : row.features) longest = std::max(longest, length(feature.value));
  }
  return static_cast<unsigned>(longest);
}

unsigned longest_input(const SolveRequest& request) {
  const ProblemSpec& problem = request.problem;
  return std::max({longest_decimal(request.rule.settings.values),
                   longest_decimal(request.rule.set.numbers), longest_decimal(problem.start),
                   longest_decimal(request.step_sizes),
                   problem.data ? longest_entry(*problem.data) : 0});
}

/// Without this test, the rounding error left of a zero would be drawn as a floor.
std::vector<CurvePoint> agreed_curve(const Outputs& coarse, const Outputs& fine, unsigned wanted) {
  using Limits = std::numeric_limits<long double>;
  const Real agreement =
      ten_to(-std::min<std::int64_t>(wanted + kGuardDigits, Limits::max_digits10));
  std::vector<CurvePoint> curve;
  for (std::size_t i = 0; i < fine.curve.size(); ++i) {
    const auto& [t, exact] = fine.curve[i];
    const auto value = exact.convert_to<long double>();
    const bool confirmed = abs(exact - coarse.curve[i].second) <= abs(exact) * agreement;
    const bool in_range = exact == 0 || std::isnormal(value);
    curve.push_back({t, confirmed && in_range ? value : Limits::quiet_NaN()});
  }
  return curve;
}

std::optional<Solution> agreed(const Outputs& coarse, const Outputs& fine, unsigned wanted,
                               unsigned digits) {
  if (coarse.numbers.empty() && fine.numbers.empty() && coarse.steps_taken == fine.steps_taken) {
    throw InputError("the run diverges: it leaves MPFR's range after " +
                     std::to_string(fine.steps_taken) + " steps; try a smaller lr");
  }
  if (coarse.numbers.empty() || fine.numbers.empty()) return std::nullopt;
  const WorkingPrecision precision(2 * digits);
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

Solution solve(const SolveRequest& request) {
  if (request.steps < 0 || request.digits < 1) {
    throw InputError("solve needs at least 0 steps and at least 1 digit");
  }
  unsigned digits = request.digits + 2 * kGuardDigits + longest_input(request);
  const unsigned limit = std::max(kDigitsToGiveUp, 4 * digits);
  require_room(request.problem, 2 * digits);  // the confirming run is certain to come
  Outputs coarse = run(request, digits);
  for (; digits <= limit; digits *= 2) {
    Outputs fine = run(request, 2 * digits);
    if (auto solution = agreed(coarse, fine, request.digits, digits)) return *solution;
    coarse = std::move(fine);
  }
  throw InputError("the run is too sensitive to rounding: " + std::to_string(digits) +
                   " digits do not confirm the result; try fewer steps");
}

}  // namespace truestep::reference
