// The family that takes both sides of a typed formula's branches.

#include <algorithm>
#include <numeric>

#include "truestep/oracle/probe/families.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/oracle/variants/equivalence.h"
#include "truestep/rules/formula/formula.h"

namespace truestep::oracle {
namespace {

constexpr std::int64_t kLongestRun = 20000, kLargestSize = 1 << 20;

class BranchScripts {
 public:
  explicit BranchScripts(const ProbeContext& context)
      : context_(context), format_(context.maker.format()) {}

  Scripts all() && {
    const bool has_rows = context_.rule.has_rows();
    if (!has_rows) take_each_side({35});
    if (has_rows || (context_.can.any_shape && reads_the_rank(context_.rule)))
      take_each_side({5, 7});
    if (context_.can.tensor_lists && context_.rule.formula->has_global_reduction()) add_a_journey();
    for (const std::int64_t t : step_thresholds(context_.rule)) {
      if (t < 60) continue;  // the formula family gets there
      const std::string id = "branches/step-" + std::to_string(t);
      scripts_.push_back(
          t > kLongestRun
              ? not_run(id, "a probe takes " + grouped(kLongestRun) +
                                " steps at most, so that branch is taken only at other settings")
              : context_.maker.script(id, "the run passes step " + grouped(t), context_.rule,
                                      Data::ordinary, {{5}}, t + 3));
    }
    for (const std::int64_t size : thresholds_of(context_.rule, formula::Operator::size))
      pass_size(size);
    return std::move(scripts_);
  }

 private:
  void take_each_side(const io::Shape& shape) {
    const int far = far_exponent(format_);
    shape_ = context_.maker.shape_for(context_.rule, shape);
    for (const Rule* rule : {&context_.rule, &context_.loud}) {
      add("steep", "the gradients are far larger than the weights", *rule, -far, far,
          [](std::size_t /*t*/) { return 0; });
      add("flat", "the weights are far larger than the gradients", *rule, far, -far,
          [](std::size_t /*t*/) { return 0; });
      add(
          "one-way", "the gradients keep their signs, and then all turn", *rule, 0, 0,
          [](std::size_t t) { return t == 36 ? -4 : 1; }, 40);
      add(
          "to-and-fro", "the gradients turn at every step", *rule, 0, 0,
          [](std::size_t t) { return t % 2 == 0 ? -2 : 1; }, 24);
      std::ranges::fill(add("zero-weights", "the weights start at 0", *rule, 0, 0,
                            [](std::size_t /*t*/) { return 0; })
                            .start[0]
                            .values,
                        0);
      std::ranges::fill(add("late-gradient", "the first gradient is zero", *rule, 0, 0,
                            [](std::size_t /*t*/) { return 0; })
                            .steps[0]
                            .grads[0]
                            .values,
                        0);
      if (rule->has_rows() && !rule->orthogonalises()) add_normal_gradients(*rule);
    }
  }

  /// Weights before a normalisation get gradients that are nearly at right angles to each row.
  void add_normal_gradients(const Rule& rule) {
    Script& script = add(
        "normal", "each row's gradient is at right angles to it", rule, 4, -2,
        [](std::size_t /*t*/) { return 0; }, 3);
    const std::size_t width = shape_.back();
    for (Script::Step& step : script.steps) {
      for (std::size_t first = 0; first < io::count_elements(shape_); first += width) {
        const auto x = std::span(script.start[0].values).subspan(first, width);
        const auto g = std::span(step.grads[0].values).subspan(first, width);
        const double along = std::inner_product(x.begin(), x.end(), g.begin(), 0.0) /
                             std::inner_product(x.begin(), x.end(), x.begin(), 0.0);
        for (std::size_t i = 0; i < width; ++i)
          g[i] = round_to(format_, g[i] - 0.99 * along * x[i]);
      }
    }
  }

  /// Estimates of a distance take effect only once the weights have gone far from their start.
  void add_a_journey() {
    for (const Rule* rule : {&context_.rule, &context_.loud}) {
      Script& script = scripts_.emplace_back(
          context_.maker.script("branches/journey", "two tensors go one way from 0", *rule,
                                Data::ordinary, {{5}, {35}}, 24));
      for (auto& tensor : script.start) std::ranges::fill(tensor.values, 0);
      for (Script::Step& step : script.steps) step.grads = script.steps[0].grads;
    }
  }

  void pass_size(std::int64_t threshold) {
    const std::string id = "branches/size-" + std::to_string(threshold);
    if (threshold > kLargestSize) {
      return scripts_.push_back(not_run(id, "a probe makes tensors of " + grouped(kLargestSize) +
                                                " elements at most to take a branch"));
    }
    const auto n = static_cast<std::size_t>(threshold);
    std::vector<io::Shape> shapes{{n}, {n + 1}};
    if (context_.can.any_shape && threshold * threshold <= kLargestSize)
      shapes.insert(shapes.end(), {{n, n}, {n + 1, n + 1}, {n + 1, 2}, {2, n + 1}});
    for (const io::Shape& shape : shapes)
      if (context_.maker.takes(shape))
        scripts_.push_back(context_.maker.script(id, "a size is near " + grouped(threshold),
                                                 context_.rule, Data::ordinary, {shape}, 2));
  }

  /// Weights and gradients are scaled by powers of 2. Where `times` is not 0, a step's gradient is
  /// so many times the first.
  Script& add(const std::string& name, const char* condition, const Rule& rule, int weights,
              int gradients, int (*times)(std::size_t t), std::size_t steps = 8) {
    Script& script = scripts_.emplace_back(context_.maker.script(
        "branches/" + name, condition, rule, Data::ordinary, {shape_}, steps));
    const std::vector<double> first = script.steps[0].grads[0].values;
    for (double& x : script.start[0].values) x = round_to(format_, std::ldexp(x, weights));
    for (std::size_t t = 1; t <= steps; ++t) {
      std::vector<double>& grad = script.steps[t - 1].grads[0].values;
      for (std::size_t i = 0; i < grad.size(); ++i)
        grad[i] =
            round_to(format_, std::ldexp(times(t) == 0 ? grad[i] : times(t) * first[i], gradients));
    }
    return script;
  }

  const ProbeContext& context_;
  Format format_;
  io::Shape shape_;
  Scripts scripts_;
};

}  // namespace

bool has_a_branch(const formula::Formula& typed) {
  using formula::Operator;
  for (formula::Id id = 0; id < typed.graph.size(); ++id) {
    const formula::Node& node = typed.graph[id];
    if (node.is_comparison() || node.op == Operator::min || node.op == Operator::max ||
        node.op == Operator::clamp || node.op == Operator::sign)
      return true;
  }
  return false;
}

Scripts branches_family(const ProbeContext& context) {
  if (!context.rule.formula || !has_a_branch(*context.rule.formula)) return {};
  return BranchScripts(context).all();
}

}  // namespace truestep::oracle
