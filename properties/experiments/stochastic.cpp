// Independent gradients with a rare large one. Each coordinate of one tensor is a run of its own.

#include "truestep/properties/bounds.h"
#include "truestep/properties/experiments/search.h"
#include "truestep/properties/experiments/support.h"

namespace truestep::properties {
namespace {

const char* const kWhySpikesWin =
    "H_t is computed from g_t itself, so the rare large gradient is divided by a large number and "
    "the usual small one is not. The mean step then points uphill. Under the maximum, H soon stops "
    "depending on g_t.";

/// g = scale (F'(x) + xi), where F' is 1 or huber_1's, and 1 + xi is C or -1.
struct Ensemble {
  Case instance;  ///< with one coordinate for each run
  Spikes spikes;
  bool on_huber = false;
  double scale = 1;

  [[nodiscard]] double slope(double x) const { return on_huber ? std::clamp(x, -1.0, 1.0) : 1; }
  [[nodiscard]] double gradient(double x, bool spike) const {
    return scale * (slope(x) + (spike ? spikes.c - 1 : -2));
  }
};

struct Tally {
  io::Series x, slope2;  ///< means over the runs
  double mean_x = 0, mean_slope2 = 0, drift = 0;
  std::int64_t stayed = 0;  ///< runs that stay at or above 1
  Vector<double> highest;   ///< the end of each run, plus its drift
};

Tally sample(const Ensemble& ensemble, const std::string& name,
             const Implementation& implementation, const ReproduceOptions& options) {
  const Case& instance = ensemble.instance;
  const Index runs = std::ssize(instance.start);
  const double probability = ensemble.spikes.probability();
  std::mt19937_64 random(options.seed);
  Samples samples(options, name, instance.steps, Samples::Spacing::even, 1, 200);
  Run<double> run(instance, implementation);
  Tally tally{.x = {name}, .slope2 = {name}, .stayed = runs};
  std::vector<char> dipped(runs);
  Vector<double> g(runs);
  double window = 0;
  std::int64_t window_start = 0;
  for (std::int64_t t = 1; t <= instance.steps; ++t) {
    for (Index i = 0; i < runs; ++i) {
      g[i] = ensemble.gradient(run.next()[i], happens(probability, random));
    }
    run.step(g);
    for (Index i = 0; i < runs; ++i) {
      const double x = run.next()[i];
      window += square(ensemble.slope(x));
      if (x < 1 && std::exchange(dipped[i], 1) == 0) --tally.stayed;
    }
    if (!samples.has(t)) continue;
    add_point(tally.x, t, tally.mean_x = run.next().mean());
    add_point(tally.slope2, t, window / static_cast<double>(runs * (t - window_start)));
    tally.mean_slope2 += std::exchange(window, 0) / static_cast<double>(runs * instance.steps);
    window_start = t;
  }
  tally.drift = run.drift().mean();
  tally.highest = run.next() + run.drift();
  return tally;
}

Ensemble repaired_version(Ensemble ensemble) {
  ensemble.instance.rule = with_the_maximum(ensemble.instance.rule).value();
  return ensemble;
}

Case runs_of(const std::string& rule, std::size_t runs, double start, std::int64_t steps,
             const ReproduceOptions& options) {
  return recast({parse_rule(rule), Row(runs, start), options.steps.value_or(steps)},
                options.implementation.rule);
}

Reproduction begin(const Ensemble& ensemble, std::string title) {
  const Case& instance = ensemble.instance;
  const Spikes& spikes = ensemble.spikes;
  const std::string problem =
      ensemble.on_huber
          ? fmt::format("F = huber_1, with noise {} at probability 2/{}, else -2", spikes.c - 1,
                        spikes.c + 1)
          : fmt::format("f_t(x) = g_t x, with g = {} at probability {:.4g}, else -{}",
                        ensemble.scale * spikes.c, spikes.probability(), ensemble.scale);
  const std::string runs = oracle::counted(instance.start.size(), "run");
  Reproduction shown{
      .title = title,
      .setting = fmt::format("{}; {}; x_1 = {}; {} of {}", problem, to_string(instance.rule),
                             instance.start[0], runs, oracle::counted(instance.steps, "step")),
      .explanation = kWhySpikesWin};
  shown.plot = {std::move(title),
                fmt::format("{}. The best x is {}. Means over {}.", problem,
                            ensemble.on_huber ? 0 : -1, runs),
                {{{"step t"}, {"mean x"}}}};
  if (ensemble.on_huber) shown.plot.panels.push_back({{"step t"}, {"mean F'(x)^2", true}});
  return shown;
}

Tally add_runs(Reproduction& shown, const Ensemble& ensemble, const std::string& name,
               bool repaired, const ReproduceOptions& options) {
  Tally tally =
      sample(ensemble, name, repaired ? Implementation{} : options.implementation, options);
  const std::string prefix = repaired ? "repaired_" : "";
  std::string text = fmt::format("{} ends at a mean x of {:.4g}.", name, tally.mean_x);
  shown.figures.emplace_back(prefix + "mean_x", tally.mean_x);
  shown.plot.panels[0].series.push_back(tally.x);
  if (ensemble.on_huber) {
    text += fmt::format(" The mean of F'^2 over time is {:.3g}, and x stays at or above 1 in {}.",
                        tally.mean_slope2, oracle::counted(tally.stayed, "run"));
    shown.figures.emplace_back(prefix + "mean_squared_gradient", tally.mean_slope2);
    shown.figures.emplace_back(prefix + "stayed", tally.stayed);
    shown.plot.panels[1].series.push_back(tally.slope2);
  }
  shown.observations.push_back(text);
  return tally;
}

double add_drift_floor(Reproduction& shown, const Rule& rule, const Spikes& spikes) {
  const double floor = drift_floor(rule, spikes).value().lo;
  shown.figures.emplace_back("drift_floor", floor);
  shown.checks.push_back(
      {fmt::format("at C = {}, while the gradients are C or -1, the steady mean step away from the "
                   "optimum is at least {} eta, by Jensen's inequality; so by the ergodic theorem, "
                   "with a positive probability the drift never stops",
                   spikes.c, rounded_down(floor, 4)),
       floor > 0, Basis::enclosed});
  return floor;
}

Reproduction search_for_spikes(const ReproduceOptions& options, bool on_huber) {
  Rule rule = bare(options.implementation.rule.value());
  const SpikeSearch search = find_spikes(rule, options.seed);
  if (on_huber) {
    rule.settings[Setting::lr] = Number::decimal("0.01");
  } else {
    rule.schedule = Schedule::inverse_sqrt;
    rule.set = {SetKind::box, {Number::binary(-1), Number::binary(1)}};
  }
  const std::size_t runs = rule.axes.accumulator == Accumulator::norm ? 1 : 32;
  const Ensemble ensemble{{rule, Row(runs, on_huber ? 2 : 0), options.steps.value_or(300'000)},
                          search.found.value_or(Spikes{128}),
                          on_huber};
  Reproduction shown = begin(ensemble, search_title(options.implementation.rule.value(),
                                                    search.found.has_value(), search.certified));
  shown.setting += std::string(". ") + kBareRule;
  shown.found = search.found.has_value();
  if (!search.found || !forgets_a_spike(rule)) shown.explanation.clear();
  if (!search.found) {
    shown.observations.push_back(
        fmt::format("No C was found among the powers of two up to {:g}. That is no proof of "
                    "convergence. The runs have C = {}.",
                    search.largest_tried, ensemble.spikes.c));
  } else {
    shown.figures.emplace_back("C", ensemble.spikes.c);
    shown.observations.push_back(
        fmt::format("C = {} is the first power of two at which {}.", ensemble.spikes.c,
                    search.certified
                        ? "the certificate holds"
                        : fmt::format("{0} of {0} sampled runs drift the wrong way. No certificate "
                                      "covers this rule, so that is tested only; chance gives it "
                                      "with a probability below 1e-6",
                                      kDriftBatches)));
    if (search.certified) add_drift_floor(shown, rule, ensemble.spikes);
  }
  add_runs(shown, ensemble, short_name(rule), false, options);
  if (with_the_maximum(rule)) {
    add_runs(shown, repaired_version(ensemble), "the same with the maximum", true, options);
  }
  const double expected =
      ensemble.spikes.probability() * static_cast<double>(ensemble.instance.steps);
  if (search.found && expected < 500) {
    shown.observations.push_back(fmt::format(
        "A run meets only {:.2g} large gradients, so it needs more --steps to show the long term.",
        expected));
  }
  return shown;
}

bool is_memoryless(const Rule& rule) {
  constexpr double least_gamma = 1.0 / 16;  // below, C leaves a double's integers
  Axes axes = active_axes(rule);
  axes.power = Power::one;
  axes.eps = EpsPlace::outside;
  return axes == Axes{.numerator = Numerator::ema, .accumulator = Accumulator::ema} &&
         rule[Setting::beta1] == 0 && rule[Setting::beta2] == 0 && rule[Setting::eps_root] == 0 &&
         rule.axes.eps != EpsPlace::inside &&
         effective<double>(rule, Setting::gamma) >= least_gamma;
}

// All 2^16 outcomes, one to a coordinate.
void enumerate(Reproduction& shown, Ensemble ensemble, const Walk& walk,
               const ReproduceOptions& options) {
  constexpr int steps = 16;
  ensemble.instance.start.assign(1 << steps, 1);
  ensemble.instance.rule.settings[Setting::lr] = Number::binary(0.25);
  Run<double> run(ensemble.instance, options.implementation);
  const double p = ensemble.spikes.probability();
  Vector<double> weights = Vector<double>::Ones(1 << steps);
  Vector<double> g = weights;
  double least = 1, last = 1;
  bool above = true;
  for (int t = 1; t <= steps; ++t) {
    for (Index i = 0; i < g.size(); ++i) {
      const bool spike = (i >> (t - 1)) % 2 == 1;
      g[i] = ensemble.gradient(run.next()[i], spike);
      weights[i] *= spike ? p : 1 - p;
    }
    run.step(g);
    const double mass = weights.sum();
    last = weights.dot(run.next().cwiseAbs2().cwiseMin(1)) / mass;
    least = std::min(least, last);
    const auto floor = cantelli_floor<double>(walk.mean.lo, walk.variance.hi, t);
    const double slack = 2 * weights.dot(run.drift()) / mass;
    above = above && last + slack >= floor;
    shown.swamped = slack >= floor;
  }
  const double mean_x = weights.dot(run.next());
  shown.observations.push_back(
      fmt::format("Over all 65,536 outcomes of 16 steps at eta = 1/4, E F'^2 is never below {:.6g} "
                  "and ends at {:.6g}, and E x has risen to {:.6g}.",
                  least, last, mean_x));
  shown.figures.insert(
      shown.figures.end(),
      {{"least_expected", least}, {"last_expected", last}, {"expected_x", mean_x}});
  shown.checks.push_back({"the enumerated E F'^2 keeps above that floor", above});
}

}  // namespace

Reproduction show_reddi_3(const ReproduceOptions& options) {
  if (options.search) return search_for_spikes(options, false);
  const Ensemble ensemble{
      runs_of("paper.adam lr=0.5 beta2=0.99 eps=0 schedule=inverse-sqrt set=box(-1,1)", 200, 0,
              100'000, options),
      {101, 0.02},
      false,
      10};
  Reproduction shown =
      begin(ensemble, "Adam fails on random gradients too (Reddi et al., Theorem 3)");
  const Tally adam = add_runs(shown, ensemble, "Adam", false, options);
  const Tally amsgrad = add_runs(shown, repaired_version(ensemble), "AMSGrad", true, options);
  shown.observations.emplace_back("AMSGrad is slow and noisy here: it needs millions of steps.");
  shown.plot.panels[0].series.push_back(
      bound_along(adam.x, "the worst point", [](double /*t*/) { return 1.0; }));
  shown.plot.panels[0].series.push_back(
      bound_along(adam.x, "the best point", [](double /*t*/) { return -1.0; }));
  shown.swamped = adam.drift >= 0.5;
  // Hoeffding: 200 values in [-1, 1] miss their mean by 0.4 with a probability of exp(-16).
  check_at_default_length(
      shown, options,
      "Adam's mean is above 0.5 and AMSGrad's is below. If the true means are "
      "at least 0.9 and at most 0.1, a false alarm has a probability below 1e-6",
      adam.mean_x + adam.drift > 0.5 && amsgrad.mean_x < 0.5);
  add_drift_floor(shown, ensemble.instance.rule, {128, ensemble.spikes.mean});
  shown.checks.back().statement += ". At this experiment's C = 101 the inequality is too weak";
  return shown;
}

Reproduction show_adamix_memoryless(const ReproduceOptions& options) {
  Case instance =
      runs_of("paper.adamix lr=0.01 beta1=0 beta2=0 eps=0 gamma=1", 256, 1, 10'000, options);
  if (options.search) {
    instance.rule = bare(options.implementation.rule.value());
    if (!is_memoryless(instance.rule)) return search_for_spikes(options, true);
    instance.rule.settings[Setting::lr] = Number::decimal("0.01");
  }
  const Rule& rule = instance.rule;
  const double c = defeating_spike(effective<double>(rule, Setting::eps),
                                   effective<double>(rule, Setting::gamma));
  const Ensemble ensemble{instance, {c}, true};
  const std::string name =
      options.search ? bare_name(options.implementation.rule.value()) : "Adamix";
  Reproduction shown = begin(ensemble, name + " walks away from the minimum of a convex function");
  if (options.search) {
    shown.found = true;
    shown.setting += std::string(". ") + kBareRule;
  }
  const Walk walk = enclose_walk(rule, ensemble.spikes);
  shown.figures = {{"C", c}, {"mu", walk.mean.lo}, {"variance", walk.variance.hi}};
  shown.checks.push_back(
      {fmt::format("a step from x >= 1 has the mean mu = {:.6g} > 0 and the variance s^2 = {:.6g}, "
                   "per unit of eta; so by Cantelli's inequality E F'^2 >= mu^2 t/(mu^2 t + s^2) "
                   "after t steps, for every eta",
                   walk.mean.lo, walk.variance.hi),
       walk.mean.lo > 0, Basis::enclosed});
  enumerate(shown, ensemble, walk, options);
  const Tally adamix = add_runs(shown, ensemble, name, false, options);
  add_runs(shown, repaired_version(ensemble), name + " with the maximum", true, options);
  shown.plot.panels[0].series.push_back(bound_along(adamix.x, "floor on E x", [&](double t) {
    return 1 + rule[Setting::lr] * walk.mean.lo * t;
  }));
  shown.plot.panels[1].series.push_back(bound_along(adamix.x, "floor on E F'^2", [&](double t) {
    return cantelli_floor(walk.mean.lo, walk.variance.hi, t);
  }));
  return shown;
}

Reproduction show_adamix_defaults(const ReproduceOptions& options) {
  if (options.search) return search_for_spikes(options, true);
  const Ensemble ensemble{
      runs_of("paper.adamix lr=1e-4 beta1=0.9 beta2=0.999 gamma=0.5", 16, 2, 400'000, options),
      {40'000},
      true};
  Reproduction shown = begin(ensemble, "Adamix walks away at the paper's gamma = 1/2 too");
  shown.setting += ". The paper prints no betas, so these are the usual ones.";
  shown.figures.emplace_back("C", ensemble.spikes.c);
  const Tally adamix = add_runs(shown, ensemble, "Adamix", false, options);
  const Tally repaired =
      add_runs(shown, repaired_version(ensemble), "Adamix with the maximum", true, options);
  const double floor = add_drift_floor(shown, ensemble.instance.rule, ensemble.spikes);
  shown.plot.panels[0].series.push_back(
      bound_along(adamix.x, "Adamix's least drift, certified", [&](double t) {
        return ensemble.instance.start[0] + ensemble.instance.rule[Setting::lr] * floor * t;
      }));
  shown.observations.emplace_back(
      "With the maximum, x rises until the first large gradient and then comes back, which takes "
      "about a million steps.");
  // So most of those runs stay above 1 too, and the methods are told apart by where they end. In a
  // simulation of 4,000 runs of each, all of Adamix's ended above 12, and 15 with the maximum.
  // The false alarms are two binomial tails: 9 or more of 16 at 0.02, and 8 or more.
  constexpr double far = 12;
  const auto gone = [&](const Tally& tally) { return (tally.highest.array() > far).count(); };
  shown.swamped = adamix.drift >= far - ensemble.instance.start[0];
  check_at_default_length(shown, options,
                          "at least 8 of the 16 runs end above 12, and fewer do with the maximum. "
                          "If a run does with probabilities of at least 0.98 and at most 0.02, a "
                          "false alarm has a probability below 1e-9",
                          gone(adamix) >= 8 && gone(repaired) < 8);
  return shown;
}

}  // namespace truestep::properties
