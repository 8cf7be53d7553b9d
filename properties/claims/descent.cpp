// Gradient descent on smooth functions.

#include "truestep/properties/claims/groups.h"

namespace truestep::properties {
namespace {

Case draw_smooth_descent(const Scope& scope, const std::vector<Shape>& shapes, double most_l_eta) {
  Case instance = draw::objective_case(scope, Domain::everything, shapes);
  draw::step_size(instance.rule, most_l_eta / smoothness(instance.objective));
  return instance;
}

Claim descent_lemma() {
  const auto generate = [](const Scope& scope) {
    Case instance = draw::objective_case(scope, Domain::everything, kSmooth);
    instance.steps = 1;
    instance.point = draw::point(instance.start.size());
    return instance;
  };
  const auto measure = [](Trial& trial) {
    const Objective& f = trial.instance().objective;
    const Vec x = vector_of(trial.instance().start);
    const Vec y = vector_of(trial.instance().point);
    const double l = smoothness(f) / (trial.misstated() ? 2 : 1);
    trial.bound({"linearisation error"}, abs(value(f, y) - value(f, x) - gradient(f, x).dot(y - x)),
                l * (y - x).squaredNorm() / 2);
  };
  const Case parabola{.rule = parse_rule("paper.gd"), .objective = half_square(), .point = {1}};
  return {
      .id = "descent-lemma",
      .statement = "|F(y) - F(x) - <grad F(x), y - x>| <= (L/2) |y - x|^2",
      .hypotheses = "F is L-smooth; any x and y",
      .needs = {.rules = {"paper.gd"},
                .reference_only = "it is about the objective, so any update rule meets it"},
      .property = {generate, measure, {parabola}, {{"half of L", parabola, {.misstated = true}}}}};
}

Claim gd_descent() {
  const auto generate = [](const Scope& scope) { return draw_smooth_descent(scope, kSmooth, 2); };
  const auto measure = [](Trial& trial) {
    const Objective& f = trial.instance().objective;
    const double l = smoothness(f);
    for (Path path = trial.path(); path.advance();) {
      trial.bound({"promised decrease", path.t()},
                  path.eta() * (1 - l * path.eta() / 2) * path.n().squaredNorm(),
                  value(f, path.x()) - value(f, path.next()), path.value_slack(l));
    }
  };
  return {.id = "gd-descent",
          .statement = "eta (1 - L eta/2) |n_t|^2 <= F(x_t) - F(x_{t+1})",
          .hypotheses = "F is L-smooth; no constraint",
          .needs = {{"paper.gd"}},
          .property = {generate,
                       measure,
                       {descent_on(half_square(), "paper.gd lr=0.5", 1, 4)},
                       {{"a doubled step",
                         descent_on(half_square(), "paper.gd lr=1", 1, 1),
                         {"paper.gd lr=2"}}}}};
}

Claim gd_convex() {
  const auto generate = [](const Scope& scope) {
    return draw_smooth_descent(scope, kSmoothConvex, 1);
  };
  // A step of GD does not expand here, so x_{T+1} is within sum |delta_t| of the exact run.
  const auto measure = [](Trial& trial) {
    const Objective& f = trial.instance().objective;
    const double l = smoothness(f);
    Real distance = 0;
    Path path = trial.path();
    while (path.advance()) distance += path.delta().norm();
    const Real r2 = (path.start() - vector_of(f.minimiser)).squaredNorm();
    trial.bound({"last gap"}, value(f, path.next()),
                l * r2 / (4 * trial.steps() * l * trial[Setting::lr] + 2),
                path.next_n().norm() * distance);
  };
  const Case worst = descent_on(huber(1.0 / 21), "paper.gd lr=1", 1, 10);
  return {
      .id = "gd-convex",
      .statement = "f(x_{T+1}) - f* <= L R^2/(4 T L eta + 2) (Drori and Teboulle)",
      .hypotheses = "f is convex and L-smooth; eta <= 1/L; no constraint",
      .needs = {{"paper.gd"}},
      .property = {generate, measure, {worst}, {{"a halved step", worst, {"paper.gd lr=0.5"}}}}};
}

}  // namespace

std::vector<Claim> descent_claims() { return {descent_lemma(), gd_descent(), gd_convex()}; }

}  // namespace truestep::properties
