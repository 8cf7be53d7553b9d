// What RMSProp and Adam compute.

#include "truestep/properties/claims/groups.h"

namespace truestep::properties {
namespace {

Case draw_without_eps(const Scope& scope) {
  Case instance = draw::online_case(scope, Domain::everything);
  draw::moments(instance.rule);
  draw::set(instance.rule, Setting::eps, 0);
  return instance;
}

Claim rmsprop_unrolled() {
  const auto measure = [](Trial& trial) {
    const Real beta = trial[Setting::beta2];
    std::vector<Vec> squares;
    for (Path path = trial.path(); path.advance();) {
      squares.emplace_back(path.g().cwiseProduct(path.g()));
      Vec v = Vec::Zero(trial.dimension());
      Real weight = 1 - beta;
      for (std::int64_t age = 0; age < path.t(); ++age, weight *= beta) {
        v += weight * squares[trial.misstated() ? age : path.t() - 1 - age];
      }
      Vec move = path.eta() * path.g();
      for (Index i = 0; i < v.size(); ++i) move[i] = v[i] == 0 ? Real(0) : move[i] / sqrt(v[i]);
      expect_move(trial, "the move", path, move, path.delta());
    }
  };
  const Case witness = online_case({1, 2}, "paper.rmsprop lr=1 beta2=0.5", 0, 2);
  return {.id = "rmsprop-unrolled",
          .statement = "v_t = (1 - b) sum_s b^(t-s) g_s^2",
          .hypotheses = "any g_t",
          .erratum =
              "The lecture's unrolled step prints b^(s-1), which favours the oldest gradients. Its "
              "algorithm has the right recurrence.",
          .needs = {{"paper.rmsprop"}, {"eps"}},
          .property = {draw_without_eps,
                       measure,
                       {witness},
                       {{"the weights as printed", witness, {.misstated = true}}}}};
}

Claim rmsprop_beta_one() {
  const auto measure = [](Trial& trial) {
    Case averaging = trial.instance();
    if (!trial.misstated()) averaging.rule.schedule = Schedule::inverse_sqrt;
    for (std::int64_t t = 1; t <= averaging.steps; ++t) {
      averaging.per_step[Setting::beta2].push_back(Number::decimal((1 - 1 / Real(t)).str()));
    }
    Case summing = trial.instance();
    summing.rule.axes.accumulator = Accumulator::sum;
    Path adagrad = Trial::exact_path(summing);
    for (Path path = trial.path(averaging); path.advance() && adagrad.advance();) {
      expect_move(trial, "the move, against AdaGrad's", path, adagrad.x() - adagrad.next(),
                  path.delta());
    }
  };
  const Case witness = online_case({1, 2}, "paper.rmsprop lr=1", 0, 2);
  return {.id = "rmsprop-beta-one",
          .status = Status::refuted,
          .statement = "RMSProp's beta may be 1",
          .hypotheses = "eps = 0, as the lecture has it",
          .erratum =
              "The lecture prints beta in (0, 1], and later in [0, 1]. At 1, v stays 0, and the "
              "first step divides by it. What is checked here is our own identity: AdaGrad is the "
              "case b_t = 1 - 1/t with the step eta/sqrt t.",
          .needs = {{"paper.rmsprop"}, {"eps"}},
          .property = {draw_without_eps,
                       measure,
                       {witness},
                       {{"the identity with a constant step", witness, {.misstated = true}}}},
          .demonstration = {show_beta_one}};
}

Claim adam_eps() {
  const auto generate = [](const Scope& scope) {
    Case instance = draw_without_eps(scope);
    draw::set(instance.rule, Setting::eps, draw::power_of_two(6));
    return instance;
  };
  const auto measure = [](Trial& trial) {
    Case under_the_root = trial.instance();
    under_the_root.rule.axes.eps = EpsPlace::inside;
    if (!trial.misstated()) {
      under_the_root.rule.settings[Setting::eps] =
          Number::decimal(square(trial[Setting::eps]).str());
    }
    Path inside = Trial::exact_path(under_the_root);
    for (Path outside = trial.path(); outside.advance() && inside.advance();) {
      for (Index i = 0; i < trial.dimension(); ++i) {
        trial.bound({"H with eps inside", outside.t(), i}, inside.h()[i], outside.h()[i]);
        trial.bound({"H with eps outside", outside.t(), i}, outside.h()[i],
                    sqrt(Real(2)) * inside.h()[i]);
      }
    }
  };
  return {
      .id = "adam-eps",
      .statement = "sqrt(v + eps^2) <= sqrt v + eps <= sqrt 2 sqrt(v + eps^2)",
      .hypotheses = "v >= 0 and eps >= 0",
      .erratum =
          "The lecture's Adam has sqrt(v + eps) on its own slide, and sqrt v + eps beside AMSGrad. "
          "It gives eps no value. At 1e-8 and v = 0 the two differ by a factor of 10,000.",
      .needs = {.rules = {"paper.adam"},
                .reference_only = "it compares two rules, and an implementation has one"},
      .property = {generate,
                   measure,
                   {online_case({0, 2}, "paper.adam lr=1 beta2=0.75 eps=1", 0, 2)},
                   {{"the same eps in both places",
                     online_case({0}, "paper.adam lr=1 eps=1e-8", 0, 1),
                     {.misstated = true}}}}};
}

void measure_step_bound(Trial& trial) {
  const Axes& axes = trial.instance().rule.axes;
  const Real beta1 = trial[Setting::beta1];
  const Real beta2 = trial[Setting::beta2];
  for (Path path = trial.path(); path.advance();) {
    Real longest = path.eta() * momentum_bound(beta1, beta2);
    if (axes.corrects_m()) longest /= 1 - pow(beta1, path.t());
    if (axes.corrects_v()) longest *= sqrt(1 - pow(beta2, path.t()));
    for (Index i = 0; i < trial.dimension(); ++i) {
      trial.bound({"the move", path.t(), i}, abs(path.next()[i] - path.x()[i]), longest,
                  path.delta()[i]);
    }
  }
}

Claim adam_step_bound() {
  const auto generate = [](const Scope& scope) {
    Case instance = draw::online_case(scope, Domain::everything);
    draw::balanced_moments(instance.rule);
    return instance;
  };
  Row growing{0.999 / 0.9};  // (beta2/beta1)^t makes Cauchy-Schwarz an equality
  while (growing.size() < 100) growing.push_back(growing.back() * growing.front());
  const Case worst = online_case(growing, "paper.adam lr=1 eps=0", 0, 100);
  return {.id = "adam-step-bound",
          .statement =
              "|m_t| <= K sqrt v_t, so no coordinate moves by more than K eta_t; with bias "
              "correction, by that times sqrt(1 - b2^t)/(1 - b1^t)",
          .hypotheses =
              "any g_t; constant b1 with b1^2 < b2, or b1 = 0; no constraint, or a box, though "
              "with bias correction only Adam and AMSGrad may have one",
          .needs = {{"paper.adam", "paper.rmsprop", "paper.amsgrad", "torch.adam",
                     "optax.rmsprop bias_correction=true"},
                    {"eps", "eps_scale", "max"}},
          .property = {generate,
                       measure_step_bound,
                       {worst},
                       {{"beta1 = 0.5 for 0.9", worst, {"paper.adam lr=1 eps=0 beta1=0.5"}}}}};
}

}  // namespace

std::vector<Claim> adam_claims() {
  return {rmsprop_unrolled(), rmsprop_beta_one(), adam_eps(), adam_step_bound()};
}

}  // namespace truestep::properties
