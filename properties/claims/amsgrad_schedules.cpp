// What a schedule of beta1 can do to AMSGrad.

#include "truestep/properties/claims/groups.h"
#include "truestep/properties/needs.h"

namespace truestep::properties {
namespace {

Claim amsgrad_any_schedule() {
  return {.id = "amsgrad-any-schedule",
          .status = Status::refuted,
          .statement = "AMSGrad has f(mean x_t) - f* -> 0 under any schedule b1_t in [0, 1)",
          .hypotheses =
              "f is convex and G-Lipschitz; X is bounded; g_t is a subgradient; eta_t = eta/sqrt t",
          .erratum =
              "The lecture's algorithm takes any sequence b1_t, and its theorem prints no "
              "condition on it. We read that as every schedule. It holds for a constant b1 "
              "(amsgrad-convex).",
          .needs = {{"paper.amsgrad"}, {"eps"}},
          .demonstration = {.run = show_free_schedule, .settles = true}};
}

Case with_constant_beta1(double eta, double beta2, std::int64_t periods) {
  return online_case(
      {4, -1, -1},
      fmt::format("paper.amsgrad lr={} beta1=0.9 beta2={} eps=0 schedule=inverse-sqrt "
                  "set=box(0,1)",
                  eta, beta2),
      1, 3 * periods);
}

Case with_periodic_beta1(double eta, double beta2, std::int64_t periods) {
  Case instance = with_constant_beta1(eta, beta2, periods);
  instance.per_step[Setting::beta1] = {Number::decimal("0.9"), Number(), Number()};
  return instance;
}

// m_t is negative from t = 2 on, and x_t = 1 from t = 3 on. So the regret is 2k + 1 - x_2.
Claim amsgrad_schedule_regret() {
  const auto generate = [](const Scope& scope) {
    const Rule rule = draw::one_of(scope.rules);
    const double eta = draw::power_of_two(6);
    const auto beta2 = draw::one_of<double>({0.5, 0, 0.875, 1 - 0x1p-10});
    return recast(with_periodic_beta1(eta, beta2, draw::integer(1, 8)), rule);
  };
  const auto measure = [](Trial& trial) {
    Regret regret(trial.instance());
    for (Path path = trial.path(); path.advance();) {
      regret.add(path);
      if (path.t() % 3 != 0) continue;
      trial.bound({"2k, against the regret", path.t()}, 2 * path.t() / 3, regret.value(),
                  regret.slack());
    }
  };
  return {.id = "amsgrad-schedule-regret",
          .statement =
              "On g = (4, -1, -1) with b1_t = (0.9, 0, 0), both repeated, AMSGrad's regret of 3k "
              "steps is at least 2k",
          .hypotheses = "X = [0, 1], x_1 = 1, eps = 0, eta_t = eta/sqrt t",
          .needs = {{"paper.amsgrad"}, {"eps"}},
          .property = {generate,
                       measure,
                       {with_periodic_beta1(0x1p-10, 0.5, 10)},
                       {{"a constant b1, which escapes", with_constant_beta1(0.25, 0.99, 30)}}},
          .demonstration = {show_schedule_regret}};
}

}  // namespace

std::vector<Claim> amsgrad_schedule_claims() {
  return {amsgrad_any_schedule(), amsgrad_schedule_regret()};
}

}  // namespace truestep::properties
