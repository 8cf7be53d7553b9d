#include "zoo/zoo.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/dice.h"
#include "truestep/oracle/probe/inputs.h"
#include "truestep/rules/rule_string.h"
#include "zoo/kernel.h"

namespace truestep::testing {
namespace {

std::unique_ptr<Subject> subject_of(const Specimen& specimen, bool faulty) {
  return make_zoo_subject(faulty                                    ? specimen.fault
                          : specimen.fault.starts_with("Adafactor") ? "Adafactor"
                                                                    : "");
}

}  // namespace

const std::vector<Specimen>& zoo() {
  const std::string adamw = "torch.adamw";
  const std::string amsgrad = "torch.adamw amsgrad=true";
  const std::string sgd = "torch.sgd lr=0.1 momentum=0.9";
  const std::string stochastic = "torch.adamw rounding=stochastic";
  // clang-format off
  static const std::vector<Specimen> all{
      {"formula", "eps is before the correction", adamw, "formula/eps-scale"},
      {"formula", "eps is under the root", adamw, "formula/eps"},
      {"formula", "no bias correction", adamw, "formula/correction"},
      {"formula", "the counter starts at 0", adamw, "counter/offset"},
      {"formula", "the counter starts at 2", adamw, "counter/offset"},
      {"formula", "the counter never advances", adamw, "counter/frozen"},
      {"formula", "decay is not scaled by lr", adamw, "formula/decay-scale"},
      {"formula", "decay goes through the gradient", "optax.lion", "formula/decay"},
      {"formula", "decay comes after the step", adamw, "formula/decay"},
      {"formula", "decay is applied twice", adamw, "setting/weight-decay"},
      {"formula", "the maximum is over corrected v", amsgrad, "formula/max"},
      {"formula", "the maximum is never written back", amsgrad, "formula/max"},
      {"formula", "m is never written back", adamw, "state/never-written"},
      {"formula", "the betas are swapped", adamw, "setting/betas-swapped"},
      {"formula", "lr is 1% high", adamw, "setting/lr"},
      {"formula", "beta1 is hard-coded", adamw, "setting/beta1"},
      {"formula", "the sign of zero is -1", "optax.lion", "formula/sign-of-zero"},
      {"options", "decay needs momentum", sgd + " weight_decay=1e-4", "formula/decay"},
      {"options", "amsgrad is unused", adamw, "formula/max"},
      {"options", "maximize is unused", adamw, "formula/direction"},
      {"options", "nesterov is unused", sgd, "formula/momentum"},
      {"options", "dampening is unused", sgd, "setting/dampening-ignored"},
      {"options", "the first step is dampened", sgd, "formula/first-step"},
      {"options", "the overflow flag is dropped", adamw, "gradient/overflow-ignored"},
      {"options", "gradients are unscaled twice", adamw, "gradient/unscaled-twice"},
      {"range", "beta2 is a bfloat16", adamw, "setting/beta2-rounded"},
      {"range", "eps is a float16", adamw, "setting/eps-rounded"},
      {"range", "lr = 0 divides by zero", adamw, "arithmetic/nan-at-zero-lr"},
      {"range", "v is a bfloat16", adamw, "arithmetic/state-format"},
      {"range", "the store truncates", adamw, "arithmetic/truncation"},
      {"range", "the root has 12 bits", adamw, "arithmetic/approximate"},
      {"sizes", "the vector body is skipped", adamw, "index/vector-body"},
      {"sizes", "the tail is skipped", adamw, "index/tail"},
      {"sizes", "the last element is skipped", adamw, "index/last-element"},
      {"sizes", "only the first dimension is updated", adamw, "index/first-dimension"},
      {"sizes", "the grid has 4096 threads", adamw, "index/limit"},
      {"sizes", "Adafactor is wrong on tall matrices", "keras.adafactor", "setting/lr"},
      {"storage", "the gradient's strides are ignored", adamw, "layout/gradient-strides"},
      {"storage", "the parameter's strides are ignored", adamw, "layout/parameter-strides"},
      {"storage", "the gradient is overwritten", adamw, "gradient/overwritten"},
      {"storage", "a whole vector is written", adamw, "memory/out-of-bounds"},
      {"storage", "a misaligned pointer is rounded down", adamw, "layout/parameter-alignment"},
      {"lists", "a trailing empty tensor cancels the launch", adamw, "formula/skipped-update"},
      {"lists", "one counter advances per tensor", adamw, "state/shared-between-tensors"},
      {"lists", "the first group's settings serve all", adamw, "setting/first-group"},
      {"long", "the counter is a float16", adamw, "counter/saturates"},
      {"long", "the counter is a bfloat16", adamw, "counter/saturates"},
      {"events", "one counter serves the group", adamw, "counter/counts-skipped"},
      {"events", "a no-op is cached", adamw, "formula/skipped-update"},
      {"events", "a skipped step is counted", adamw, "counter/counts-skipped"},
      {"events", "settings are read once", adamw, "setting/all-stale"},
      {"resume", "cached powers are stale", adamw, "state/resume"},
      {"resume", "state is cast down on load", adamw, "state/cast-on-load"},
      {"resume", "the counter is not loaded", adamw, "counter/not-loaded"},
      {"repeats", "autotuning steps on live data", adamw, "memory/first-run"},
      {"rounding", "decay is rounded by itself", stochastic, "arithmetic/compute-format"},
      {"rounding", "tensors share their noise", stochastic, "arithmetic/shared-noise"},
      {"rounding", "stochastic rounding is to nearest", stochastic, "arithmetic/biased-rounding"},
      {"rounding", "the master copy is refreshed", "torch.adamw master=float64", "arithmetic/no-residual"},

      {"formula", "the divisor is one step old", adamw, ""},
      {"formula", "a zero gradient is skipped", adamw, "formula/skipped-update"},
      {"range", "lr has a floor", adamw, "setting/lr"},
      {"range", "gradients pass through bfloat16", adamw, "gradient/rounded"},
      {"range", "the square overflows early", adamw, ""},
      {"sizes", "the size is 16 bits", adamw, "formula/skipped-update"},
      {"lists", "a list ends at its 110th tensor", adamw, "formula/skipped-update"},
      {"lists", "an empty tensor ends the list", adamw, "formula/skipped-update"},
      {"long", "the counter is an int8", adamw, "counter/saturates"},
      {"rounding", "the noise is half as wide", stochastic, "arithmetic/biased-rounding"},

      {"range", "a gradient of zeros is skipped", adamw, "counter/skipped-steps"},
      {"range", "weights are clamped", adamw, "formula/projection"},
      {"sizes", "4-D weights get no decay", adamw, "formula/decay"},
      {"long", "the direction is clamped", adamw, ""},
  };
  // clang-format on
  return all;
}

// A float32 store has something to round only if the arithmetic is wider.
Rule rule_of(const Specimen& specimen, Format format) {
  if (format == Format::float32 && specimen.family == "rounding")
    return parse_rule(specimen.rule + " compute=float64");
  return oracle::with_an_lr(parse_rule(
      specimen.rule + (format == Format::float32 ? "" : " compute=float32 state=float32")));
}

oracle::Report probe_of(const Specimen& specimen, const oracle::ProbeOptions& options,
                        bool faulty) {
  return oracle::probe(*subject_of(specimen, faulty), rule_of(specimen, options.format), options);
}

bool fails_the_usual_test(const Specimen& specimen) {
  const Rule rule = rule_of(specimen, Format::float32);
  const auto run = [&](bool faulty) {
    Dice dice(1);
    const auto gaussian = [&] {
      Tensor tensor{{1000}, std::vector<double>(1000)};
      for (double& value : tensor.values) {
        const double radius = std::sqrt(-2 * std::log(1 - dice.uniform()));
        value = radius * std::cos(2 * std::numbers::pi * dice.uniform());
      }
      return Tensors{tensor};
    };
    const auto subject = subject_of(specimen, faulty);
    Tensors params = gaussian();
    subject->start(rule, Format::float32, params);
    for (std::int64_t t = 1; t <= 7; ++t) subject->step(t, rule.settings, params, gaussian());
    return params[0].values;
  };
  return !std::ranges::equal(run(true), run(false), [](double seen, double expected) {
    return std::abs(seen - expected) <= 1e-5 + 1.3e-6 * std::abs(expected);
  });
}

}  // namespace truestep::testing
