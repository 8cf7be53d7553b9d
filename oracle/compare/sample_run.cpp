#include "truestep/oracle/compare/sample_run.h"

#include <algorithm>
#include <cmath>

#include "truestep/oracle/probe/inputs.h"
#include "truestep/reference/reference_subject.h"
#include "truestep/rules/rule_string.h"

namespace truestep::oracle {

std::optional<std::vector<std::vector<double>>> moves_of(Rule rule, Tensor x, const Tensors& grads,
                                                         const std::vector<double>& rates) {
  rule.profile = {};
  if (rule.schedule == Schedule::fixed_horizon && rule.horizon == 0)
    rule.horizon = std::ssize(grads);
  const auto subject = reference::make_subject(25);
  std::vector<std::vector<double>> moves;
  Tensors params{std::move(x)};
  try {
    subject->start(rule, Format::float64, params);
    for (std::size_t k = 0; k < grads.size(); ++k) {
      Settings settings = rule.settings;
      if (rates[k] != 1) settings[Setting::lr] = Number::binary(rule[Setting::lr] * rates[k]);
      std::vector<double>& move = moves.emplace_back(params[0].values);
      subject->step(static_cast<std::int64_t>(k) + 1, settings, params, {grads[k]});
      std::ranges::transform(params[0].values, move, move.begin(), std::minus());
    }
  } catch (const InputError&) {
    return std::nullopt;
  }
  return moves;
}

std::optional<Gap> gap_between(const Rule& first, const Rule& second) {
  const Script run =
      ScriptMaker(Format::float64, 1)
          .script("diff/run", "", parse_rule("paper.gd"), Data::realistic, {{6, 8}}, kSampleSteps);
  Tensors grads;
  std::vector<double> warm_up;
  for (const Script::Step& step : run.steps) {
    grads.push_back(step.grads[0]);
    for (double& g : grads.back().values) g *= grads.size() == 3 ? 64 : 1;  // so that v then falls
    warm_up.push_back(static_cast<double>(grads.size()) / kSampleSteps);
  }
  Gap gap;
  for (const auto& [worst, rates] :
       {std::pair{&gap.own_lr, std::vector(kSampleSteps, 1.0)}, {&gap.warm_up, warm_up}}) {
    const auto ours = moves_of(first, run.start[0], grads, rates);
    const auto theirs = moves_of(second, run.start[0], grads, rates);
    if (!ours || !theirs) return std::nullopt;
    for (std::size_t k = 0; k < kSampleSteps; ++k) {
      double apart = 0, size = 0;
      for (std::size_t i = 0; i < (*ours)[k].size(); ++i) {
        apart = std::hypot(apart, (*ours)[k][i] - (*theirs)[k][i]);
        size = std::hypot(size, (*ours)[k][i]);
      }
      if (size > 0) *worst = std::max(*worst, apart / size);
    }
  }
  return gap;
}

}  // namespace truestep::oracle
