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
      {"formula", "eps is before the correction", adamw, "eps is added before bias correction"},
      {"formula", "eps is under the root", adamw, "eps is added under the square root"},
      {"formula", "no bias correction", adamw, "bias correction is off"},
      {"formula", "the counter starts at 0", adamw, "starts at 0"},
      {"formula", "the counter starts at 2", adamw, "offset by +1"},
      {"formula", "the counter never advances", adamw, "never advances"},
      {"formula", "decay is not scaled by lr", adamw, "not scaled by lr"},
      {"formula", "decay goes through the gradient", "optax.lion", "through the gradient"},
      {"formula", "decay comes after the step", adamw, "after the step"},
      {"formula", "decay is applied twice", adamw, "weight_decay is applied twice"},
      {"formula", "the maximum is over corrected v", amsgrad, "maximum is taken after bias"},
      {"formula", "the maximum is never written back", amsgrad, "no running maximum"},
      {"formula", "m is never written back", adamw, "m is never written back"},
      {"formula", "the betas are swapped", adamw, "swapped"},
      {"formula", "lr is 1% high", adamw, "lr acts as 1.01 times"},
      {"formula", "beta1 is hard-coded", adamw, "beta1 acts as 0.9,"},
      {"formula", "the sign of zero is -1", "optax.lion", "the sign of zero is -1"},
      {"options", "decay needs momentum", sgd + " weight_decay=1e-4", "momentum is 0"},
      {"options", "amsgrad is unused", adamw, "no running maximum"},
      {"options", "maximize is unused", adamw, "against the gradient"},
      {"options", "nesterov is unused", sgd, "heavy-ball"},
      {"options", "dampening is unused", sgd, "dampening is ignored"},
      {"options", "the first step is dampened", sgd, "first step is dampened"},
      {"options", "the overflow flag is dropped", adamw, "overflow flag"},
      {"options", "gradients are unscaled twice", adamw, "unscaled twice"},
      {"range", "beta2 is a bfloat16", adamw, "0.999 acts as 1"},
      {"range", "eps is a float16", adamw, "eps is rounded to float16"},
      {"range", "lr = 0 divides by zero", adamw, "where lr is 0"},
      {"range", "v is a bfloat16", adamw, "v is kept in bfloat16"},
      {"range", "the store truncates", adamw, "the store truncates"},
      {"range", "the root has 12 bits", adamw, "approximate divisions and roots"},
      {"sizes", "the vector body is skipped", adamw, "vectors of 16 elements is right"},
      {"sizes", "the tail is skipped", adamw, "vectors of 8 elements are right"},
      {"sizes", "the last element is skipped", adamw, "all but the last element"},
      {"sizes", "only the first dimension is updated", adamw, "first dimension"},
      {"sizes", "the grid has 4096 threads", adamw, "the first 4,096 elements are right"},
      {"sizes", "Adafactor is wrong on tall matrices", "keras.adafactor", "a matrix is tall"},
      {"storage", "the gradient's strides are ignored", adamw, "strides are ignored"},
      {"storage", "the parameter's strides are ignored", adamw, "strides are ignored"},
      {"storage", "the gradient is overwritten", adamw, "overwrites the caller's gradient"},
      {"storage", "a whole vector is written", adamw, "out of bounds"},
      {"storage", "a misaligned pointer is rounded down", adamw, "param is misaligned"},
      {"lists", "a trailing empty tensor cancels the launch", adamw, "the last tensor is empty"},
      {"lists", "one counter advances per tensor", adamw, "advances for each tensor"},
      {"lists", "the first group's settings serve all", adamw, "serve every group"},
      {"long", "the counter is a float16", adamw, "saturates at 2048"},
      {"long", "the counter is a bfloat16", adamw, "saturates at 256"},
      {"events", "one counter serves the group", adamw, "one counter serves all"},
      {"events", "a no-op is cached", adamw, "no gradient"},
      {"events", "a skipped step is counted", adamw, "advances for a tensor that is skipped"},
      {"events", "settings are read once", adamw, "the first step"},
      {"resume", "cached powers are stale", adamw, "resumes from saved state"},
      {"resume", "state is cast down on load", adamw, "cast down to bfloat16"},
      {"resume", "the counter is not loaded", adamw, "not loaded on a resume"},
      {"repeats", "autotuning steps on live data", adamw, "only the first time"},
      {"rounding", "decay is rounded by itself", stochastic, "rounded to float32"},
      {"rounding", "tensors share their noise", stochastic, "the same noise"},
      {"rounding", "stochastic rounding is to nearest", stochastic, "rounding is biased"},
      {"rounding", "the master copy is refreshed", "torch.adamw master=float64", "nothing keeps what a store loses"},

      {"formula", "the divisor is one step old", adamw, ""},
      {"formula", "a zero gradient is skipped", adamw, "did not move"},
      {"range", "lr has a floor", adamw, "where lr is 0"},
      {"range", "gradients pass through bfloat16", adamw, "gradient is rounded to bfloat16"},
      {"range", "the square overflows early", adamw, "or huge"},
      {"sizes", "the size is 16 bits", adamw, "the length is 65,603"},
      {"lists", "a list ends at its 110th tensor", adamw, "150 tensors"},
      {"lists", "an empty tensor ends the list", adamw, "is empty"},
      {"long", "the counter is an int8", adamw, "saturates at 127"},
      {"rounding", "the noise is half as wide", stochastic, "rounding is biased"},

      {"range", "a gradient of zeros is skipped", adamw, "a whole gradient is zero"},
      {"range", "weights are clamped", adamw, "or huge"},
      {"sizes", "4-D weights get no decay", adamw, "four axes"},
      {"long", "the direction is clamped", adamw, "the run is long"},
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

oracle::Report probe_of(const Specimen& specimen, Format format, bool faulty) {
  return oracle::probe(*subject_of(specimen, faulty), rule_of(specimen, format), {format});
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
