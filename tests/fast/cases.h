#pragma once

// What the kernels are tested on. It needs rules and fast alone.

#include <string>
#include <vector>

#include "truestep/rules/format.h"

namespace truestep::testing {

/// Every body, and every rule that has a kernel, with each option somewhere.
inline std::vector<std::string> kernel_rules() {
  return {"paper.gd lr=0.1",
          "paper.sgd lr=0.1 schedule=inverse-sqrt set=box(-0.05,inf)",
          "paper.adagrad lr=0.02",
          "paper.adagrad-scalar lr=0.5",
          "paper.adagrad-scalar lr=0.5 norm_scope=tensor initial_accumulator=1 set=box(-0.1,0.1)",
          "paper.rmsprop lr=0.02 schedule=fixed-horizon horizon=9",
          "paper.adam lr=0.02",
          "paper.adam-eps-inside lr=0.02 eps=1e-3 set=box(-0.0625,0.0625)",
          "paper.amsgrad lr=0.02 beta2=0.6 beta1_schedule=inverse",
          "paper.adamix lr=0.2 gamma=0",
          "paper.adamix lr=0.1 gamma=0.25",
          "paper.adamix lr=0.02",
          "paper.adamix lr=0.02 gamma=0.75 amsgrad=true",
          "paper.adamix lr=0.02 gamma=1",
          "paper.adamix lr=0.02 gamma=0.37 set=box(-0.05,0.04)",
          "paper.adamix lr=0.02 gamma=0.999 eps=0 beta1=0.5 beta2=0.6 amsgrad=true",
          "torch.sgd lr=0.1 weight_decay=0.3 maximize=true",
          "torch.sgd lr=0.1 momentum=0.9 dampening=0.25 weight_decay=0.1",
          "torch.sgd lr=0.1 momentum=0.8 nesterov=true",
          "torch.adagrad lr=0.05 lr_decay=0.1 weight_decay=0.1 initial_accumulator=0.1",
          "torch.rmsprop",
          "torch.rmsprop momentum=0.9 weight_decay=0.1",
          "torch.rmsprop centered=true alpha=0.9",
          "torch.rmsprop centered=true momentum=0.5 maximize=true",
          "torch.adam lr=0.02 weight_decay=0.1",
          "torch.adamw lr=0.02",
          "torch.adamw lr=0.23 betas=0.61,0.83 eps=0.013 weight_decay=0.37 amsgrad=1 maximize=1",
          "optax.lion lr=0.02 weight_decay=0.1",
          "keras.lion lr=0.02"};
}

/// A parameter's format, and the profile to add to a rule.
struct Storage {
  Format format;
  std::string profile;

  [[nodiscard]] std::string name() const { return to_string(format) + profile; }
};

inline std::vector<Storage> kernel_storages() {
  std::vector<Storage> all{{Format::float32, ""},
                           {Format::float64, ""},
                           {Format::float32, " state=bfloat16"},
                           {Format::float32, " state=bfloat16 rounding=stochastic"},
                           {Format::float32, " state=bfloat16 state.v=float32"}};
  for (const Format format : {Format::bfloat16, Format::float16}) {
    for (const char* profile :
         {" compute=float32", " rounding=stochastic", " state=float32",
          " state=float32 rounding=stochastic", " state=float32 master=float32"}) {
      all.push_back({format, profile});
    }
  }
  all.push_back({Format::float16, " state=bfloat16 state_rounding=stochastic master=float32"});
  return all;
}

}  // namespace truestep::testing
