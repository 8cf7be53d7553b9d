#pragma once

// Needs rules and fast alone, so that it also builds for other architectures.

#include <bit>
#include <string>
#include <vector>

#include "dice.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/subject.h"

namespace truestep::testing {

inline std::vector<std::string> adamix_rules() {
  return {"paper.adamix lr=0.02", "paper.adamix lr=0.02 gamma=0", "paper.adamix lr=0.02 gamma=1",
          "paper.adamix lr=0.02 gamma=0.37 set=box(-0.05,0.04)",
          "paper.adamix lr=0.02 gamma=0.999 eps=0 beta1=0.5 beta2=0.6"};
}

/// Every paper. rule and torch.adamw, with each option somewhere.
inline std::vector<std::string> kernel_rules() {
  std::vector<std::string> rules = adamix_rules();
  rules.insert(
      rules.end(),
      {"paper.adamix lr=0.02 gamma=0.8 amsgrad=true beta2=0.6", "paper.gd lr=0.1",
       "paper.sgd lr=0.1 schedule=inverse-sqrt set=box(-0.05,inf)", "paper.adagrad lr=0.02",
       "paper.adagrad lr=0.02 eps=1e-3 initial_accumulator=0.1", "paper.adagrad-scalar lr=0.5",
       "paper.adagrad-scalar lr=0.5 norm_scope=tensor initial_accumulator=1 set=box(-0.1,0.1)",
       "paper.rmsprop lr=0.02 schedule=fixed-horizon horizon=9", "paper.adam lr=0.02",
       "paper.adam-eps-inside lr=0.02 eps=1e-3",
       "paper.amsgrad lr=0.02 beta2=0.6 beta1_schedule=inverse", "torch.adamw",
       "torch.adamw lr=0.23 betas=0.61,0.83 eps=0.013 weight_decay=0.37 amsgrad=1 maximize=1"});
  return rules;
}

/// A hash of every bit that a subject produces in three steps. All NaNs count as one value.
/// With `wild`, half of the inputs are random bit patterns.
inline std::uint64_t digest(Subject& subject, const std::string& rule_text, Format format,
                            const std::vector<std::size_t>& sizes, bool wild, std::uint64_t seed) {
  Dice dice(seed);
  const auto draw_tensors = [&] {
    Tensors tensors;
    for (const std::size_t size : sizes) {
      Tensor& tensor = tensors.emplace_back(Tensor{{size}, std::vector<double>(size)});
      for (double& value : tensor.values) {
        const std::uint64_t bits = dice.bits();
        value = format == Format::float64 ? std::bit_cast<double>(bits)
                                          : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
        if (!wild || dice.coin())
          value = dice.one_in(16) ? 0 : round_to(format, dice.sized(-12, 2));
      }
    }
    return tensors;
  };
  std::uint64_t hash = 0;
  const auto absorb = [&](const Tensors& tensors) {
    for (const Tensor& tensor : tensors) {
      for (const double value : tensor.values) {
        hash = Dice(hash ^ (std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value))).bits();
      }
    }
  };
  const Rule rule = parse_rule(rule_text);
  Tensors params = draw_tensors();
  subject.start(rule, format, params);
  for (std::int64_t t = 1; t <= 3; ++t) {
    subject.step(t, rule.settings, params, draw_tensors());
    absorb(params);
    for (const Slot slot : kSlots) {
      if (keeps(rule.axes, slot)) absorb(subject.state(slot));
    }
  }
  return hash;
}

}  // namespace truestep::testing
