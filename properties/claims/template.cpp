// The lemmas behind every bound for the adaptive template.

#include "truestep/properties/claims/groups.h"

namespace truestep::properties {
namespace {

// The step size that the implementation took is the exact one, times its move over the exact move.
void measure_monotone(Trial& trial) {
  struct Seen {
    Real size, slack;
  };
  std::vector<std::optional<Seen>> last(trial.dimension());
  for (Path path = trial.path(); path.advance();) {
    for (Index i = 0; i < trial.dimension(); ++i) {
      const Real exact_move = path.exact_next()[i] - path.x()[i];
      if (exact_move == 0) continue;
      const Real per_move = path.eta() / (path.h()[i] * exact_move);
      const Seen now{per_move * (path.next()[i] - path.x()[i]), abs(per_move) * path.delta()[i]};
      if (last[i]) {
        trial.bound({"eta/H against the one before", path.t(), i}, now.size, last[i]->size,
                    now.slack + last[i]->slack);
      }
      last[i] = now;
    }
  }
}

std::string falling_metric(const Rule& given) {
  Case instance{.rule = given};
  draw::set(instance.rule, Setting::lr, 1);
  instance.rule.set = {};
  instance.rule.horizon = 1;
  if (given[Setting::beta2] == 0 || !given.axes.averages_square()) return "";
  const reference::WorkingPrecision precision(50);
  Run<Real> run(instance, {});
  // Where eps is added before the correction, the rule moves sqrt(1 - beta2^t) out of H.
  const bool moved = given.axes.corrects_v() && given.axes.eps_scale == EpsScale::raw;
  const auto metric_after = [&](int g) {
    run.step(Vec::Constant(1, g));
    const Real c2 = 1 - pow(effective(given, Setting::beta2), run.t());
    return static_cast<double>(moved ? run.h()[0] / sqrt(c2) : run.h()[0]);
  };
  const double first = metric_after(1);
  const double second = metric_after(0);
  if (!(second < first)) return "";
  return fmt::format(
      "At a constant eta its step size really rises: on g = (1, 0), H falls from {:.6g} to {:.6g}, "
      "{}",
      first, second,
      given.axes.maximum == Maximum::none
          ? "since the average forgets the first gradient"
          : "since the maximum is then divided by 1 - beta2^t, which grows");
}

Claim step_monotone() {
  const auto generate = [](const Scope& scope) {
    Case instance = draw::online_case(scope, Domain::everything);
    draw::moments(instance.rule);
    draw::falling_steps(instance);
    return instance;
  };
  const Case impulse = online_case({1, 0}, "paper.amsgrad lr=1 beta2=0.5 eps=0", 0, 2);
  return {.id = "step-monotone",
          .statement =
              "eta_t/H_t never rises in any coordinate for AdaGrad, AdaGrad-Scalar and "
              "AMSGrad. For RMSProp, Adam and Adamix with gamma > 0 it rises on g = (1, 0), at a "
              "constant eta > 0 and b2 > 0",
          .hypotheses = "eta_t does not rise",
          .needs = {.rules = {"paper.amsgrad", "paper.adagrad", "paper.adagrad-scalar",
                              "paper.adamix amsgrad=true", "optax.amsgrad"},
                    .free_axes = {"eps"},
                    .counter_witness = falling_metric},
          .property = {
              generate,
              measure_monotone,
              {impulse},
              {{"Adam", impulse, {"paper.adam lr=1 beta2=0.5 eps=0"}},
               {"Adamix", impulse, {"paper.adamix lr=1 beta2=0.5 eps=0"}},
               {"Adam under eta/sqrt t, at step 11",
                online_case({1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0},
                            "paper.adam lr=1 beta2=0.9 eps=0 schedule=inverse-sqrt", 0, 11)},
               {"PyTorch's AMSGrad", online_case({1, 0}, "torch.adam amsgrad=true eps=0", 0, 2)}}}};
}

const Case& walk_to_the_wall() {
  static const Case instance = online_case({1}, "paper.gd lr=0.0625 set=box(0,1)", 1, 16);
  return instance;
}

/// The same along a box's diagonal, which attains a bound only if that has the true widths.
Case walk_to_the_corner() {
  return {.rule = parse_rule("paper.gd lr=0.0625"),
          .start = {1, 1},
          .steps = 16,
          .gradients = {{1, 2}},
          .box = {{0, -1}, {1, 1}}};
}

Claim step_lemma() {
  const auto generate = [](const Scope& scope) {
    Case instance = draw::online_case(scope, Domain::bounded);
    draw::falling_steps(instance);
    return instance;
  };
  const auto measure = [](Trial& trial) {
    Regret regret(trial.instance());
    Real energy = 0;
    Path path = trial.path();
    while (path.advance()) {
      regret.add(path);
      energy += path.eta() * path.g().squaredNorm();
    }
    const Real d2 = square(trial.diameter());
    trial.bound({"regret"}, regret.value(), d2 / (2 * path.eta()) + energy / 2, regret.slack());
  };
  Case rising = walk_to_the_wall();
  rising.per_step[Setting::lr].assign(rising.steps, rising.rule.settings[Setting::lr]);
  rising.per_step[Setting::lr].back() = Number::binary(1);
  return {.id = "step-lemma",
          .statement = "Reg <= D^2/(2 eta_T) + sum eta_t |g_t|^2/2",
          .hypotheses = "any g_t; eta_t > 0 does not rise",
          .needs = {{"paper.gd"}},
          .property = {generate,
                       measure,
                       {walk_to_the_wall(), walk_to_the_corner()},
                       {{"a step that rises", rising}, least_width_for_all("paper.gd")}}};
}

void measure_best_constant_step(Trial& trial) {
  const Case& instance = trial.instance();
  Vec sum = Vec::Zero(trial.dimension());
  Real energy = 0, slack = 0, longest = 0;
  Path path = trial.path();
  while (path.advance()) {
    sum += path.x();
    energy += path.eta() * path.g().squaredNorm();
    slack += path.regret_slack();
    longest = std::max(longest, path.eta());
  }
  const Real d = trial.diameter();
  const auto bound_at = [&](const Real& last_eta, const Real& weighted_squares) -> Real {
    return (d * d / last_eta + weighted_squares) / (2 * trial.steps());
  };
  const Real bound = bound_at(path.eta(), energy);
  trial.bound({"gap of the mean"}, value(instance.objective, sum / trial.steps()), bound,
              slack / trial.steps());
  const Real q = path.q().sum();
  if (longest != path.eta() || q == 0) return;
  const Real best = d / sqrt(trial.misstated() ? 2 * q : q);
  const Real least = d * sqrt(q) / trial.steps();
  trial.bound({"D sqrt Q/T, against the bound"}, least, bound);
  trial.identity({"the bound at the best step"}, bound_at(best, best * q), least);
}

Claim best_constant_step() {
  const auto generate = [](const Scope& scope) {
    Case instance = draw::objective_case(scope, Domain::bounded, kConvexLipschitz);
    draw::falling_steps(instance);
    return instance;
  };
  const Case slow = descent_on(absolute_value(), "paper.gd lr=0.0625 set=box(0,1)", 1, 16);
  const Case at_once = descent_on(absolute_value(), "paper.gd lr=1 set=box(0,1)", 1, 1);
  return {.id = "best-constant-step",
          .statement =
              "f(mean x_t) - f* <= (D^2/(2 eta_T) + sum eta_t |g_t|^2/2)/T. For a constant eta and "
              "a given Q, that is least at eta = D/sqrt Q, where it is D sqrt Q/T",
          .hypotheses = "f is convex, and g_t is a subgradient; eta_t > 0 does not rise",
          .needs = {{"paper.gd"}},
          .property = {generate,
                       measure_best_constant_step,
                       {slow, at_once},
                       {{"a halved step", slow, {"paper.gd lr=0.03125"}},
                        {"D/sqrt(2 Q) as the best step", at_once, {.misstated = true}},
                        least_width_for_all("paper.gd")}}};
}

void measure_template_regret(Trial& trial) {
  const Rule& rule = trial.instance().rule;
  Regret regret(trial.instance());
  Real energy = 0;
  Path path = trial.path();
  while (path.advance()) {
    regret.add(path);
    const Vec m = keeps(rule.axes, Slot::m) ? path.m() : path.g();
    for (Index i = 0; i < m.size(); ++i) {
      if (m[i] != 0) energy += path.eta() * square(m[i]) / path.h()[i];
    }
  }
  const Real beta1 = trial[Setting::beta1];
  const Real distance_term = trial.widths().cwiseAbs2().dot(path.h()) / path.eta();
  trial.bound({"regret"}, regret.value(),
              (distance_term + energy * (1 + beta1)) / (2 * (1 - beta1)), regret.slack());
}

Claim template_regret() {
  const auto generate = [](const Scope& scope) {
    Case instance = draw::online_case(scope, Domain::bounded);
    draw::moments(instance.rule);
    draw::falling_steps(instance);
    return instance;
  };
  return {.id = "template-regret",
          .statement =
              "Reg <= sum_i D_i^2 H_Ti/(2 eta_T (1 - b1)) + M (1 + b1)/(2 (1 - b1)), where "
              "M = sum_t sum_i eta_t m_ti^2/H_ti",
          .hypotheses =
              "any g_t; eta_t > 0; constant b1, which is 0 without momentum; H_t is diagonal and "
              "H_t/eta_t does not fall; metric projection",
          .needs = {{"paper.gd", "paper.adagrad", "paper.adagrad-scalar", "paper.amsgrad",
                     "paper.adamix amsgrad=true"},
                    {"eps"}},
          .property = {generate,
                       measure_template_regret,
                       {walk_to_the_wall(), walk_to_the_corner()},
                       {{"RMSProp, whose H falls",
                         online_case({4, -1, -1},
                                     fmt::format("paper.rmsprop lr=0.25 beta2={} set=box(0,1) "
                                                 "schedule=inverse-sqrt",
                                                 1.0 / 17),
                                     1, 300)},
                        least_width_for_all("paper.adagrad")}}};
}

// a_t is |g_t|^2, and c the starting value of the accumulator.
void measure_sum_lemma(Trial& trial) {
  const Case& instance = trial.instance();
  const Real c = trial[Setting::initial_accumulator];
  Real total = 0, by_root = 0, by_total = 0;
  for (std::int64_t t = 0; t < instance.steps; ++t) {
    const Real a = vector_of(instance.gradients.at(t % instance.gradients.size())).squaredNorm();
    const Real divisor = trial.misstated() ? total : total + a;
    if (divisor > 0) by_root += a / sqrt(divisor);
    by_total += a / (c + divisor);
    total += a;
  }
  trial.bound({"sqrt S"}, sqrt(total), by_root);
  trial.bound({"sum of a/sqrt S"}, by_root, 2 * sqrt(total));
  trial.bound({"sum of a/(c + S)"}, by_total, log(1 + total / c));
}

Claim sum_lemma() {
  const auto generate = [](const Scope& scope) {
    Case instance = draw::online_case(scope, Domain::everything);
    draw::set(instance.rule, Setting::initial_accumulator, draw::power_of_two(8));
    return instance;
  };
  const std::string sums = "paper.adagrad-scalar initial_accumulator=1e4";
  return {
      .id = "sum-lemma",
      .statement =
          "sqrt S_T <= sum a_t/sqrt S_t <= 2 sqrt S_T, and sum a_t/(c + S_t) <= "
          "ln(1 + S_T/c)",
      .hypotheses = "a_t >= 0, S_t = a_1 + ... + a_t and c > 0; terms 0/0 are dropped",
      .needs = {.rules = {"paper.adagrad-scalar"}, .reference_only = kRunsNoOptimizer},
      .property = {generate,
                   measure_sum_lemma,
                   {online_case({1}, sums, 0, 1), online_case({1}, sums, 0, 10'000)},
                   {{"S_{t-1} for S_t", online_case({0.1, 1}, sums, 0, 2), {.misstated = true}}}}};
}

}  // namespace

std::vector<Claim> template_claims() {
  return {step_monotone(), step_lemma(), best_constant_step(), template_regret(), sum_lemma()};
}

}  // namespace truestep::properties
