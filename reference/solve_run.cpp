#include "truestep/reference/solve_run.h"

#include <algorithm>
#include <limits>

#include "truestep/reference/algorithms/adagrad_full.h"
#include "truestep/reference/comparison.h"
#include "truestep/reference/make_method.h"
#include "truestep/reference/problems.h"
#include "truestep/rules/formula/objective.h"
#include "truestep/rules/rule_to_solve.h"

namespace truestep::reference {
namespace {

constexpr std::int64_t kCurveIntervals = 1000;
constexpr Index kLargestFullMatrix = 100;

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

std::unique_ptr<Method<Real>> full_adagrad(const Rule& rule, const Vector<Real>& x1,
                                           const std::vector<Number>& step_sizes) {
  if (rule.dialect != "paper.adagrad" || !is_written(rule) || rule[Setting::eps] != 0)
    throw InputError("only paper.adagrad, without eps, has a form with a full matrix");
  if (x1.size() > kLargestFullMatrix) {
    throw InputError(std::string(kFullAdaGrad) + " decomposes a matrix at each step, and takes " +
                     std::to_string(kLargestFullMatrix) + " dimensions at most");
  }
  const auto eta = [rule, step_sizes](std::int64_t t) {
    const auto lr = to_scalar<Real>(step_size_at(t, rule, step_sizes));
    return scheduled(lr, rule.schedule, rule.horizon)(t);
  };
  return std::make_unique<AdaGradFull<Real>>(
      Input<Real>{x1, eta, make_set<Real>(rule.set, x1.size())},
      to_scalar<Real>(rule.settings[Setting::initial_accumulator]));
}

/// What a step could refuse in the request is refused here, so that it is not taken for a failure
/// of the run.
std::unique_ptr<Method<Real>> method_for(const SolveRequest& request, const Vector<Real>& x1) {
  Rule rule = request.rule;
  if (rule.horizon == 0) rule.horizon = std::max<std::int64_t>(request.steps, 1);
  if (request.step_sizes.empty() && !rule.has_lr() && request.full_matrix)
    require_an_lr({.dialect = std::string(kFullAdaGrad), .settings = rule.settings});
  if (request.step_sizes.empty()) require_an_lr(rule);
  step_size_at(std::max<std::int64_t>(request.steps, 1), rule, request.step_sizes);
  static_cast<void>(make_set<Real>(rule.set, x1.size())->project(x1));
  return request.full_matrix ? full_adagrad(rule, x1, request.step_sizes)
                             : make_method(rule, x1, request.step_sizes);
}

/// x comes first, so that a plot shows where f is undefined.
void add_sample(SingleRun& run, std::int64_t t, const Problem<Real>& problem,
                const Vector<Real>& x) {
  const Real unknown = std::numeric_limits<Real>::quiet_NaN();
  std::vector<Real>& numbers = run.curve.emplace_back(Sample{t, {unknown, unknown}}).numbers;
  for (Index i = 0; i < std::min<Index>(x.size(), kCurveCoordinates); ++i) numbers.push_back(x[i]);
  numbers[0] = problem.value(x);
}

std::string point_text(const Vector<Real>& x) {
  constexpr Index most = 4;
  std::string text;
  for (Index i = 0; i < std::min(x.size(), most); ++i) text += (i > 0 ? ", " : "") + x[i].str(6);
  return x.size() == 1 ? text : "(" + text + (x.size() > most ? ", ...)" : ")");
}

double decades_spanned(const Vector<Real>& sizes) {
  const Real most = sizes.maxCoeff();
  Real least = most;
  for (const Real& size : sizes) {
    if (size != 0 && size < least) least = size;
  }
  return least == most ? 0 : log10(most / least).convert_to<double>();
}

/// Fills in the run's numbers, unless it leaves MPFR's range. `x` follows the iterate.
void take_steps(const SolveRequest& request, unsigned digits, Problem<Real>& problem,
                Method<Real>& method, Vector<Real>& x, SingleRun& run) {
  ZeroLandings landings(x, digits);
  Vector<Real> diagonal = Vector<Real>::Zero(x.size());
  const std::int64_t stride = (request.steps - 1) / kCurveIntervals + 1;
  const std::string task = "solving at " + std::to_string(digits) + " digits";
  for (std::int64_t taken = 0; taken < request.steps; ++taken) {
    if (request.progress) request.progress(task, static_cast<double>(taken) / request.steps);
    const bool is_sampled = request.curve && taken % stride == 0;
    if (is_sampled) add_sample(run, taken + 1, problem, x);
    const Vector<Real> g = problem.gradient(x);
    const Real g_squared = g.squaredNorm();
    if (!isfinite(g_squared)) return;
    if (request.full_matrix) {
      diagonal += g.cwiseProduct(g);
      run.spread = std::max(run.spread, decades_spanned(diagonal));
    }
    method.step(g);
    Vector<Real> next = landings.cleaned(method.x());
    if (is_sampled && g_squared != 0)
      run.curve.back().numbers[1] = sqrt((next - x).squaredNorm() / g_squared);
    x = std::move(next);
  }
  if (request.curve) add_sample(run, request.steps + 1, problem, x);
  std::vector<Real> numbers(method.x().begin(), method.x().end());
  for (const Real& entry : method.average()) numbers.push_back(entry);
  numbers.push_back(request.curve ? run.curve.back().numbers[0] : problem.value(x));
  if (std::ranges::all_of(numbers, [](const Real& number) { return isfinite(number); }))
    run.numbers = std::move(numbers);
}

}  // namespace

void require_room(const ProblemSpec& problem, unsigned digits) {
  constexpr std::size_t most_gibibytes = 2;
  constexpr std::size_t vectors = 32;      // iterates, state, temporaries and two runs' results
  constexpr std::size_t bookkeeping = 64;  // an index, and what GMP and the allocator add
  std::size_t numbers = 0, bytes = 0;
  if (problem.data) {
    numbers = vectors * static_cast<std::size_t>(problem.data->columns);
    for (const Example& row : problem.data->rows) {
      numbers += 1 + row.features.size();
      bytes += row.bytes() + sizeof(Number) + row.label.text().size();
    }
  } else if (problem.objective) {
    const auto d =
        std::max<std::size_t>({static_cast<std::size_t>(problem.dimension), problem.start.size(),
                               static_cast<std::size_t>(problem.objective->least_dimension())});
    numbers = vectors * d;
    for (const auto& term : problem.objective->terms())
      numbers += 2 * (term.is_vector ? d : 1);  // its value and its slope
  } else if (problem.gradients) {
    numbers = vectors * static_cast<std::size_t>(problem.gradients->dimension);
  }
  bytes +=
      numbers * (sizeof(Real) + bookkeeping + std::size_t{digits} * 5 / 12);  // log2(10)/8 < 5/12
  if (bytes <= most_gibibytes << 30) return;
  const std::string need = " more than " + std::to_string(most_gibibytes) + " GiB of memory; ";
  throw InputError("at " + std::to_string(digits) + " digits " +
                   (problem.data
                        ? "these data need" + need +
                              "keep fewer rows or features, or ask for fewer digits. The longest "
                              "number in the file, written without an exponent, adds to the digits"
                        : "this problem needs" + need + "ask for fewer dimensions or digits"));
}

void require_solvable(const SolveRequest& request) {
  const WorkingPrecision precision(2 * kGuardDigits + longest_decimal(request.rule.set.numbers));
  method_for(request, starting_point<Real>(request.problem));
}

SingleRun run_once(const SolveRequest& request, unsigned digits) {
  require_room(request.problem, digits);
  const WorkingPrecision precision(digits);
  const auto problem = make_problem<Real>(request.problem);
  Vector<Real> x = starting_point<Real>(request.problem);
  const auto method = method_for(request, x);
  SingleRun run;
  try {
    take_steps(request, digits, *problem, *method, x, run);
    if (run.numbers.empty()) {
      run.why_stopped = "the run diverges: it leaves MPFR's range after " +
                        std::to_string(method->steps()) + " steps; try a smaller lr";
    }
  } catch (const InputError& error) {  // the objective or the rule is undefined
    run.why_stopped = error.what();
    run.where_stopped =
        (method->steps() == 0 ? ". That is at the start"
                              : ". That is after step " + std::to_string(method->steps())) +
        ", where x = " + point_text(x);
  }
  run.steps_taken = method->steps();
  return run;
}

}  // namespace truestep::reference
