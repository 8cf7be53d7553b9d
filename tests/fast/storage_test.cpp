// What a stepper does with 16 bits when the rule does not say.

#include "fast/edited_weights.h"
#include "support/errors.h"
#include "truestep/fast/cuda/emulated.h"
#include "truestep/fast/cuda/step.h"

namespace truestep::testing {
namespace {

std::vector<double> after_three_steps(const std::string& rule, Format format) {
  fast::cpu::Stepper stepper(parse_rule(rule));
  Held held(stepper, noise_of(99, 1), noise_of(99, 2), format);
  for (int t = 1; t <= 3; ++t) stepper.step(std::array{held.buffers()}, {t});
  return held.values();
}

TEST(Storage, TheDefaultsAreThoseThatTheStatedRuleSpells) {
  using enum Format;
  for (const auto& [rule, format, words] :
       std::vector<std::tuple<std::string, Format, std::string>>{
           {"torch.adamw", float32, ""},
           {"torch.adamw", bfloat16, " rounding=stochastic"},
           {"torch.adamw", float16, " state=float32 rounding=stochastic"},
           {"torch.adamw rounding=nearest", float16, " state=float32"},
           {"torch.adamw state=bfloat16", float32, " state_rounding=stochastic"},
           {"torch.rmsprop centered=true", bfloat16, " state=float32 rounding=stochastic"},
           {"paper.adagrad-scalar lr=1", bfloat16, " state=float32 rounding=stochastic"}}) {
    EXPECT_EQ(to_string(fast::cpu::Stepper(parse_rule(rule)).rule_for(format)),
              to_string(parse_rule(rule + words)));
    EXPECT_EQ(after_three_steps(rule, format), after_three_steps(rule + words, format)) << rule;
  }
  EXPECT_NE(after_three_steps("torch.adamw", bfloat16),
            after_three_steps("torch.adamw rounding=nearest", bfloat16));
}

TEST(Storage, Float16StateIsTakenOnlyByName) {
  fast::cpu::Stepper named(parse_rule("torch.adamw state=float16"));
  Held held(named, {1}, {2}, Format::float16);
  const std::array tensors{held.buffers()};
  EXPECT_TRUE(refuses([&] { fast::cpu::Stepper(parse_rule("torch.adamw")).step(tensors, {}); },
                      "add state=float16"));
  EXPECT_EQ(held.param.values(), std::vector{1.0});
  named.step(tensors, {});
  EXPECT_LT(held.param.values()[0], 1);
}

TEST(Storage, AVarianceThatRoundsBelowZeroStepsAsOneJustAbove) {
  const auto step_at = [](float v) {
    std::vector<float> param{0}, grad{1}, squares{v}, mean{1};
    fast::cpu::Stepper(parse_rule("torch.rmsprop centered=true beta2=0.5"))
        .step(std::array{fast::Buffers{.param = param, .grad = grad, .v = squares, .mean = mean}},
              {2});
    return param[0];
  };
  EXPECT_LT(step_at(1 + 0x1p-22F), 0);
  EXPECT_EQ(step_at(1 - 0x1p-22F), step_at(1 + 0x1p-22F));
}

TEST(Storage, AnEditedWeightReplacesItsMaster) {
  expect_edits_to_replace_their_masters([](const Rule& rule, const fast::Buffers& buffers) {
    fast::cpu::Stepper(rule).step({&buffers, 1}, {});
  });
  expect_edits_to_replace_their_masters([](const Rule& rule, const fast::Buffers& buffers) {
    fast::cuda::Stepper stepper(rule, 0, fast::cuda::emulator());
    std::vector<std::byte> workspace(stepper.workspace_bytes({&buffers, 1}));
    stepper.step({&buffers, 1}, {}, {nullptr, workspace.data(), workspace.size()});
  });
}

}  // namespace
}  // namespace truestep::testing
