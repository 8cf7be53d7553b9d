#include "truestep/rules/axes.h"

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
                          {"post", "", "weight decay shrinks the parameter after the step"}}),
      axis<&Axes::sign_of_zero>("sign_of_zero", "",
                                {{"zero", "0", "the sign of zero is 0"},
                                 {"plus", "+1", "the sign of zero is +1"},
                                 {"minus", "-1", "the sign of zero is -1"}}),
      axis<&Axes::direction>("direction", "",
                             {{"minimize", "", "the step goes against the gradient"},
                              {"maximize", "", "the step goes along the gradient"}}),
  };
  return table;
}

}  // namespace truestep
