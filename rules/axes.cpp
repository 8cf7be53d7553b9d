#include "truestep/rules/axes.h"

#include <algorithm>
#include <type_traits>
#include <utility>

namespace truestep {
namespace {

template <auto Field>
Axis axis(std::string_view name, std::string_view alias, std::vector<AxisValue> values) {
  return {name, alias, std::move(values),
          [](const Axes& axes) { return static_cast<std::size_t>(axes.*Field); },
          [](Axes& axes, std::size_t value) {
            axes.*Field = static_cast<std::remove_reference_t<decltype(axes.*Field)>>(value);
          }};
}

}  // namespace

const std::vector<Axis>& all_axes() {
  static const std::vector<Axis> table{
      axis<&Axes::numerator>("numerator", "num",
                             {{"gradient", "g", "the numerator is the gradient itself"},
                              {"ema", "", "the numerator is the gradient's moving average"},
                              {"sign", "", "the numerator is a sign, as in Lion"},
                              {"nadam", "", "the numerator looks one step ahead, as in NAdam"}}),
      axis<&Axes::accumulator>("accumulator", "acc",
                               {{"none", "", "the step is not divided by anything"},
                                {"sum", "", "squared gradients are summed"},
                                {"ema", "", "squared gradients are averaged"},
                                {"centered", "cen", "the squared mean is subtracted from v"},
                                {"norm", "", "one scalar sums the squared gradient norms"}}),
      axis<&Axes::maximum>("max", "maximum",
                           {{"none", "no", "no running maximum is taken"},
                            {"raw", "", "the running maximum is taken before bias correction"},
                            {"hat", "", "the running maximum is taken after bias correction"}}),
      axis<&Axes::correction>("correction", "bc",
                              {{"off", "", "bias correction is off"},
                               {"on", "t", "bias correction is on"},
                               {"lagged", "t-1", "bias correction counts steps from 0"},
                               {"m-only", "", "only m is bias-corrected"},
                               {"v-only", "", "only v is bias-corrected"}}),
      axis<&Axes::eps>("eps", "",
                       {{"none", "", "eps is not added"},
                        {"outside", "out", "eps is added outside the square root"},
                        {"inside", "in", "eps is added under the square root"}}),
      axis<&Axes::eps_scale>("eps_scale", "",
                             {{"hat", "", "eps is added after bias correction"},
                              {"raw", "", "eps is added before bias correction"}}),
      axis<&Axes::power>("power", "",
                         {{"one", "", "the divisor is used as it is"},
                          {"gamma", "", "the divisor is raised to the power gamma"}}),
      axis<&Axes::momentum>("momentum", "mom",
                            {{"none", "", "there is no momentum buffer"},
                             {"heavy-ball", "hb", "momentum is the heavy-ball kind"},
                             {"nesterov", "nes", "momentum is Nesterov's kind"}}),
      axis<&Axes::first_step>("first_step", "",
                              {{"zero", "", "the first step is dampened like the rest"},
                               {"seed", "", "the first step fills the buffer undampened"}}),
      axis<&Axes::lr>("lr", "",
                      {{"outside", "out", "lr multiplies the momentum buffer"},
                       {"inside", "in", "lr is accumulated into the momentum buffer"}}),
      axis<&Axes::decay>("decay", "wd",
                         {{"none", "", "weight decay is not applied"},
                          {"l2", "", "weight decay goes through the gradient"},
                          {"pre", "", "weight decay shrinks the parameter before the step"},
                          {"post", "", "weight decay shrinks the parameter after the step"},
                          {"l2-squares", "", "weight decay enters the squared gradient alone"}}),
      axis<&Axes::sign_of_zero>("sign_of_zero", "",
                                {{"zero", "0", "the sign of zero is 0"},
                                 {"plus", "+1", "the sign of zero is +1"},
                                 {"minus", "-1", "the sign of zero is -1"}}),
      axis<&Axes::direction>("direction", "",
                             {{"minimize", "", "the step goes against the gradient"},
                              {"maximize", "", "the step goes along the gradient"}}),
      axis<&Axes::decay_scale>("decay_scale", "",
                               {{"lr", "", "weight decay is scaled by lr"},
                                {"one", "", "weight decay is not scaled by lr"}}),
      axis<&Axes::start>(
          "start", "",
          {{"zero", "", "the moments start at zero"}, {"eps", "", "the moments start at eps"}}),
  };
  return table;
}

const std::vector<Axis>& axes_of(const Axes& axes) {
  if (!axes.factored) return all_axes();
  const auto shared = [](std::string_view name) {
    return *std::ranges::find(all_axes(), name, &Axis::name);
  };
  static const std::vector<Axis> table{
      axis<&Axes::floor>("floor", "",
                         {{"added", "", "eps is added to the squared gradient"},
                          {"clamped", "", "eps is a floor on the divisor"}}),
      axis<&Axes::factoring>("factoring", "",
                             {{"last-two", "", "the last two axes are factored"},
                              {"largest", "", "the two largest axes are factored, if large enough"},
                              {"none", "", "nothing is factored"}}),
      axis<&Axes::step_size>(
          "step_size", "",
          {{"lr", "", "the relative step is lr"},
           {"capped", "", "the relative step is capped at 1/sqrt t"},
           {"warm-up", "", "the relative step warms up as 1e-6 t"},
           {"relative", "", "the relative step is 0.01, capped at 1/sqrt t, whatever lr is"}}),
      axis<&Axes::parameter_scale>(
          "parameter_scale", "",
          {{"off", "", "the step is not scaled by the parameter's size"},
           {"before-decay", "", "the step is scaled by the parameter's size before decay"},
           {"after-decay", "", "the step is scaled by the parameter's size after decay"}}),
      [&] {
        Axis scale = shared("decay_scale");
        scale.values.push_back({"step", "", "weight decay is scaled by the whole step size"});
        return scale;
      }(),
      shared("direction"),
  };
  return table;
}

}  // namespace truestep
