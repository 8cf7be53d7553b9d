// AdaGrad-Scalar on smooth functions: the theorems of Levy et al. and of Ward et al.

#include "truestep/properties/claims/groups.h"

namespace truestep::properties {
namespace {

// With c from adagrad-scalar, sum E gap + A/(2L) <= c sqrt(A + T sigma^2) for A = sum E|n_t|^2,
// and the worst A leaves L c^2/2 + c sigma sqrt T.
void measure_levy(Trial& trial) {
  const Case& instance = trial.instance();
  Real gaps = 0, slack = 0;
  trial.for_each_outcome([&](Path& path) {
    Real sum = 0, own_slack = 0;
    while (path.advance()) {
      sum += value(instance.objective, path.x());
      own_slack += path.regret_slack();
    }
    gaps += path.probability() * sum;
    slack += path.probability() * own_slack;
  });
  const Real c = adagrad_constant(trial.diameter(), trial[Setting::lr]);
  const auto bound = [&](const NoiseLevel& noise) -> Real {
    return smoothness(instance.objective) * c * c / (2 * trial.steps()) +
           c * sqrt(noise.variance / trial.steps());
  };
  trial.noisy_bound({"mean gap"}, gaps / trial.steps(), bound, slack / trial.steps());
}

Claim levy() {
  const auto generate = [](const Scope& scope) {
    if (draw::integer(0, 7) < 7) return draw::noisy_case(scope, Domain::bounded, kSmoothConvex);
    const double side = draw::power_of_two(2);
    Case instance = draw::shaken_case(scope, Domain::bounded, Shape::huber, side);
    draw::set(instance.rule, Setting::lr, side * draw::one_of<double>({1, 0.75, 0.5}));
    return instance;
  };
  const std::string step = fmt::format(" lr={}", 1 / std::numbers::sqrt2);
  const std::string rule = "paper.adagrad-scalar set=box(0,1)" + step;
  const Case shaken =
      descent_on(half_square(), "paper.adagrad-scalar lr=1 set=box(0,1)", 0, 6, {3, 1});
  return {
      .id = "levy",
      .statement =
          "E f(mean x_t) - f* <= (1/T) sum E[f(x_t) - f*] <= L c^2/(2 T) + c sigma/sqrt T, with c "
          "= D^2/(2 eta) + eta. At eta = D/sqrt 2 that is L D^2/T + sigma D sqrt(2/T)",
      .hypotheses =
          "f is convex and L-smooth, with its global minimiser in X; the variance is at most "
          "sigma^2; a constant eta > 0; eps = 0 and v_0 = 0",
      .erratum =
          "The lecture prints no expectation and no step size. We read it in expectation, at "
          "eta = D/sqrt 2.",
      .needs = {{"paper.adagrad-scalar"}, {"eps"}},
      .property = {
          generate,
          measure_levy,
          {descent_on(half_square(), rule, 1, 100),
           descent_on(half_square(), "paper.adagrad-scalar lr=0.5 set=box(0,1)", 1, 24), shaken},
          {{"RMSProp",
            descent_on(half_square(0.3), rule, 1, 1000),
            {"paper.rmsprop beta2=0.9" + step}},
           least_width_for_all("paper.adagrad-scalar"),
           noise_dropped(shaken)}}};
}

void draw_b0(Case& instance) {
  draw::set(instance.rule, Setting::initial_accumulator, square(draw::power_of_two(4)));
}

std::string ward_rule(double eta, double b0) {
  return fmt::format("paper.adagrad-scalar lr={} initial_accumulator={}", eta, b0 * b0);
}

// Rounding adds its value_slack to each descent, and so their sum to Delta.
Claim ward_path() {
  const auto generate = [](const Scope& scope) {
    Case instance = draw::objective_case(scope, Domain::everything, kSmooth);
    if (draw::integer(0, 1) == 1) instance.gradients = draw::gradients(instance.start.size());
    draw_b0(instance);
    return instance;
  };
  const auto measure = [](Trial& trial) {
    const Objective& f = trial.instance().objective;
    const double l = smoothness(f);
    Real progress = 0, slack = 0;
    Path path = trial.path();
    while (path.advance()) {
      progress += path.n().dot(path.g()) / path.h()[0];
      slack += path.value_slack(l);
    }
    const Real eta = trial[Setting::lr];
    const Real growth = log(1 + path.q().sum() / trial[Setting::initial_accumulator]);
    trial.bound({"progress"}, progress, value(f, path.start()) / eta + eta * l * growth / 2,
                slack / eta);
  };
  return {
      .id = "ward-path",
      .statement =
          "sum <n_t, g_t>/b_t <= Delta/eta + (eta L/2) ln(b_T^2/b_0^2), where b_t^2 = "
          "b_0^2 + |g_1|^2 + ... + |g_t|^2",
      .hypotheses = "F is L-smooth; any g_t; a constant eta > 0; b_0 > 0; eps = 0; no constraint",
      .needs = {{"paper.adagrad-scalar"}, {"eps"}},
      .property = {generate,
                   measure,
                   {descent_on(half_square(), ward_rule(310, 1100), 1, 8)},
                   {{"a quarter of the step",
                     descent_on(huber(1), ward_rule(1, 1), 10, 1000),
                     {ward_rule(0.25, 1)}}}}};
}

void measure_ward(Trial& trial) {
  const Case& instance = trial.instance();
  const Objective& f = instance.objective;
  const double l = smoothness(f);
  Real mean_power = 0, slack = 0, first_gap = 0;
  trial.for_each_outcome([&](Path& path) {
    Real a = 0, own_slack = 0;
    while (path.advance()) {
      a += path.n().squaredNorm();
      own_slack += path.value_slack(l);
    }
    mean_power += path.probability() * square(cbrt(a));
    slack += path.probability() * own_slack;
    first_gap = value(f, path.start());
  });
  const Real eta = trial[Setting::lr];
  const Real b2 = trial[Setting::initial_accumulator];
  const auto v = [&](const NoiseLevel& noise) -> Real {
    return trial.steps() * (gradient_bounds(f).squaredNorm() + noise.variance);
  };
  const auto bound = [&](const NoiseLevel& noise) -> Real {
    const Real sigma = sqrt(noise.variance);
    const Real w = trial.misstated()
                       ? sigma * first_gap / eta + noise.variance * log(trial.steps())
                       : first_gap / eta + (2 * sigma + eta * l / 2) * log(1 + v(noise) / b2);
    return 2 * w * sqrt(b2 + v(noise));
  };
  trial.noisy_bound({"gradients"}, mean_power * sqrt(mean_power), bound,
                    2 * slack / eta * sqrt(b2 + v(noise_level(f, instance.noise))));
}

// With b_0 far above G and eta/b_0 below 1/L, little is left of the bound but its noise terms.
Case draw_shaken_ward(const Scope& scope) {
  const double slope = draw::power_of_two(1);
  Case instance = draw::shaken_case(scope, Domain::everything, Shape::huber, slope);
  const double b0 = slope * draw::one_of<double>({16, 64});
  draw::set(instance.rule, Setting::initial_accumulator, b0 * b0);
  draw::step_size(instance.rule, b0 / 2);
  return instance;
}

Claim ward() {
  const auto generate = [](const Scope& scope) {
    if (draw::integer(0, 7) == 7) return draw_shaken_ward(scope);
    Case instance = draw::noisy_case(scope, Domain::everything, kSmoothLipschitz);
    draw_b0(instance);
    return instance;
  };
  const Case long_slope = descent_on(huber(1), ward_rule(64, 4096), 64, 4096);
  const Case shaken = descent_on(huber(1), ward_rule(128, 256), 0, 4, {2, 2});
  return {.id = "ward",
          .statement =
              "(E[A^(2/3)])^(3/2) <= 2 W sqrt(b_0^2 + V), where A = sum |n_t|^2, V = "
              "T (G^2 + sigma^2) and W = Delta/eta + (2 sigma + eta L/2) ln(1 + V/b_0^2). "
              "So with probability 1 - delta, min |n_t|^2 is at most that over "
              "T delta^(3/2)",
          .hypotheses =
              "F is L-smooth and |grad F| <= G; the variance is at most sigma^2; L, G, b_0 and a "
              "constant eta are positive; eps = 0; no constraint",
          .erratum =
              "Each term of the lecture's bound has a factor sigma. If its O hides only constant "
              "factors, which is our reading, the bound is 0 without noise. It prints no b_0 and "
              "no bound G, and no term in L, G or b_0.",
          .needs = {{"paper.adagrad-scalar"}, {"eps"}},
          .property = {generate,
                       measure_ward,
                       {long_slope, shaken},
                       {{"the lecture's numerator, which is 0 without noise",
                         descent_on(huber(1), ward_rule(0.5, 1), 1, 8),
                         {.misstated = true}},
                        {"a quarter of the step",
                         descent_on(huber(1), ward_rule(1, 256), 4, 4096),
                         {ward_rule(0.25, 256)}},
                        noise_dropped(shaken)}}};
}

}  // namespace

std::vector<Claim> adagrad_smooth_claims() { return {levy(), ward_path(), ward()}; }

}  // namespace truestep::properties
