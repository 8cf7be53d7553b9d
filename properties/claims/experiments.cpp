// The lecture's two examples. It gives no settings for them, so those are ours.

#include "truestep/properties/claims/groups.h"

namespace truestep::properties {

std::vector<Claim> experiment_claims() {
  const Needs none{.reference_only = "it is an experiment, with no bound for an implementation"};
  return {{.id = "quartic",
           .statement = "On x^4, AdaGrad's x_t falls like 1/sqrt t, while RMSProp's falls by a "
                        "factor that tends to b^(1/4)",
           .hypotheses = "x_1 = 10, eta = 1, b = 0.9, eps = 0",
           .needs = none,
           .demonstration = {show_quartic}},
          {.id = "least-squares",
           .statement = "Every method makes progress. The step size never rises for SGD, AdaGrad "
                        "and AMSGrad, and often does for RMSProp, Adam and Adamix",
           .hypotheses = "|Ax - b|^2 with n = d = 1000; batches of 20 rows",
           .needs = none,
           .demonstration = {.run = show_least_squares, .on_kernels = true}}};
}

}  // namespace truestep::properties
