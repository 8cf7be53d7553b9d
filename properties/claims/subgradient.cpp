// The lecture's table of rates for the subgradient method and SGD.

#include "truestep/properties/claims/groups.h"
#include "truestep/reference/feasible_set.h"

namespace truestep::properties {
namespace {

void measure_subgradient(Trial& trial) {
  const Case& instance = trial.instance();
  const Index d = trial.dimension();
  Vec pull = Vec::Zero(d);
  Vec weighted_x = pull;
  Real loss = 0, energy = 0, total_eta = 0, g2 = 0, slack = 0;
  Path path = trial.path();
  while (path.advance()) {
    pull += path.eta() * path.g();
    loss += path.eta() * path.g().dot(path.x());
    energy += square(path.eta()) * path.g().squaredNorm();
    weighted_x += path.eta() * path.x();
    total_eta += path.eta();
    g2 = std::max<Real>(g2, path.g().squaredNorm());
    slack += path.eta() * path.regret_slack();
  }
  const auto against = [&](std::string_view name, const Vec& u) {
    trial.bound({name}, loss - pull.dot(u), ((path.start() - u).squaredNorm() + energy) / 2, slack);
  };
  against("weighted regret against the worst u",
          reference::make_set<Real>(instance.rule.set, d)->project(path.start() - pull));
  if (!instance.objective.is_on()) return;
  const Vec minimiser = vector_of(instance.objective.minimiser);
  against("weighted regret against x*", minimiser);

  if (!instance.per_step[Setting::lr].empty()) return;
  const Real gap = value(instance.objective, weighted_x / total_eta);
  const Real r2 = (path.start() - minimiser).squaredNorm();
  const Real steps = trial.steps();
  if (instance.rule.schedule == Schedule::inverse_sqrt) {
    const Real eta = trial[Setting::lr];
    trial.bound({"gap under eta/sqrt t"}, gap,
                (r2 + eta * eta * g2 * (1 + log(steps))) / (4 * eta * (sqrt(steps + 1) - 1)),
                slack / total_eta);
  } else if (instance.rule.schedule != Schedule::inverse) {
    trial.bound({"gap under a constant step"}, gap,
                r2 / (2 * path.eta() * steps) + path.eta() * g2 / 2, slack / total_eta);
  }
}

/// f = max_i x_i: each step can lower only one coordinate, so none of the first d gains anything.
Case one_coordinate_at_a_time(const std::string& rule) {
  constexpr std::size_t d = 64;
  return {parse_rule(rule + " set=box(-0.125,1)"), Row(d, 0), d, {{}, Row(d, -0.125), true}};
}

Claim subgradient() {
  const auto generate = [](const Scope& scope) {
    Case instance = draw::integer(0, 1) == 0
                        ? draw::online_case(scope, Domain::either)
                        : draw::objective_case(scope, Domain::either, kConvexLipschitz);
    draw::any_steps(instance);
    return instance;
  };
  return {.id = "subgradient",
          .statement =
              "sum eta_t <g_t, x_t - u> <= |x_1 - u|^2/2 + sum eta_t^2 |g_t|^2/2. So the "
              "eta-weighted mean has a gap of at most (R^2 + eta^2 G^2 (1 + ln T))/"
              "(4 eta (sqrt(T+1) - 1)) under eta/sqrt t, and R G/sqrt T under R/(G sqrt T)",
          .hypotheses = "any g_t, eta_t > 0 and u in X; for the gaps, f is convex and |g_t| <= G",
          .erratum = "The lecture announces these rates for x_T. They hold for averaged iterates.",
          .needs = {{"paper.gd"}},
          .property = {
              generate,
              measure_subgradient,
              {one_coordinate_at_a_time("paper.gd lr=1 schedule=fixed-horizon horizon=64"),
               one_coordinate_at_a_time("paper.gd lr=0.44 schedule=inverse-sqrt")},
              {{"eta/t for eta/sqrt t",
                descent_on(absolute_value(), "paper.gd lr=0.1 schedule=inverse-sqrt", 1, 10'000),
                {"paper.gd lr=0.1 schedule=inverse"}}}}};
}

// In the smooth form a step does not expand, so x_{t+1} is within sum |delta_s| of the exact run
// on the same noise.
void measure_sgd_convex(Trial& trial) {
  const Case& instance = trial.instance();
  const Objective& f = instance.objective;
  const double l = smoothness(f);
  const Real sigma2 = variance(instance.noise);
  const Real m2 = gradient_bounds(f).squaredNorm() + sigma2;
  bool smooth = std::isfinite(l) && instance.rule.set.kind == SetKind::everything;
  struct {
    Real lhs = 0, rhs = 0, slack = 0;
  } before, after;
  trial.for_each_outcome([&](Path& path) {
    Real gaps = 0, next_gaps = 0, slack = 0, next_slack = 0, distance = 0;
    before.rhs = after.rhs = (path.start() - vector_of(f.minimiser)).squaredNorm() / 2;
    while (path.advance()) {
      const Real& eta = path.eta();
      smooth = smooth && eta * l <= 1;
      distance += path.delta().norm();
      gaps += eta * value(f, path.x());
      slack += eta * path.regret_slack();
      before.rhs += m2 * eta * eta / 2;
      if (!smooth) continue;
      next_gaps += eta * value(f, path.next());
      next_slack += eta * path.next_n().norm() * distance;
      after.rhs += sigma2 * eta * eta * (1 + l * eta) / 2;
    }
    before.lhs += path.probability() * gaps;
    before.slack += path.probability() * slack;
    after.lhs += path.probability() * next_gaps;
    after.slack += path.probability() * next_slack;
  });
  if (isfinite(m2)) trial.bound({"weighted gaps"}, before.lhs, before.rhs, before.slack);
  if (smooth) trial.bound({"weighted gaps, if smooth"}, after.lhs, after.rhs, after.slack);
}

Claim sgd_convex() {
  const auto generate = [](const Scope& scope) {
    const bool smooth = draw::integer(0, 1) == 1;
    Case instance = smooth ? draw::noisy_case(scope, Domain::everything, kSmoothConvex)
                           : draw::noisy_case(scope, Domain::either, kConvexLipschitz);
    if (smooth) draw::step_size(instance.rule, 1 / smoothness(instance.objective));
    draw::any_steps(instance);
    return instance;
  };
  const auto sgd = [](double eta) {
    return fmt::format("paper.sgd lr={} schedule=inverse-sqrt", eta);
  };
  const Case kinked = descent_on(absolute_value(), sgd(1), 1, 8, {1, 1});
  return {.id = "sgd-convex",
          .statement =
              "sum eta_t E[f(x_t) - f*] <= R^2/2 + M^2 sum eta_t^2/2. If f is smooth, "
              "sum eta_t E[f(x_{t+1}) - f*] <= R^2/2 + sigma^2 sum eta_t^2 (1 + L eta_t)/2",
          .hypotheses =
              "f is convex and E|g_t|^2 <= M^2; or f is also L-smooth, eta_t <= 1/L, the "
              "variance is at most sigma^2 and there is no constraint",
          .erratum =
              "The lecture announces these rates for x_T, and one slide keeps log T at a "
              "fixed horizon. They hold for averaged iterates, and there without the log.",
          .needs = {{"paper.sgd"}},
          .property = {generate,
                       measure_sgd_convex,
                       {kinked, descent_on(huber(1.0 / 6), sgd(1), 1, 8)},
                       {{"four times the step", kinked, {sgd(4)}},
                        {"twice the step, on a smooth f",
                         descent_on(huber(9), sgd(0.5), 1, 8, {3, 3}),
                         {sgd(1)}}}}};
}

}  // namespace

std::vector<Claim> subgradient_claims() { return {subgradient(), sgd_convex()}; }

}  // namespace truestep::properties
