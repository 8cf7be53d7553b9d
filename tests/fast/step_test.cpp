#include "truestep/fast/cpu/step.h"

#include <cfenv>
#include <set>

#include "support/errors.h"
#include "support/kernel_digest.h"
#include "truestep/rules/dialects.h"

namespace truestep::testing {
namespace {

struct Arrays {
  std::vector<float> param{1, 2}, grad{3, 0}, m{0, 0}, v{0, 0};

  fast::Buffers<float> buffers() { return {2, param.data(), grad.data(), m.data(), v.data()}; }
};

void step(const std::string& text, const std::vector<fast::Buffers<float>>& tensors,
          std::int64_t t = 1) {
  const Rule rule = parse_rule(text);
  fast::cpu::step(rule, rule.settings, t, tensors);
}

TEST(CpuStep, TheTestedRulesIncludeEveryPaperRule) {
  std::set<std::string> tested;
  for (const std::string& rule : kernel_rules()) tested.insert(parse_rule(rule).dialect);
  for (const Dialect& dialect : all_dialects()) {
    EXPECT_TRUE(dialect.source() != "paper" || tested.contains(std::string(dialect.name)))
        << dialect.name;
  }
}

TEST(CpuStep, LeavesACoordinateThatHasSeenOnlyZeros) {
  for (const char* rule : {"paper.adagrad lr=0.5", "paper.rmsprop lr=0.25 beta2=0.75"}) {
    Arrays arrays;
    step(rule, {arrays.buffers()});
    EXPECT_EQ(arrays.param, (std::vector<float>{0.5, 2})) << rule;
  }
}

TEST(CpuStep, PassesNaNOnThroughThePowerAndTheBox) {
  Arrays arrays;
  arrays.v[0] = std::nanf("");
  step("paper.adamix lr=1 gamma=0.3 set=box(-5,5)", {arrays.buffers()});
  EXPECT_TRUE(std::isnan(arrays.param[0]));
}

TEST(CpuStep, RefusesBeforeItWrites) {
  Arrays first;
  Arrays second;
  fast::Buffers<float> broken = second.buffers();
  broken.v = nullptr;
  EXPECT_TRUE(refuses(
      [&] {
        step("torch.adamw", {first.buffers(), broken});
      },
      "tensor 1 has no v"));
  EXPECT_TRUE(refuses([&] { step("paper.adam", {first.buffers()}); }, "no default learning rate"));
  EXPECT_TRUE(refuses([&] { step("torch.adamw", {first.buffers()}, 0); }, "numbered from 1"));
  EXPECT_TRUE(refuses([&] { step("torch.adamw eps=1e-40", {first.buffers()}); }, "out of range"));
  for (const char* rule :
       {"keras.adam", "optax.lion lr=1", "torch.sgd momentum=0.9", "torch.adam weight_decay=1",
        "optax.amsgrad lr=1", "torch.adamw state=bfloat16", "paper.gd lr=1 set=ball(1)",
        "torch.adagrad lr_decay=0.1"}) {
    EXPECT_TRUE(refuses([&] { step(rule, {first.buffers()}); }, "no kernel computes")) << rule;
  }
  EXPECT_TRUE(refuses([] { fast::cpu::make_subject({"abacus"}); }, "no target 'abacus'"));
  EXPECT_EQ(first.param, Arrays().param);
  EXPECT_EQ(first.m, Arrays().m);
}

TEST(CpuStep, IgnoresTheCallersRoundingModeAndRestoresIt) {
  const Rule rule = parse_rule("torch.adamw lr=0.1");
  const auto result = [&](int mode) {
    Arrays arrays;
    const fast::Buffers<float> buffers = arrays.buffers();
    std::fesetround(mode);
    fast::cpu::step(rule, rule.settings, 1, {&buffers, 1});
    EXPECT_EQ(std::fegetround(), mode);
    std::fesetround(FE_TONEAREST);
    return std::vector{arrays.param, arrays.m, arrays.v};
  };
  EXPECT_EQ(result(FE_UPWARD), result(FE_TONEAREST));
  EXPECT_EQ(result(FE_DOWNWARD), result(FE_TONEAREST));
}

TEST(CpuSubject, ResumesFromItsOwnState) {
  const Rule rule = parse_rule("torch.adamw amsgrad=true");
  const Tensors grads{{{2}, {0.5, -0.25}}};
  Tensors params{{{2}, {1, 2}}};
  const auto original = fast::cpu::make_subject();
  const auto resumed = fast::cpu::make_subject();
  original->start(rule, Format::float32, params);
  original->step(1, rule.settings, params, {{{2}, {3, 4}}});
  resumed->start(rule, Format::float32, params);
  for (const Slot slot : {Slot::m, Slot::v, Slot::vmax})
    resumed->set_state(slot, original->state(slot));
  Tensors copy = params;
  original->step(2, rule.settings, params, grads);
  resumed->step(2, rule.settings, copy, grads);
  EXPECT_EQ(copy, params);
  EXPECT_TRUE(refuses([&] { resumed->step(3, rule.settings, copy, {{{1}, {1}}}); }, "sizes"));
}

}  // namespace
}  // namespace truestep::testing
