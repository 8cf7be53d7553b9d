// Two claims that a few steps refute.

#include "truestep/properties/experiments/support.h"
#include "truestep/reference/algorithms/rmsprop.h"

namespace truestep::properties {
namespace {

void require_no_length(const ReproduceOptions& options) {
  if (options.steps) throw InputError("this witness has a fixed length, so it takes no --steps");
}

/// The last move of Adamix on these gradients, at beta1 = beta2 = 1/2.
Real last_move(double gamma, const Row& gradients) {
  const Case instance{
      parse_rule(fmt::format("paper.adamix lr=1 beta1=0.5 beta2=0.5 eps=0 gamma={}", gamma))};
  Run<Real> run(instance, {});
  for (const double g : gradients) run.step(Vec::Constant(1, g));
  return run.x()[0] - run.next()[0];
}

}  // namespace

Reproduction show_beta_one(const ReproduceOptions& options) {
  require_no_length(options);
  if (options.implementation.subject != nullptr) {
    throw Unsupported("its witness is beta = 1, which no subject is given");
  }
  const reference::WorkingPrecision precision(50);
  const auto first_move = [](const Real& beta) {
    reference::RmsProp<Real> method({Vec::Zero(1), reference::constant(Real(1))}, beta);
    method.step(Vec::Ones(1));
    return static_cast<double>(-method.x()[0]);
  };
  bool divides_by_zero = false;
  try {
    first_move(1);
  } catch (const InputError&) {
    divides_by_zero = true;
  }
  io::Series moves{"RMSProp"};
  for (int digits = 0; digits <= 12; ++digits) {
    const double distance = std::pow(10, -digits);
    moves.points.push_back({distance, first_move(1 - Real(distance))});
  }
  const std::string title = "RMSProp at beta = 1 divides by zero";
  return {.title = title,
          .setting = "the lecture's RMSProp with eta = 1; one step with g = 1",
          .observations = {"The first step is 1/sqrt(1 - beta), which has no limit at beta = 1. "
                           "AdaGrad's is 1."},
          .explanation =
              "At beta = 1 the new gradient has the weight 0, so v stays at 0. AdaGrad is "
              "RMSProp with beta_t = 1 - 1/t and the step eta/sqrt t.",
          .checks = {{"at beta = 1, H is exactly 0 while g is not", divides_by_zero}},
          .plot = {title,
                   "The first step on g = 1, with eta = 1",
                   {{{"1 - beta", true},
                     {"length of the first step", true},
                     {moves, bound_along(moves, "AdaGrad", [](double /*x*/) { return 1.0; })}}}}};
}

Reproduction show_adamix_memory(const ReproduceOptions& options) {
  require_no_length(options);
  const reference::WorkingPrecision precision(50);
  // After two steps, these have m = 0 and v = 3/2, m = 0 and v = 6, and m = 1 and v = 3/2.
  const std::vector<Row> histories{{2, -1, 1}, {4, -2, 1}, {2, 1, 1}};
  std::vector<io::Series> moves{{"m = 0, v = 1.5"}, {"m = 0, v = 6"}, {"m = 1, v = 1.5"}};
  bool needs_v = true, needs_m = true;
  for (int sixteenths = 0; sixteenths <= 16; ++sixteenths) {
    const double gamma = sixteenths / 16.0;
    std::vector<Real> next;
    for (std::size_t i = 0; i < histories.size(); ++i) {
      next.push_back(last_move(gamma, histories[i]));
      moves[i].points.push_back({gamma, static_cast<double>(next.back())});
    }
    needs_v = needs_v && (next[0] != next[1]) == (gamma > 0);
    needs_m = needs_m && next[0] != next[2];
  }
  const auto arrays = [](const char* rule) {
    const Axes axes = active_axes(parse_rule(rule));
    return std::ranges::count_if(kSlots, [&](Slot slot) { return keeps(axes, slot); });
  };
  const auto adamix = arrays("paper.adamix");
  const auto adam = arrays("paper.adam");
  const auto sgd = arrays("torch.sgd momentum=0.9");
  const std::string title = "Adamix must remember as much as Adam";
  return {
      .title = title,
      .setting = "paper.adamix lr=1 beta1=0.5 beta2=0.5 eps=0, from three states, with g = 1",
      .observations = {fmt::format("Per parameter, Adamix keeps {} numbers, Adam {} and SGD with "
                                   "momentum {}.",
                                   adamix, adam, sgd),
                       "The paper puts Adamix 5.8 GB below Adam on ResNet-50, where one float32 "
                       "array is 0.1 GB."},
      .explanation =
          "gamma changes what is done with v, not whether it is needed. A step also "
          "costs Adam's work and a power, so the saving in time has no source either.",
      .checks = {{"at each sixteenth of gamma above 0, and not at 0, two states that differ "
                  "only in v take different steps",
                  needs_v},
                 {"two states that differ only in m always do", needs_m}},
      .figures = {{"adamix_arrays", adamix}, {"adam_arrays", adam}, {"sgd_arrays", sgd}},
      .plot = {title,
               "The next step on g = 1 depends on m, and for every gamma > 0 on v",
               {{{"gamma"}, {"length of the next step"}, moves}}}};
}

}  // namespace truestep::properties
