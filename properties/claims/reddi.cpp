// Adam does not converge (Reddi, Kale and Kumar 2018). X = [-1, 1], and the best point is -1.

#include "truestep/properties/claims/groups.h"
#include "truestep/properties/needs.h"

namespace truestep::properties {
namespace {

// beta2 is the double nearest to 1/(1 + C^2). The proof has a margin of 2% for that.
Case first_sequence(const std::string& name, double c, double eta, std::int64_t periods) {
  return online_case(
      {c, -1, -1},
      fmt::format("{} lr={} beta1=0 beta2={} eps=0 schedule=inverse-sqrt set=box(-1,1)", name, eta,
                  1 / (1 + c * c)),
      1, 3 * periods);
}

Case draw_first_sequence(const Scope& scope) {
  const Rule rule = draw::one_of(scope.rules);
  const double c = 2 + draw::one_of<double>({2, 1, 0.25, 0x1p-6, 14, 98});
  const double eta = draw::power_of_two(6);
  return recast(first_sequence("paper.adam", c, eta, draw::integer(1, 30)), rule);
}

void measure_first_sequence(Trial& trial) {
  const double c = trial.instance().gradients.at(0).at(0);
  Regret regret(trial.instance());
  for (Path path = trial.path(); path.advance();) {
    regret.add(path);
    if (path.t() % 3 != 0) continue;
    trial.identity({"x after a period", path.t()}, path.next()[0], 1, path.drift()[0]);
    trial.bound({"(2C - 4) k, against the regret", path.t()}, (2 * Real(c) - 4) * path.t() / 3,
                regret.value(), regret.slack());
  }
}

}  // namespace

std::vector<Claim> reddi_claims() {
  const Needs adam{{"paper.adam"}, {"eps"}};
  return {{.id = "reddi-1",
           .statement = "On g = (C, -1, -1), repeated, x_{3k+1} = 1 and the regret of 3k steps is "
                        "at least (2C - 4) k",
           .hypotheses = "C > 2, b1 = 0, b2 = 1/(1 + C^2), eps = 0, x_1 = 1, eta_t = eta/sqrt t",
           .needs = {{"paper.adam", "paper.rmsprop"}, {"eps"}},
           .property = {draw_first_sequence,
                        measure_first_sequence,
                        {first_sequence("paper.adam", 100, 0x1p-6, 10)},
                        {{"AMSGrad, which escapes", first_sequence("paper.amsgrad", 4, 0.5, 10)}}},
           .demonstration = {show_reddi_1, true}},
          {.id = "reddi-2",
           .statement = "For every large enough C, on the period of C steps g = (C, -1, ..., -1), "
                        "Adam starts each period at x = 1, and Reg >= 2T/C",
           .hypotheses = "b1 < sqrt b2, eps = 0, x_1 = 1, eta_t = eta/sqrt t",
           .needs = adam,
           .demonstration = {show_reddi_2, true}},
          {.id = "reddi-synthetic",
           .statement = "On g = 1010 once in 101 steps and -10 otherwise, Adam comes to end every "
                        "period at x = 1, and liminf Reg/T >= 20/101",
           .hypotheses = "b1 = 0.9, b2 = 0.99, eps = 0, eta_t = eta/sqrt t with eta > 0; any x_1",
           .needs = adam,
           .demonstration = {.run = show_reddi_synthetic, .searches = true, .settles = true}},
          {.id = "reddi-3",
           .statement = "For every large enough C, Adam drifts to the worst point when g = C with "
                        "probability (1 + delta)/(C + 1), and -1 otherwise: E mean x_t = 1 - "
                        "O(1/sqrt T), and E x_T tends to 1",
           .hypotheses = "any b1; b2 > 0, delta > 0, eps = 0, eta_t = eta/sqrt t with eta > 0; any "
                         "x_1; independent gradients",
           .erratum = "The lecture cites this beside an Adam that has an eps and any eta_t. We "
                      "read it at eps = 0, under eta/sqrt t.",
           .needs = adam,
           .demonstration = {show_reddi_3, true}}};
}

}  // namespace truestep::properties
