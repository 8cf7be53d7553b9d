// AMSGrad on convex problems. Its non-convex rate is a case of the repaired Adamix theorem.

#include "truestep/properties/claims/groups.h"
#include "truestep/reference/schedules.h"

namespace truestep::properties {
namespace {

Case draw_amsgrad_case(const Scope& scope) {
  Case instance = draw::online_case(scope, Domain::bounded);
  draw::balanced_moments(instance.rule);
  instance.rule.schedule = Schedule::inverse_sqrt;
  return instance;
}

std::string on_the_unit_interval(const std::string& rule) {
  return rule + " eps=0 schedule=inverse-sqrt set=box(0,1)";
}

Case one_step_down() {
  return online_case({1}, on_the_unit_interval("paper.amsgrad lr=0.7 beta1=0 beta2=0.5"), 1, 1);
}

Fault dropping_the_maximum() {
  const std::string settings =
      on_the_unit_interval(fmt::format("lr=0.25 beta1=0 beta2={}", 1.0 / 17));
  return {"no maximum, on Reddi's sequence",
          online_case({4, -1, -1}, "paper.amsgrad " + settings, 1, 3000),
          {"paper.adam " + settings}};
}

Fault amsgrad_with_the_least_width() {
  return least_width_for_all("paper.amsgrad beta1=0 beta2=0.5 eps=0 schedule=inverse-sqrt");
}

void measure_amsgrad(Trial& trial) {
  Regret regret(trial.instance());
  Real largest = 0;
  Path path = trial.path();
  while (path.advance()) {
    regret.add(path);
    largest = std::max<Real>(largest, path.g().cwiseAbs().maxCoeff());
  }
  const AmsGradBound<Real> bound{trial.widths(),
                                 trial[Setting::lr],
                                 trial[Setting::beta1],
                                 trial[Setting::beta2],
                                 trial.steps(),
                                 path.h(),
                                 path.q()};
  trial.bound({"regret"}, regret.value(), bound.regret(), regret.slack());
  trial.bound({"regret, without the logarithm"}, regret.value(),
              bound.given(2 * trial.dimension() * largest * sqrt(trial.steps())), regret.slack());
}

// For a constant b1 > 0 the middle term grows like T^1.5.
void measure_reddis_bound(Trial& trial) {
  const Rule& rule = trial.instance().rule;
  const Real beta1 = trial[Setting::beta1];
  const auto beta1_at = reference::scheduled(beta1, rule.beta1_schedule, 0);
  Regret regret(trial.instance());
  Real carried = 0;
  Path path = trial.path();
  while (path.advance()) {
    regret.add(path);
    carried += beta1_at(path.t()) * path.h().sum() / path.eta();
  }
  const Real d2 = square(trial.widths().maxCoeff());
  const Real eta = trial[Setting::lr];
  const Real beta2 = trial[Setting::beta2];
  const Real bound = d2 * sqrt(trial.steps()) * path.h().sum() / (eta * (1 - beta1)) +
                     d2 * carried / square<Real>(1 - beta1) +
                     eta * sqrt(1 + log(trial.steps())) * reference::roots(path.q()).sum() /
                         (square<Real>(1 - beta1) * (1 - beta1 / sqrt(beta2)) * sqrt(1 - beta2));
  trial.bound({"regret"}, regret.value(), bound, regret.slack());
}

Case draw_with_a_falling_beta1(const Scope& scope) {
  Case instance = draw_amsgrad_case(scope);
  draw::set(instance.rule, Setting::eps, 0);
  instance.rule.beta1_schedule =
      draw::one_of<Schedule>({Schedule::constant, Schedule::inverse, Schedule::inverse_sqrt});
  return instance;
}

// Under the maximum H_ti >= sqrt(1 - b2) |g_si| for every s <= t. So m_ti^2/H_ti is at most
// G/sqrt(1 - b2) for any b1, and template-regret gives the rest.
void measure_amsgrad_convex(Trial& trial) {
  const Case& instance = trial.instance();
  Real gap = 0, slack = 0;
  trial.for_each_outcome([&](Path& path) {
    Vec sum = Vec::Zero(trial.dimension());
    Real own_slack = 0;
    while (path.advance()) {
      sum += path.x();
      own_slack += path.regret_slack();
    }
    gap += path.probability() * value(instance.objective, sum / trial.steps());
    slack += path.probability() * own_slack;
  });
  const auto bound = [&](const NoiseLevel& noise) {
    return amsgrad_gap(trial.widths(), noise.g, instance.rule, trial.steps());
  };
  trial.noisy_bound({"gap of the mean"}, gap, bound, slack / trial.steps());
}

Claim amsgrad_convex() {
  const auto generate = [](const Scope& scope) {
    Case instance;
    if (draw::integer(0, 7) == 7) {  // the betas and eps stay at 0, where the bound is least
      const double side = draw::power_of_two(2);
      instance = draw::shaken_case(scope, Domain::bounded, Shape::hinge, side);
      draw::set(instance.rule, Setting::lr, side * draw::one_of<double>({1, 0.75, 0.5}));
    } else {
      instance = draw::noisy_case(scope, Domain::bounded, kConvexLipschitz);
      draw::moments(instance.rule);
      if (draw::integer(0, 3) == 3) draw::set(instance.rule, Setting::beta2, 0);
    }
    instance.rule.schedule = Schedule::inverse_sqrt;
    return instance;
  };
  const auto amsgrad = [](double eta) {
    return on_the_unit_interval(fmt::format("paper.amsgrad lr={} beta1=0 beta2=0", eta));
  };
  const Case shaken = descent_on(absolute_value(), amsgrad(1), 0, 6, {15, 1});
  return {
      .id = "amsgrad-convex",
      .statement =
          "E f(mean x_t) - f* <= (sum_i D_i^2 (G + eps)/(2 eta) + eta d G (1 + b1)/sqrt(1 - "
          "b2))/((1 - b1) sqrt T)",
      .hypotheses =
          "f is convex; the mean of g_t given the past is a subgradient; every |g_ti| is at "
          "most G; eta_t = eta/sqrt t; any constant b1 and b2",
      .erratum =
          "The lecture's theorem covers random gradients, but prints no expectation and bounds "
          "only grad f. We read it in expectation, with a bound on g_t itself, a constant b1 "
          "and b2 < 1. Its factor sqrt(log T) is then not needed.",
      .needs = {{"paper.amsgrad"}},
      .property = {generate,
                   measure_amsgrad_convex,
                   {descent_on(absolute_value(), amsgrad(1 / std::numbers::sqrt2), 1, 1), shaken},
                   {{"eta/t for eta/sqrt t",
                     descent_on(absolute_value(), amsgrad(0.125), 1, 128),
                     {"paper.amsgrad lr=0.125 beta1=0 beta2=0 eps=0 schedule=inverse"}},
                    amsgrad_with_the_least_width(),
                    noise_dropped(shaken)}}};
}

}  // namespace

std::vector<Claim> amsgrad_claims() {
  const Needs amsgrad{{"paper.amsgrad"}, {"eps"}};
  return {
      {.id = "amsgrad-regret",
       .statement =
           "Reg <= sqrt T sum_i D_i^2 H_Ti/(2 eta (1 - b1)) + K eta S (1 + b1)/(2 (1 - b1)),"
           " where S is sqrt(1 + ln T) sum_i sqrt Q_i, or 2 d sqrt T max |g_ti|",
       .hypotheses = "any g_t; eta_t = eta/sqrt t; constant b1 with b1^2 < b2",
       .needs = amsgrad,
       .property = {draw_amsgrad_case,
                    measure_amsgrad,
                    {one_step_down()},
                    {dropping_the_maximum(), amsgrad_with_the_least_width()}}},
      {.id = "amsgrad-regret-reddi",
       .statement = "Reg <= Dinf^2 sqrt T sum_i H_Ti/(eta (1 - b1)) + Dinf^2 sum_t sum_i b1_t H_ti/"
                    "(eta_t (1 - b1)^2) + eta sqrt(1 + ln T) sum_i sqrt Q_i/((1 - b1)^2 (1 - r) "
                    "sqrt(1 - b2)) (Reddi et al., Theorem 4, as revised)",
       .hypotheses = "any g_t; eta_t = eta/sqrt t; eps = 0; b1_t <= b1_1 = b1; r = b1/sqrt b2 < 1",
       .needs = amsgrad,
       .property = {draw_with_a_falling_beta1,
                    measure_reddis_bound,
                    {one_step_down()},
                    {dropping_the_maximum(), amsgrad_with_the_least_width()}}},
      amsgrad_convex()};
}

}  // namespace truestep::properties
