// The lecture's two examples.

#include "truestep/properties/experiments/support.h"
#include "truestep/reference/problems.h"

namespace truestep::properties {
namespace {

struct QuarticRun {
  io::Series x;
  Real last, last_factor, q;
};

QuarticRun run_quartic(const std::string& name, const std::string& rule, std::int64_t steps,
                       const ReproduceOptions& options) {
  const Case instance{parse_rule(rule), {10}, steps};
  const auto problem = reference::make_problem<Real>({reference::ProblemKind::quartic});
  QuarticRun result{{name}, 0, 0, 0};
  Samples samples(options, name, steps, Samples::Spacing::logarithmic);
  Run<Real> run(instance, {});
  for (std::int64_t t = 1; t <= steps; ++t) {
    const Vec g = problem->gradient(run.next());
    run.step(g);
    result.q += g.squaredNorm();
    if (!samples.has(t)) continue;
    add_point(result.x, t, static_cast<long double>(abs(run.next()[0])));
  }
  result.last = run.next()[0];
  result.last_factor = run.next()[0] / run.x()[0];
  return result;
}

io::Series first_steps(io::Series series, double steps) {
  std::erase_if(series.points, [&](const io::Point& point) { return point.x > steps; });
  return series;
}

struct Entrant {
  const char* name;
  const char* key;
  const char* rule;
  bool is_monotone;
};

constexpr std::array<Entrant, 8> kEntrants{{
    {"SGD", "sgd", "paper.sgd lr=1e-5", true},
    {"SGD, eta/sqrt t", "sgd_decaying", "paper.sgd lr=1e-4 schedule=inverse-sqrt", true},
    {"AdaGrad-Scalar", "adagrad_scalar", "paper.adagrad-scalar lr=10 eps=1e-8", true},
    {"AdaGrad", "adagrad", "paper.adagrad lr=1 eps=1e-8", true},
    {"RMSProp", "rmsprop", "paper.rmsprop lr=0.01 beta2=0.99 eps=1e-8", false},
    {"Adam", "adam", "paper.adam lr=0.01 beta2=0.99", false},
    {"AMSGrad", "amsgrad", "paper.amsgrad lr=0.01 beta2=0.99", true},
    {"Adamix", "adamix", "paper.adamix lr=3e-4 beta2=0.99", false},
}};

struct Fit {
  io::Series loss, step_size;
  double rises = 0;  ///< the share of coordinate steps on which eta_t/H_t rose
};

Fit fit(const Entrant& entrant, std::int64_t steps, const ReproduceOptions& options) {
  constexpr Index d = 1000;
  const auto problem =
      reference::make_problem<double>({.kind = reference::ProblemKind::least_squares,
                                       .dimension = d,
                                       .rows = d,
                                       .batch = 20,
                                       .seed = options.seed});
  const Case instance{parse_rule(entrant.rule), Row(d, 0), steps};
  Run<double> run(instance, {options.kernels, options.implementation.format});
  const double first_loss = problem->value(run.next());
  Samples samples(options, entrant.name, steps, Samples::Spacing::even, 1, 100);
  Fit result{{entrant.name}, {entrant.name}};
  Vector<double> last_sizes;
  for (std::int64_t t = 1; t <= steps; ++t) {
    run.step(problem->gradient(run.next()));
    const Vector<double> sizes = run.eta() * run.h().cwiseInverse();
    if (t > 1) result.rises += static_cast<double>((sizes.array() > last_sizes.array()).count());
    last_sizes = sizes;
    if (!samples.has(t)) continue;
    add_point(result.loss, t, problem->value(run.next()) / first_loss);
    add_point(result.step_size, t, sizes.mean());
  }
  result.rises /= static_cast<double>(d * std::max<std::int64_t>(steps - 1, 1));
  return result;
}

}  // namespace

// For AdaGrad, x_{t+1} = x_t (1 - a) with a = 4 x_t^2/sqrt Q_t <= 1/10 and sqrt Q_1 = 4000. So
// 1/x^2 rises by at least 8/sqrt Q_T and at most 8/(0.81 * 4000) in each step.
Reproduction show_quartic(const ReproduceOptions& options) {
  const std::int64_t steps = options.steps.value_or(10'000);
  const reference::WorkingPrecision precision(50);
  const QuarticRun adagrad = run_quartic("AdaGrad", "paper.adagrad lr=1", steps, options);
  const QuarticRun rmsprop = run_quartic("RMSProp", "paper.rmsprop lr=1", steps, options);
  const QuarticRun with_eps =
      run_quartic("RMSProp, eps = 1e-8", "paper.rmsprop lr=1 eps=1e-8", steps, options);
  const auto ceiling = [&](double t) {
    return static_cast<double>(1 / sqrt(0.01 + 8 * t / sqrt(adagrad.q)));
  };
  const Real floor = 1 / sqrt(0.01 + 8 * Real(steps) / (0.81 * 4000));

  const std::string title = "AdaGrad crawls on x^4; RMSProp converges linearly";
  Reproduction shown{
      .title = title,
      .setting = fmt::format("f = x^4 from 10; eta = 1, beta = 0.9 and eps = 0; {} at 50 digits",
                             oracle::counted(steps, "step")),
      .observations = {"AdaGrad ends at " + adagrad.last.str(6) + ".",
                       fmt::format("RMSProp ends at {}. Its last step multiplies x by {}, and "
                                   "beta^(1/4) is {}.",
                                   rmsprop.last.str(6), rmsprop.last_factor.str(12),
                                   pow(Real("0.9"), 0.25).str(12)),
                       "With eps = 1e-8, RMSProp turns into GD and ends at " +
                           with_eps.last.str(6) + "."},
      .explanation =
          "AdaGrad never forgets the huge first gradients, so its step size levels off "
          "while the slope vanishes. RMSProp forgets them, and its step size grows as "
          "fast as the slope falls.",
      .figures = {{"adagrad_x", static_cast<double>(adagrad.last)},
                  {"rmsprop_x", static_cast<double>(rmsprop.last)},
                  {"rmsprop_factor", static_cast<double>(rmsprop.last_factor)},
                  {"rmsprop_with_eps_x", static_cast<double>(with_eps.last)}}};
  check_at_default_length(shown, options,
                          "AdaGrad's x lies between two multiples of 1/sqrt t that its recursion "
                          "gives, and RMSProp's lies below both",
                          floor <= adagrad.last &&
                              adagrad.last <= ceiling(static_cast<double>(steps)) &&
                              abs(rmsprop.last) < floor);
  const io::Series bound = bound_along(adagrad.x, "AdaGrad's ceiling, about 1/sqrt t", ceiling);
  const auto early = [](const io::Series& series) { return first_steps(series, 1000); };
  shown.plot = {
      title,
      "f = x^4 from 10, with eta = 1 and beta = 0.9. The left panel has the first 1,000 steps.",
      {{{"step t"},
        {"|x|, early", true},
        {early(adagrad.x), early(rmsprop.x), early(with_eps.x), early(bound)}},
       {{"step t"}, {"|x|", true}, {adagrad.x, rmsprop.x, with_eps.x}}}};
  return shown;
}

Reproduction show_least_squares(const ReproduceOptions& options) {
  const std::int64_t steps = options.steps.value_or(5000);
  const std::string title = "Least squares: convergence and step size";
  Reproduction shown{
      .title = title,
      .setting =
          fmt::format("|Ax - b|^2 with n = d = 1000 and b = A x*, from 0; batches of 20 rows; "
                      "{} on {}; seed {}",
                      oracle::counted(steps, "step"),
                      options.kernels != nullptr
                          ? Implementation{options.kernels, options.implementation.format}.name()
                          : "the reference in doubles",
                      options.seed),
      .explanation =
          "A^T A is nearly singular, so progress is sublinear for all, and the ranking "
          "depends on the tuning. What differs in kind is the step size eta_t/H_t: a sum "
          "or a maximum can only lower it, and an average also raises it.",
      .plot = {
          title,
          "n = d = 1000, with batches of 20 rows",
          {{{"step t"}, {"f(x) / f(x_1)", true}}, {{"step t"}, {"mean step size eta/H", true}}}}};
  bool all_progress = true, monotone_as_claimed = true;
  for (const Entrant& entrant : kEntrants) {
    const Fit result = fit(entrant, steps, options);
    const auto loss = static_cast<double>(result.loss.points.back().y);
    shown.observations.push_back(fmt::format(
        "{}: f falls to {:.2g} of its start; the step size {}.", entrant.rule, loss,
        result.rises == 0 ? "never rises"
                          : fmt::format("rises {:.0f}% of the time", 100 * result.rises)));
    shown.figures.insert(shown.figures.end(),
                         {{std::string(entrant.key) + "_loss", loss},
                          {std::string(entrant.key) + "_rises", result.rises}});
    shown.plot.panels[0].series.push_back(result.loss);
    shown.plot.panels[1].series.push_back(result.step_size);
    all_progress = all_progress && loss < 1;
    monotone_as_claimed = monotone_as_claimed && (result.rises == 0) == entrant.is_monotone;
  }
  check_at_default_length(shown, options, "every method ends below its start", all_progress);
  check_at_default_length(
      shown, options, "the step size rises for RMSProp, Adam and Adamix, and never for the others",
      monotone_as_claimed);
  return shown;
}

}  // namespace truestep::properties
