#include "truestep/oracle/judge/assess.h"
#include <algorithm>

namespace truestep::oracle {
namespace {

// Only the parameter can reject a required rival: an optimizer that keeps perfect state and never
// writes the parameter must not pass.
constexpr Judge::Evidence kParam = Judge::Evidence::param;

/// A gradient that reaches the parameter only at a later step shows first in the state.
Judge::Evidence of_the_gradient(const Rule& rule) {
  if (!rule.formula) return kParam;
  const formula::Graph& graph = rule.formula->graph;
  const auto is_the_gradient = [&](formula::Id id) {
    return graph[id].op == formula::Operator::gradient;
  };
  return std::ranges::any_of(graph.cone({&graph.new_x, 1}), is_the_gradient)
             ? kParam
             : Judge::Evidence::param_or_state;
}

std::vector<std::size_t> unresolved_tensors(const Case& data, const Judge& reversed,
                                            const Tally& tally) {
  const Judge::Evidence evidence = of_the_gradient(reversed.models().front().rule());
  std::vector<std::size_t> unresolved;
  for (std::size_t j = 0; j < tally.by_tensor.size(); ++j) {
    const Chunks own(std::ranges::lower_bound(data.all, j, {}, &Chunk::tensor),
                     std::ranges::upper_bound(data.all, j, {}, &Chunk::tensor));
    if (tally.by_tensor[j].moved == 0 || !reversed.rejects(own, evidence)) unresolved.push_back(j);
  }
  return unresolved;
}

}  // namespace

Grounds Assessment::grounds() const {
  if (tally.all.outside > 0) return Grounds::outside;
  if (tally.all.bias.is_biased()) return Grounds::biased;
  if (state_break) return Grounds::state_break;
  if (mostly_unjudged(tally.all)) return Grounds::mostly_unjudged;
  if (noise != Noise::fair) return Grounds::dependent_noise;
  const auto stands = [](const Rival& rival) { return rival.required && !rival.rejected; };
  if (rivals.empty() || std::ranges::any_of(rivals, stands)) return Grounds::rival_stands;
  if (!unresolved_tensors.empty()) return Grounds::unresolved_tensor;
  return odd_start && odd_start->constant ? Grounds::odd_start : Grounds::passed;
}

void Assessment::add_rival(const Rival& rival) {
  const auto same = std::ranges::find(rivals, rival.name, &Rival::name);
  if (same == rivals.end()) return rivals.push_back(rival);
  same->rejected |= rival.rejected;
}

Assessment assess(const Case& data, const Rule& rule) {
  const Judge judge(data.trace, rule, data.options);
  Assessment found{judge.tally(data.all), find_state_break(judge), find_odd_start(judge)};
  found.noise = found.tally.all.bias.noise();
  if (found.is_outside() || found.noise != Noise::fair) return found;
  found.unresolved_tensors =
      unresolved_tensors(data, judge.with_the_gradient_reversed(), found.tally);
  const auto rejects_step_times = [&](double scale) {
    return data.rejects(judge.with_gradient_term_times(scale), kParam);
  };
  found.rivals = {{"doing nothing", "", true, found.tally.all.moved > 0},
                  {"lr times 7/8", "", true, rejects_step_times(7.0 / 8)},
                  {"lr times 9/8", "", true, rejects_step_times(9.0 / 8)},
                  {"the gradient reversed", "", true,
                   found.unresolved_tensors.size() < data.trace.tensors.size()}};
  return found;
}

bool passes(const Case& data, const Rule& rule) {
  const Judge judge(data.trace, rule, data.options);
  return !judge.rejects(data.sample, Judge::Evidence::param_or_state) &&
         assess(data, rule).passes();
}

}  // namespace truestep::oracle
