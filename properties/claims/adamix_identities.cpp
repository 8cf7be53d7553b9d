// What Adamix is at the ends of gamma, how it scales, and what it must remember.

#include "truestep/properties/claims/groups.h"
#include "truestep/properties/needs.h"

namespace truestep::properties {
namespace {

Case draw_adamix(const Scope& scope) {
  Case instance = draw::online_case(scope, Domain::everything);
  draw::moments(instance.rule);
  return instance;
}

auto with_gamma(double gamma) {
  return [gamma](const Scope& scope) {
    Case instance = draw_adamix(scope);
    draw::set(instance.rule, Setting::gamma, gamma);
    return instance;
  };
}

void measure_heavy_ball(Trial& trial) {
  const Real beta1 = trial[Setting::beta1];
  Vec last_move = Vec::Zero(trial.dimension());
  Vec last_delta = last_move;
  for (Path path = trial.path(); path.advance();) {
    const Real step = trial.misstated() ? path.eta() : path.eta() * (1 - beta1);
    expect_move(trial, "the move", path, step * path.g() + beta1 * last_move,
                path.delta() + beta1 * last_delta);
    last_move = path.x() - path.next();
    last_delta = path.delta();
  }
}

void measure_adam(Trial& trial) {
  const Case lectures = recast(trial.instance(), parse_rule("paper.adam"));
  const Case corrected = recast(trial.instance(), parse_rule("torch.adam"));
  Path adam = Trial::exact_path(lectures);
  Path kingma = Trial::exact_path(corrected);
  for (Path path = trial.path(); path.advance() && adam.advance() && kingma.advance();) {
    expect_move(trial, "the move, against the lecture's Adam", path, adam.x() - adam.next(),
                path.delta());
    if (trial[Setting::eps] != 0) continue;
    const Real factor = trial.misstated() ? Real(1)
                                          : (1 - pow(trial[Setting::beta1], path.t())) /
                                                sqrt(1 - pow(trial[Setting::beta2], path.t()));
    expect_move(trial, "the move, against Kingma and Ba's", path,
                factor * (kingma.x() - kingma.next()), path.delta());
  }
}

// c = 256 makes c^(1 - gamma) a power of two for every multiple of 1/8.
void measure_scaling(Trial& trial) {
  constexpr double c = 256;
  Case larger_step = trial.instance();
  Rule& rule = larger_step.rule;
  const double eighths = 8 * (trial.misstated() ? 0 : 1 - rule[Setting::gamma]);
  if (eighths != std::round(eighths)) throw InputError("adamix-scaling takes gamma in eighths");
  draw::set(rule, Setting::lr, std::ldexp(rule[Setting::lr], static_cast<int>(eighths)));
  std::vector<std::pair<Vec, Vec>> moves;
  for (Path path = trial.path(larger_step); path.advance();) {
    moves.emplace_back(path.x() - path.next(), path.delta());
  }
  Case larger_f = trial.instance();
  draw::set(larger_f.rule, Setting::eps, c * larger_f.rule[Setting::eps]);
  for (Row& g : larger_f.gradients) {
    for (double& entry : g) entry *= c;
  }
  for (Path path = trial.path(larger_f); path.advance();) {
    const auto& [move, delta] = moves[path.t() - 1];
    expect_move(trial, "the move", path, move, delta + path.delta());
  }
}

Property identity_property(std::function<Case(const Scope&)> generate, void (*measure)(Trial&),
                           const std::string& settings, const std::string& mistake) {
  const Case instance = online_case({1, -2, 3}, "paper.adamix lr=1 " + settings, 0, 12);
  return {std::move(generate), measure, {instance}, {{mistake, instance, {.misstated = true}}}};
}

}  // namespace

std::vector<Claim> adamix_identity_claims() {
  const Needs adamix{{"paper.adamix"}};
  return {
      {.id = "adamix-gamma-0",
       .statement = "At gamma = 0, x_{t+1} = x_t - eta (1 - b1) g_t + b1 (x_t - x_{t-1})",
       .hypotheses = "any g_t; a constant eta; x_0 = x_1; no constraint",
       .erratum = "The paper calls it SGD with momentum, which is right. Read as heavy ball, its "
                  "step size is eta (1 - b1), not eta.",
       .needs = adamix,
       .property = identity_property(with_gamma(0), measure_heavy_ball, "gamma=0",
                                     "heavy ball with the step eta")},
      {.id = "adamix-gamma-1",
       .statement = "At gamma = 1 it is the lecture's Adam. With eps = 0 its step is Kingma and "
                    "Ba's times (1 - b1^t)/sqrt(1 - b2^t)",
       .hypotheses = "any g_t; for the second part, a constant b1 and no constraint",
       .erratum = "The paper calls it Adam, and cites Kingma and Ba, but has no bias correction. "
                  "At their betas, 0.9 and 0.999, step 12 is 6.6 times as long as theirs.",
       .needs = adamix,
       .property =
           identity_property(with_gamma(1), measure_adam, "gamma=1 eps=0", "Kingma and Ba's Adam")},
      {.id = "adamix-scaling",
       .statement = "Multiplying f and eps by c is the same as multiplying eta by c^(1-gamma)",
       .hypotheses = "any g_t; c > 0",
       .needs = {{"paper.adamix", "paper.adamix amsgrad=true"}},
       .property = identity_property(draw_adamix, measure_scaling, "gamma=0.5 eps=0.5",
                                     "no change of scale, as in Adam")},
      {.id = "adamix-memory",
       .status = Status::refuted,
       .statement = "At gamma = 0.5 Adamix needs less memory than Adam: it can do without m or v",
       .hypotheses = "eta, b1 and b2 are positive",
       .erratum = "The paper's abstract says 30% less memory, and its table has 13.4 GB, against "
                  "19.2 for Adam and 14.8 for SGD with momentum. We read that as a saving by the "
                  "printed algorithm, since it describes no other. For gamma > 0 that keeps m and "
                  "v, as Adam does. Only gamma = 0 can drop v.",
       .needs = {.reference_only = "it is about what the rule must remember, not about how an "
                                   "implementation stores it"},
       .demonstration = {show_adamix_memory}}};
}

}  // namespace truestep::properties
