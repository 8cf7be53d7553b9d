// Holds an optimizer of your own, here a plain AMSGrad, to the theorems from a GoogleTest suite.

#include <algorithm>
#include <cmath>

#include "truestep/properties/gtest.h"

namespace {

using namespace truestep;
using namespace truestep::properties;

class MyAmsGrad final : public Subject {
 public:
  [[nodiscard]] std::string name() const override { return "my AMSGrad"; }
  [[nodiscard]] Capabilities capabilities() const override { return {{Format::float32}}; }

  void start(const Rule& /*rule*/, Format /*format*/, const Tensors& params) override {
    states_.assign(params[0].values.size(), {});
  }

  void step(std::int64_t /*t*/, const Settings& settings, Tensors& params,
            const Tensors& grads) override {
    const auto get = [&](Setting setting) { return static_cast<float>(settings[setting].value()); };
    for (std::size_t i = 0; i < states_.size(); ++i) {
      auto& [m, v, vmax] = states_[i];
      const auto g = static_cast<float>(grads[0].values[i]);
      m = get(Setting::beta1) * m + (1 - get(Setting::beta1)) * g;
      v = get(Setting::beta2) * v + (1 - get(Setting::beta2)) * g * g;
      vmax = std::max(vmax, v);
      double& x = params[0].values[i];
      x = static_cast<float>(x) - get(Setting::lr) * m / (std::sqrt(vmax) + get(Setting::eps));
    }
  }

 private:
  struct State {
    float m = 0, v = 0, vmax = 0;
  };
  std::vector<State> states_;
};

TEST(MyAmsGrad, MeetsEveryClaimAboutAmsGrad) {
  MyAmsGrad subject;
  for (const std::string& id : claims_about("paper.amsgrad")) {
    EXPECT_TRUE(holds(id, subject, "paper.amsgrad"));
  }
}

// The generators also serve RapidCheck properties that you write yourself.
TEST(MyAmsGrad, KeepsItsRegretBoundOnLongerRuns) {
  MyAmsGrad subject;
  const Implementation mine{&subject, Format::float32, parse_rule("paper.amsgrad")};
  const Claim& claim = find_claim("amsgrad-regret");
  EXPECT_TRUE(rc::check([&] {
    Case instance = *cases_for(claim, mine);
    instance.steps *= draw::integer(1, 3);
    RC_ASSERT(evaluate(claim, instance, mine).violation.value_or("").empty());
  }));
}

}  // namespace
