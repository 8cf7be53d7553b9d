// AdaGrad's regret, and the lecture's theorem about it.

#include "truestep/properties/claims/groups.h"

namespace truestep::properties {
namespace {

constexpr double kBestEta = 1 / std::numbers::sqrt2;  // D/sqrt 2 on [0, 1]

/// Keeps x at the top of [0, 1] while Q grows, and then lets it crawl down.
Case against_an_adversary(const std::string& name) {
  constexpr std::int64_t rounds = 10'000;
  const auto choose = [](std::int64_t t, const Row& x, double q) -> Row {
    if (t > rounds) return {x[0] > 0 ? 0.01 : 0};
    const bool wasted = x[0] == 1 || x[0] + kBestEta / sqrt(q + 1) > 1 + 0.05 / sqrt(q);
    return {wasted ? 1.0 : -1.0};
  };
  return {
      .rule = parse_rule(fmt::format("{} lr={} set=box(0,1)", name, kBestEta)),
      .start = {1},
      .steps = 25'000,
      .adversary = {"g = +-1 keeps x near 1 for 10,000 steps, then g = 0.01 until x = 0", choose}};
}

Fault rmsprop_in_place_of(const std::string& name) {
  Row gradients(21'000, 0.01);
  for (std::size_t t = 0; t < 1000; ++t) gradients[t] = t % 2 == 0 ? 1 : -1;
  return {"RMSProp",
          online_case(gradients, fmt::format("{} lr={} set=box(0,1)", name, kBestEta), 1, 21'000),
          {fmt::format("paper.rmsprop lr={} beta2=0.99", kBestEta)}};
}

Case draw_regret_case(const Scope& scope) {
  Case instance = draw::integer(0, 1) == 0
                      ? draw::online_case(scope, Domain::bounded)
                      : draw::objective_case(scope, Domain::bounded, kConvexLipschitz);
  if (draw::integer(0, 1) == 0) return instance;
  const Real best = diameter(instance) * kBestEta;
  draw::set(instance.rule, Setting::lr, static_cast<double>(best));
  return instance;
}

void measure_adagrad(Trial& trial) {
  const Case& instance = trial.instance();
  Regret regret(instance);
  Vec sum = Vec::Zero(trial.dimension());
  Path path = trial.path();
  while (path.advance()) {
    regret.add(path);
    sum += path.x();
  }
  const Real eta = trial[Setting::lr];
  Real bound = 0;
  if (instance.rule.axes.accumulator == Accumulator::norm) {
    bound = adagrad_constant(trial.diameter(), eta) * sqrt(path.q().sum());
  } else {
    const Vec sides = trial.widths();
    for (Index i = 0; i < sides.size(); ++i)
      bound += adagrad_constant(sides[i], eta) * sqrt(path.q()[i]);
  }
  trial.bound({"regret"}, regret.value(), bound, regret.slack());
  if (!instance.objective.is_on()) return;
  trial.bound({"gap of the mean"}, value(instance.objective, sum / trial.steps()),
              bound / trial.steps(), regret.slack() / trial.steps());
}

Property regret_property(const std::string& name) {
  return {draw_regret_case,
          measure_adagrad,
          {against_an_adversary(name)},
          {rmsprop_in_place_of(name), least_width_for_all(name)}};
}

}  // namespace

std::vector<Claim> adagrad_claims() {
  return {
      {.id = "adagrad-scalar",
       .statement = "Reg <= (D^2/(2 eta) + eta) sqrt Q. At eta = D/sqrt 2, f(mean x_t) - f* <= "
                    "D sqrt(2 Q)/T <= D G sqrt(2/T)",
       .hypotheses = "any g_t; a constant eta > 0; eps = 0 and v_0 = 0; for the gap, f is convex "
                     "and g_t is a subgradient; for the last bound, |g_t| <= G",
       .erratum = "The lecture introduces the method with eta = D, where this bound has 1.5 for "
                  "sqrt 2, and its proof takes D/sqrt 2. Its theorem prints no eta and is headed "
                  "AdaGrad. We read it as this method, at D/sqrt 2.",
       .needs = {{"paper.adagrad-scalar"}, {"eps"}},
       .property = regret_property("paper.adagrad-scalar")},
      {.id = "adagrad-diag",
       .statement = "Reg <= sum_i (D_i^2/(2 eta) + eta) sqrt Q_i",
       .hypotheses = "any g_t; a constant eta > 0; eps = 0 and v_0 = 0; metric projection",
       .erratum = "The lecture's theorem is headed AdaGrad, its name for this method, but its "
                  "proof is for AdaGrad-Scalar. This bound gives the lecture's on a cube, at eta = "
                  "D_i/sqrt 2. On a ball it can be sqrt d times larger.",
       .needs = {{"paper.adagrad"}, {"eps"}},
       .property = regret_property("paper.adagrad")},
      {.id = "adagrad-diag-lecture",
       .status = Status::refuted,
       .statement = "Diagonal AdaGrad has f(mean x_t) - f* <= D sqrt(2 Q)/T <= D G sqrt(2/T)",
       .hypotheses = "f is convex and G-Lipschitz; eta = D/sqrt 2, which is our reading: the "
                     "theorem prints no eta",
       .erratum =
           "The theorem is headed AdaGrad, the lecture's name for the diagonal method, and we take "
           "eta from the slide before it. So read, it is false. It holds for AdaGrad-Scalar, which "
           "that slide is about. The diagonal method has adagrad-diag.",
       .needs = {.reference_only = "it is false for the exact rule, so it binds no implementation"},
       .demonstration = {.run = show_diagonal_adagrad, .settles = true}}};
}

}  // namespace truestep::properties
