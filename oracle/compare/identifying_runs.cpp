#include "truestep/oracle/compare/identifying_runs.h"

#include <algorithm>
#include <cmath>

#include "truestep/oracle/probe/inputs.h"

namespace truestep::oracle {
namespace {

/// Gradients over many decades, which reach down to any usual eps of the subject's own.
Script mixed_run(const std::string& name, std::string what, const Rule& told, Format format,
                 const std::vector<io::Shape>& shapes, std::size_t steps) {
  Rule scales = told;
  scales.settings[Setting::eps] = Number::binary(std::min(told[Setting::eps], 1e-8));
  Script script = ScriptMaker(format, 1).script("identify/" + name, std::move(what), scales,
                                                Data::mixed, shapes, steps);
  script.rule = told;
  for (Script::Step& step : script.steps) {
    for (Turn& turn : step.request.turns) turn.settings = told.settings;
  }
  return script;
}

/// The sizes of the weights and of the gradients, as powers of 2.
struct Exponents {
  int weight = -3, gradient = -5;
};

/// Gradients of random sign. Each fifth weight starts at 0, where even the shortest step shows.
Script noisy_run(const std::string& name, std::string what, const Rule& told, Format format,
                 const io::Shape& shape, std::size_t steps, Exponents sizes = {}) {
  Script script = mixed_run(name, std::move(what), told, format, {shape}, steps);
  Draws draws(1, name);
  const auto fill = [&](Tensor& tensor, int exponent) {
    if (format == Format::float16) exponent = std::clamp(exponent, -5, 6);
    const double size = std::ldexp(1, exponent);
    for (double& value : tensor.values) value = round_to(format, draws.sized(size / 16, size));
  };
  fill(script.start[0], sizes.weight);
  for (std::size_t i = 0; i < script.start[0].values.size(); i += 5) script.start[0].values[i] = 0;
  for (Script::Step& step : script.steps) fill(step.grads[0], sizes.gradient);
  return script;
}

}  // namespace

std::vector<Script> runs_of_each_shape(const Rule& told, Format format) {
  return {
      mixed_run("vector", "a vector", told, format, {{391}}, 32),
      mixed_run("tall", "a tall matrix", told, format, {{23, 7}}, 32),
      noisy_run("wide", "a wide matrix", told, format, {11, 37}, 12),
      noisy_run("4-d", "a 4-D tensor", told, format, {6, 4, 3, 3}, 12),
      // State is quantised from 4,096 elements, in blocks of 256, and Optax factors from 128 rows.
      noisy_run("large-vector", "a large vector", told, format, {4352}, 6),
      noisy_run("large-matrix", "a large matrix", told, format, {160, 128}, 6),
      noisy_run("large-odd-matrix", "a large matrix of odd sides", told, format, {127, 131}, 3),
  };
}

std::vector<Script> runs_on_one_shape(const Rule& told, Format format, const io::Shape& shape) {
  return {
      // Clipping and trust ratios act only beyond some size.
      noisy_run("steep", "small weights with huge gradients", told, format, shape, 12, {-20, 24}),
      noisy_run("flat", "large weights with tiny gradients", told, format, shape, 12, {14, -44}),
      mixed_run("list", "two tensors in one step", told, format, {shape, shape}, 6),
      // Schedules and averages often set in after 100 or 1,000 steps.
      noisy_run("long", "a long run", told, format, shape, 1100),
  };
}

Script run_in_float64(const Rule& told, const io::Shape& shape) {
  return mixed_run("float64", "float64", told, Format::float64, {shape}, 32);
}

Script run_with_a_change_of_lr(const Rule& told, Format format, const io::Shape& shape) {
  Script script = mixed_run("lr-change", "a change of lr", told, format, {shape}, 12);
  for (Script::Step& step : std::span(script.steps).subspan(3))
    step.request.turns[0].settings[Setting::lr] = Number::binary(told[Setting::lr] / 4);
  return script;
}

}  // namespace truestep::oracle
