// What a caller of cpu::Stepper sees.

#include "truestep/fast/cpu/step.h"

#include <cfenv>
#include <set>

#include "fast/digest.h"
#include "fast/held.h"
#include "support/errors.h"
#include "truestep/fast/recipe.h"
#include "truestep/oracle/check.h"
#include "truestep/rules/dialects.h"

namespace truestep::testing {
namespace {

using fast::Buffers;
using fast::cpu::Stepper;

struct Arrays {
  std::vector<float> param{1, 2}, grad{3, 0}, m{0, 0}, v{0, 0};

  Buffers buffers() { return {param, grad, m, v}; }
  bool operator==(const Arrays&) const = default;
};

void step(const std::string& rule, const std::vector<Buffers>& tensors,
          const fast::Step& how = {}) {
  Stepper(parse_rule(rule)).step(tensors, how);
}

void step(Stepper& stepper, Held& held, const fast::Step& how) {
  stepper.step(std::array{held.buffers()}, how);
}

TEST(CpuStep, TheTestedRulesIncludeEveryPaperRuleAndEveryBody) {
  std::set<std::string> dialects;
  std::set<fast::Body> bodies;
  for (const std::string& rule : kernel_rules()) {
    dialects.insert(parse_rule(rule).dialect);
    bodies.insert(fast::recipe_for(parse_rule(rule)).branches.body);
  }
  for (const Dialect& dialect : axes_dialects()) {
    const bool is_promised =
        dialect.source() == "paper" || (dialect.source() == "torch" && !dialect.axes.factored);
    EXPECT_TRUE(!is_promised || dialects.contains(std::string(dialect.name))) << dialect.name;
  }
  EXPECT_EQ(bodies.size(), fast::kBodyCount);
}

TEST(CpuStep, LeavesACoordinateThatHasSeenOnlyZeros) {
  for (const char* rule : {"paper.adagrad lr=0.5", "paper.rmsprop lr=0.25 beta2=0.75"}) {
    Arrays a;
    step(rule, {{.param = a.param, .grad = a.grad, .v = a.v}});
    EXPECT_EQ(a.param, (std::vector<float>{0.5, 2})) << rule;
  }
}

TEST(CpuStep, PassesNaNOnThroughThePowerTheSignAndTheBox) {
  Arrays a;
  a.v[0] = std::nanf("");
  step("paper.adamix lr=1 gamma=0.3 set=box(-5,5)", {a.buffers()});
  EXPECT_TRUE(std::isnan(a.param[0]));
  a.grad[1] = std::nanf("");
  step("keras.lion", {{a.param, a.grad, a.m}});
  EXPECT_TRUE(std::isnan(a.param[1]));
}

TEST(CpuStep, RefusesBadSettingsBeforeItWrites) {
  Arrays a;
  const auto refused = [&](const char* rule, const fast::Step& how, const char* words) {
    EXPECT_TRUE(refuses([&] { step(rule, {a.buffers()}, how); }, words)) << rule;
  };
  refused("paper.adam", {}, "no default learning rate");
  refused("paper.adam lr=1 schedule=fixed-horizon", {}, "horizon");
  refused("torch.adamw", {.t = 0}, "numbered from 1");
  refused("torch.adamw", {.t = 0, .skip = true}, "numbered from 1");
  refused("torch.adamw eps=1e-40", {}, "eps=1e-40 is out of range");
  refused("torch.adamw lr=1e38", {}, "overflows float32");
  refused("torch.adam weight_decay=1e39", {}, "overflows float32");
  refused("paper.adam lr=1 set=box(1e39,inf)", {}, "overflows float32");
  refused("paper.adam lr=1 set=box(-inf,-1e39)", {}, "overflows float32");
  for (const double scale : {0.0, -1.0, 1e39, HUGE_VAL, std::nan("")})
    refused("torch.adamw", {.grad_scale = scale}, "grad_scale");
  for (const char* rule :
       {"keras.adam", "keras.sgd momentum=0.9", "optax.amsgrad lr=1", "paper.gd lr=1 set=ball(1)",
        "torch.adafactor", "torch.adamw rounding=truncate", "torch.adamw kahan=true",
        "torch.adamw compute=bfloat16", "torch.adamw state=float64",
        "torch.adamw master=float64"}) {
    refused(rule, {}, "no kernel computes");
  }
  EXPECT_TRUE(refuses([] { fast::cpu::make_subject({"abacus"}); }, "no target 'abacus'"));
  EXPECT_EQ(a, Arrays());

  Stepper stepper(parse_rule("torch.adamw"));
  EXPECT_TRUE(refuses([&] { stepper.set(Setting::beta1, 1); }, "below 1"));
  EXPECT_TRUE(refuses([&] { stepper.set(Setting::lr, std::nan("")); }, "out of range"));
  EXPECT_TRUE(refuses([&] { stepper.set(Setting::momentum, 0.5); }, "has no momentum"));
  EXPECT_EQ(stepper.rule().settings.values, parse_rule("torch.adamw").settings.values);
  Stepper adagrad(parse_rule("torch.adagrad"));
  EXPECT_TRUE(refuses([&] { adagrad.set(Setting::initial_accumulator, 1); }, "fill v"));
}

TEST(CpuStep, RefusesBadBuffersBeforeItWrites) {
  Arrays first;
  Arrays second;
  std::vector<float> spare(8);
  std::vector<double> doubles(2);
  Stepper stepper(parse_rule("torch.adamw"));
  const auto refused = [&](const auto& spoil, const char* words) {
    std::array tensors{first.buffers(), second.buffers()};
    stepper.step(tensors, {.skip = true});  // a list that passed must not excuse the next
    spoil(tensors[1]);
    for (int again = 0; again < 2; ++again)
      EXPECT_TRUE(refuses([&] { stepper.step(tensors, {}); }, words)) << words;
  };
  refused([](Buffers& b) { b.v = {}; }, "the v of tensor 1 is missing");
  refused([](Buffers& b) { b.grad.data = nullptr; }, "the grad of tensor 1 is missing");
  refused([&](Buffers& b) { b.m = spare; }, "the m of tensor 1 has 8 elements, but must have 2");
  refused([](Buffers& b) { b.param.size = 0; }, "has 2 elements, but must have 0");
  refused([&](Buffers& b) { b.grad = doubles; }, "is float64, but must be float32");
  refused([](Buffers& b) { b.v.format = Format::bfloat16; }, "is bfloat16, but must be float32");
  refused([&](Buffers& b) { b.vmax = std::span(spare).first(2); },
          "vmax of tensor 1 is not wanted");
  refused([&](Buffers& b) { b.master = std::span(spare).first(2); }, "master of tensor 1 is not");
  refused([&](Buffers& b) { b.m.data = reinterpret_cast<char*>(spare.data()) + 2; }, "not aligned");
  refused([](Buffers& b) { b.param.size = ~std::size_t{0} / 4; }, "longer than any memory");
  refused([](Buffers& b) { b.v = b.m; }, "overlaps");
  refused([&](Buffers& b) { b.grad = first.param; }, "param of tensor 0 overlaps the grad of");
  refused([&](Buffers& b) { b.param = first.grad; }, "grad of tensor 0 overlaps the param of");
  refused([&](Buffers& b) { b = first.buffers(); }, "overlaps");
  refused(
      [&](Buffers& b) {
        b.m = std::span(spare).first(2);
        b.v = std::span(spare).subspan(1, 2);
      },
      "the m of tensor 1 overlaps the v of tensor 1");
  std::vector twins{first.buffers(), second.buffers()};
  twins[0].id = twins[1].id = 7;
  EXPECT_TRUE(refuses([&] { stepper.step(twins, {}); }, "tensors 0 and 1 have the same id"));
  const Buffers idle{.param = first.param, .grad = first.grad, .buffer = spare};
  EXPECT_TRUE(refuses([&] { step("torch.sgd", {idle}); }, "buffer of tensor 0 has 8 elements"));
  EXPECT_EQ(first, Arrays());
  EXPECT_EQ(second, Arrays());
}

TEST(CpuStep, TakesArraysThatTouchAndASharedGradient) {
  std::vector<float> flat{1, 2, 3, 4};
  const std::vector<float> grad{1, -1};
  const std::span all(flat);
  step("paper.sgd lr=0.5", {{all.first(2), grad}, {}, {all.last(2), grad}});
  step("paper.sgd lr=0.5", {});
  EXPECT_EQ(flat, (std::vector<float>{0.5, 2.5, 2.5, 4.5}));
}

TEST(CpuStep, ANewSettingCanNeedNewState) {
  Stepper stepper(parse_rule("torch.sgd lr=1 dampening=0.5"));
  EXPECT_EQ(stepper.state_format(Slot::buffer, Format::float32), std::nullopt);
  std::vector<float> x{0};
  std::vector<float> buffer{0};
  const std::vector<float> g{1};
  stepper.step(std::array{Buffers{x, g}}, {1});
  stepper.set(Setting::momentum, 0.5);
  EXPECT_TRUE(refuses([&] { stepper.step(std::array{Buffers{x, g}}, {2}); }, "buffer of tensor 0"));
  const std::array with_buffer{Buffers{.param = x, .grad = g, .buffer = buffer}};
  stepper.step(with_buffer, {.t = 2, .buffer_is_new = true});
  EXPECT_EQ(buffer[0], 1);
  stepper.step(with_buffer, {3});
  EXPECT_EQ(x[0], -3);
}

TEST(CpuStep, GammaZeroKeepsNoVButKeepsOneUpThatItIsGiven) {
  Stepper stepper(parse_rule("paper.adamix lr=1 gamma=0 beta1=0.5 beta2=0.75"));
  EXPECT_EQ(stepper.state_format(Slot::v, Format::float32), std::nullopt);
  Arrays without;
  Arrays with;
  const Buffers bare{without.param, without.grad, without.m};
  EXPECT_TRUE(refuses([&] { stepper.step(std::array{bare, with.buffers()}, {}); }, "out of date"));
  stepper.step(std::array{bare}, {});
  stepper.step(std::array{with.buffers()}, {});
  EXPECT_EQ(without.param, (std::vector<float>{-0.5, 2}));
  EXPECT_EQ(with.param, without.param);
  EXPECT_EQ(with.v, (std::vector<float>{2.25, 0}));
}

TEST(CpuStep, GammaMayChangeAtEveryStep) {
  Stepper stepper(parse_rule("paper.adamix lr=0.1"));
  const std::vector<double> gammas{0, 0.25, 1, 0.3, 0, 0.75, 0.5};
  Held held(stepper, noise_of(37, 1), noise_of(37, 2));
  std::vector<double> params = held.param.values();
  std::vector<double> grads;
  for (std::size_t k = 0; k < gammas.size(); ++k) {
    held.grad.assign(noise_of(37, 2 + k));
    stepper.set(Setting::gamma, gammas[k]);
    step(stepper, held, {static_cast<std::int64_t>(k) + 1});
    std::ranges::copy(held.grad.values(), std::back_inserter(grads));
    std::ranges::copy(held.param.values(), std::back_inserter(params));
  }
  io::Arrays trace;
  trace.by_name = {{"param", io::Array::of({8, 37}, Format::float32, params)},
                   {"grad", io::Array::of({7, 37}, Format::float32, grads)},
                   {"settings/gamma", io::Array::of({7}, Format::float64, gammas)}};
  EXPECT_EQ(oracle::check(trace, parse_rule("paper.adamix lr=0.1")).verdict, oracle::Verdict::pass);
}

TEST(CpuStep, AScaleIsGradScalersProductWithTheRoundedReciprocal) {
  for (const char* rule : {"torch.adam weight_decay=0.1", "paper.adagrad-scalar lr=1"}) {
    Stepper stepper(parse_rule(rule));
    Held scaled(stepper, noise_of(99, 1), noise_of(99, 2));
    std::vector<double> unscaled = scaled.grad.values();
    for (double& g : unscaled) g = static_cast<float>(g) * static_cast<float>(1 / 1000.0);
    Held plain(stepper, noise_of(99, 1), unscaled);
    step(stepper, scaled, {.grad_scale = 1000});
    step(stepper, plain, {});
    EXPECT_EQ(scaled.values(), plain.values()) << rule;
  }
}

TEST(CpuStep, ANormThatSpansTwoCallsGivesTheBitsOfOne) {
  Stepper stepper(parse_rule("paper.adagrad-scalar lr=0.5"));
  std::array whole{Held(stepper, noise_of(99, 1), noise_of(99, 2)),
                   Held(stepper, noise_of(9'000, 3), noise_of(9'000, 4))};
  std::array parts = whole;
  const fast::Step how{.grad_scale = 1000};
  double sum = 0;
  for (Held& part : parts) sum += stepper.squared_norms(std::array{part.buffers()}, how)[0];
  for (const int j : {0, 1}) EXPECT_EQ(parts[j].values(), whole[j].values());

  stepper.step(std::array{whole[0].buffers(), whole[1].buffers()}, how);
  for (Held& part : parts) stepper.step(std::array{part.buffers()}, how, std::array{sum});
  for (const int j : {0, 1}) EXPECT_EQ(parts[j].values(), whole[j].values());
}

TEST(CpuStep, TakesGivenNormsOnlyIfEachTensorHasOneThatCanBe) {
  Stepper stepper(parse_rule("paper.adagrad-scalar lr=0.5"));
  Held held(stepper, {1, 2}, {3, 0});
  const std::array tensors{held.buffers()};
  EXPECT_TRUE(refuses([&] { stepper.step(tensors, {}, std::array{9.0, 9.0}); }, "one norm"));
  EXPECT_TRUE(refuses([&] { stepper.step(tensors, {}, std::array{-9.0}); }, "negative"));
  stepper.step(tensors, {.skip = true}, std::array{9.0});
  EXPECT_EQ(held.values(), (std::vector<double>{1, 2, 0}));
  stepper.step(tensors, {}, std::array{16.0});
  EXPECT_EQ(held.values(), (std::vector<double>{0.625, 2, 16}));

  Stepper adam(parse_rule("torch.adam"));
  Arrays a;
  EXPECT_TRUE(refuses([&] { adam.squared_norms(std::array{a.buffers()}, {}); }, "takes no norm"));
}

TEST(CpuStep, IgnoresTheCallersRoundingModeAndRestoresIt) {
  Stepper stepper(parse_rule("torch.adamw lr=0.1"), 0, {.threads = 2});
  const auto result = [&](int mode) {
    Held held(stepper, noise_of(40'000, 1), noise_of(40'000, 2));
    std::fesetround(mode);
    step(stepper, held, {});
    EXPECT_EQ(std::fegetround(), mode);
    std::fesetround(FE_TONEAREST);
    return held.values();
  };
  EXPECT_EQ(result(FE_UPWARD), result(FE_TONEAREST));
  EXPECT_EQ(result(FE_DOWNWARD), result(FE_TONEAREST));
}

TEST(CpuSubject, RefusesTensorsOfOtherSizes) {
  const Rule rule = parse_rule("torch.adamw");
  Tensors params{{{2}, {1, 2}}};
  const auto subject = fast::cpu::make_subject();
  subject->start(rule, Format::float32, params);
  EXPECT_TRUE(refuses([&] { subject->step(1, rule.settings, params, {{{1}, {1}}}); }, "sizes"));
}

}  // namespace
}  // namespace truestep::testing
