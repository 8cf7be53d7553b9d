#include "truestep/rules/rule_string.h"

#include "support/errors.h"
#include "support/scenarios.h"
#include "truestep/rules/dialects.h"

namespace truestep::testing {
namespace {

std::string complete(const std::string& text) { return to_string(parse_rule(text)); }

TEST(RuleString, FillsInEachSourcesDefaults) {
  EXPECT_EQ(complete("torch.adamw"),
            "torch.adamw lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=1e-2");
  EXPECT_EQ(complete("paper.rmsprop lr=1"), "paper.rmsprop lr=1 beta2=0.9 eps=0");
  EXPECT_EQ(complete("paper.adamix"), "paper.adamix beta1=0.9 beta2=0.999 eps=1e-8 gamma=0.5");
  EXPECT_FALSE(parse_rule("optax.adam").has_lr());
}

TEST(RuleString, TakesALibrarysOwnSpellings) {
  const std::vector<std::pair<const char*, const char*>> same{
      {"torch.adam betas=0.8,0.95", "torch.adam beta1=0.8 beta2=0.95"},
      {"  torch.adam\tbetas=(0.8, 0.95) amsgrad=True fused=true\n",
       "torch.adam beta1=0.8 beta2=0.95 amsgrad=1"},
      {"torch.rmsprop alpha=0.5", "torch.rmsprop beta2=0.5"},
      {"optax.rmsprop learning_rate=1 decay=0.5 momentum=None", "optax.rmsprop lr=1 beta2=0.5"},
      {"optax.adam mu_dtype=bf16", "optax.adam state.m=bfloat16 "},
      {"keras.adam epsilon=1e-3 beta_2=0.5", "keras.adam eps=1e-3 beta2=0.5"},
      {"torch.adam axis.wd=post axis.eps=in", "torch.adam axis.decay=post axis.eps=inside"}};
  for (const auto& [alias, canonical] : same) EXPECT_EQ(complete(alias), complete(canonical));
}

TEST(RuleString, AnAliasThatConvertsItsValueKeepsEveryDigit) {
  const std::vector<std::pair<const char*, const char*>> same{
      {"torch.adafactor beta2_decay=-0.30000000000000004",
       "torch.adafactor beta2_power=0.30000000000000004"},
      {"padam.padam partial=0.15000000000000002", "padam.padam gamma=0.30000000000000004"},
      {"padam.padam partial=0.125", "padam.padam gamma=0.25"},
      {"onnx.momentum beta=0.9", "onnx.momentum dampening=0.1"},
      {"onnx.momentum beta=0.99997", "onnx.momentum dampening=3e-05"},
      {"onnx.momentum beta=1 mode=nesterov", "onnx.momentum nesterov=true"}};
  for (const auto& [alias, canonical] : same) EXPECT_EQ(complete(alias), complete(canonical));
}

TEST(RuleString, ReadsWhatPeoplePaste) {
  const std::string plain = complete("torch.adamw lr=0.125 beta1=0.8 beta2=0.95 weight_decay=1e-1");
  for (const char* text :
       {"torch.optim.AdamW(lr=0.125, betas=(0.8, 0.95), weight_decay=1e-1,)",
        "Torch.AdamW: LR = 0.125; Betas = 0.8, 0.95; weight-decay =1e-1",
        "torch.adamw,lr=0x1p-3,betas=0.8,0.95,weight_decay='1e-1'",
        "\ufeff\u201ctorch.adamw\u00a0lr=0.125\r\nbetas=[0.8,0.95] weight_decay=1e\u22121\u201d"}) {
    EXPECT_EQ(complete(text), plain) << text;
  }
  EXPECT_EQ(complete("onnx.adam R=0.5"), complete("onnx.adam lr=0.5"));
  EXPECT_EQ(parse_rule("torch.adam state=torch.BFloat16").profile.state[Slot::m], Format::bfloat16);
}

TEST(RuleString, AnOverriddenAxisBringsItsSettings) {
  const Rule rule = parse_rule("paper.adam axis.decay=post weight_decay=0.1");
  EXPECT_EQ(rule.axes.decay, Decay::post);
  EXPECT_EQ(rule[Setting::weight_decay], 0.1);
}

TEST(RuleString, OneStatesFormatOverridesTheGeneralOneInAnyOrder) {
  const Profile profile =
      parse_rule("torch.adam state.m=float32 state=bfloat16 rounding=stochastic").profile;
  EXPECT_EQ(profile.state[Slot::m], Format::float32);
  EXPECT_EQ(profile.state[Slot::v], Format::bfloat16);
  EXPECT_EQ(profile.rounding, Rounding::stochastic);
}

TEST(RuleString, ALibrarysArgumentMayStandForOtherWords) {
  for (const auto& [pasted, meant] : std::map<std::string, std::string>{
           {"tf.adam use_nesterov=True epsilon=0.1", "tf.nesterovadam eps=0.1"},
           {"tf.adam use_nesterov=False", "tf.adam"},
           {"ensmallen.adam lr=0.5 batch_size=4", "ensmallen.adam lr=0.125"},
           {"transformers.adafactor lr=None", "transformers.adafactor"},
           {"optax.adafactor learning_rate=None", "optax.adafactor lr=1"},
           {"timm.adafactor lr=None", "timm.adafactor relative_step=true"},
           {"timm.mars betas=(0.5, 0.6)", "timm.mars beta1=0.5 beta2=0.6 betas_1d=0.5,0.6"},
           {"torch.optim.AdamW(betas=(0.5, 0.6)) warmup_steps=4",
            "torch.adamw beta1=0.5 beta2=0.6 warmup_steps=4"},
           {"timm.optim.Lamb(max_grad_norm=None)", "timm.lamb max_grad_norm=0"},
           {"burn.sgd", "burn.sgd momentum=0 dampening=0"},
           {"burn.sgd momentum=0", "burn.sgd momentum=0 dampening=0.1"}})
    EXPECT_EQ(to_string(parse_rule(pasted)), to_string(parse_rule(meant))) << pasted;
  EXPECT_EQ(parse_rule("timm.mars beta1=0.5 beta1_1d=0.7")[Setting::beta1], 0.5);
  EXPECT_NE(active_axes(parse_rule("burn.sgd momentum=0")).momentum, Momentum::none);
  EXPECT_EQ(parse_rule("llmc.adamw")[Setting::beta2], 0.95);
}

TEST(RuleString, ErrorsNameTheCauseAndTheNearestValidWord) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"", "empty"},
      {"torch.adma", "did you mean torch.adam"},
      {"lion", "optax.lion or keras.lion"},
      {"torch.amsgrad", "torch.adam amsgrad=true"},
      {"torch.adamw weight_decy=1", "did you mean weight_decay?"},
      {"torch.adam b1=0.9", "did you mean beta1?"},
      {"optax.adam betas=0.9,0.99", "did you mean beta1 and beta2?"},
      {"optax.adam weight_decay=0.1", "no setting 'weight_decay'"},
      {"paper.adamix gamma/2=0.25", "no setting 'gamma/2'"},
      {"torch.adam off|amsgrad=off", "no setting 'off|amsgrad'"},
      {"keras.adam loss_scale_factor=2", "after scaling"},
      {"keras.adam clipnorm=1 clip_norm=2", "set twice"},
      {"torch.adam warmup_step=4", "did you mean warmup_steps?"},
      {"torch.adam start_lr=0.1", "needs warmup_steps"},
      {"torch.adam milestones=3,5", "needs lr_factor"},
      {"torch.adam lr_factor=0.1 milestones=5,3", "later than"},
      {"torch.adam lr_factor=0.1 lr_period=3 total_steps=9", "only one"},
      {"torch.adam warmup_steps=9 total_steps=5", "total_steps needs"},
      {"torch.adam lr=None", "not a finite decimal"},
      {"ensmallen.adam batch_size=0.5", "not a whole number"},
      {"torch.adam lr", "key=value"},
      {"torch.adam lr=", "key=value"},
      {"torch.adam lr=1e-3x", "not a finite decimal"},
      {"torch.adam lr=0,001", "write a decimal point"},
      {"torch.adam lr=1 000", "'000' in the rule"},
      {"torch.adam lr= eps=1", "key=value"},
      {"torch.adam lr=+-1", "not a finite decimal"},
      {"torch.adam lr=nan", "not a finite decimal"},
      {"torch.adam lr=1e-999", "not a finite decimal"},
      {"torch.adam lr=-1", "at least 0"},
      {"torch.adam beta2=1", "below 1"},
      {"paper.adamix gamma=1.5", "from 0 to 1"},
      {"torch.adam betas=0.9", "one value for each"},
      {"torch.adam betas=0.9,0.99 beta1=0.8", "set the same thing"},
      {"torch.adam amsgrad=ture", "did you mean true?"},
      {"torch.adam axis.eps=insde", "did you mean inside?"},
      {"torch.adam state=bfloat", "did you mean bfloat16?"},
      {"paper.gd set=box(1,-1)", "low <= high"},
      {"paper.gd set=box(1,2", "unbalanced"},
      {"paper.gd set=ball(0)", "radius > 0"},
      {"paper.gd set=halfspace(0,0,1)", "non-zero"},
      {"paper.gd schedule=fixed-horizon horizon=0", "at least 1"},
      {"torch.adam \x1b[2J=1]", "\\x1b"}};
  for (const auto& item : cases) {
    EXPECT_TRUE(refuses([&] { parse_rule(item.first); }, item.second)) << item.first;
  }
}

TEST(RuleString, ReadsBackAsTheSameRule) {
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    Dice dice(seed);
    const Rule rule = random_rule(dice);
    const Rule again = parse_rule(to_string(rule));
    ASSERT_TRUE(again.axes == rule.axes && again.settings == rule.settings &&
                again.set == rule.set && again.schedule == rule.schedule &&
                again.beta1_schedule == rule.beta1_schedule && again.horizon == rule.horizon &&
                again.norm_scope == rule.norm_scope)
        << "seed " << seed << ": " << to_string(rule);
  }
}

TEST(RuleString, AProfileReadsBackToo) {
  for (const char* text :
       {"torch.adam compute=float64 scalars=float32 state=bfloat16 master=float32 sum_depth=9",
        "torch.adam state.m=float16 rounding=truncate state_rounding=nearest kahan=true "
        "approximate=2 narrow_product=false"}) {
    EXPECT_TRUE(parse_rule(complete(text)).profile == parse_rule(text).profile) << text;
  }
}

TEST(Formats, RoundToNearestWithTiesToEven) {
  EXPECT_EQ(round_to(Format::bfloat16, 1 + 0x1p-8), 1);
  EXPECT_EQ(round_to(Format::bfloat16, 1 + 0x3p-8), 1 + 0x1p-6);
  EXPECT_EQ(round_to(Format::float16, 0x1p-25), 0);
  EXPECT_EQ(round_to(Format::float16, 65519), 65504);
  EXPECT_TRUE(std::isinf(round_to(Format::float16, 65520)));
  Dice dice(1);
  for (int i = 0; i < 10000; ++i) {
    const double value = dice.sized(-155, 126);
    ASSERT_EQ(round_to(Format::float32, value), static_cast<float>(value)) << value;
  }
}

}  // namespace
}  // namespace truestep::testing
