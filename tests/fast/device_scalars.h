#pragma once

// A run whose step, lr, scale and skip flag live on the device. It is queued once and replayed, as
// a graph is. The emulator, the PTX interpreter and a real device are all held to it.

#include <cmath>

#include "fast/held.h"
#include "truestep/fast/cuda/step.h"
#include "truestep/rules/rule_string.h"

namespace truestep::testing {

struct DeviceScalars {
  std::int64_t steps_taken = 0;
  float lr = 0, grad_scale = 1, skip = 0;

  /// The scalars of the struct at `address`, which need not be in host memory.
  static fast::cuda::OnDevice at(DeviceScalars* address) {
    return {&address->steps_taken, &address->lr, &address->grad_scale, &address->skip};
  }
};

/// What a replay finds on the device, and what must come of it.
struct Replay {
  float lr, grad_scale, skip;
  fast::cuda::Outcome outcome;
};

inline std::vector<Replay> replays() {
  using enum fast::cuda::Outcome;
  return {{0.125F, 1, 1, skipped}, {0.125F, 1, 0, stepped},     {0.3F, 1024, 0, stepped},
          {0.3F, 1, NAN, skipped}, {-0.1F, 1, 0, refused},      {NAN, 1, 0, refused},
          {0.1F, 0, 0, refused},   {0.1F, NAN, 0, refused},     {INFINITY, 1, 0, refused},
          {0.01F, 3, 0, stepped},  {0.1F, INFINITY, 0, refused}};
}

inline std::vector<std::string> replayed_rules() {
  return {"torch.adamw state=bfloat16 rounding=stochastic",
          "torch.sgd momentum=0.9 dampening=0.5 schedule=inverse-sqrt", "paper.adagrad-scalar"};
}

/// The values that replays() must leave, from a function that takes the scalars from the host.
template <class Step>
std::vector<double> replayed_by_the_host(fast::Stepper& stepper, Held held, const Step& step) {
  std::int64_t t = 0;
  for (const Replay& replay : replays()) {
    if (replay.outcome != fast::cuda::Outcome::stepped) continue;
    stepper.set(Setting::lr, replay.lr);
    step(std::array{held.buffers()}, fast::Step{++t, replay.grad_scale});
  }
  return held.values();
}

}  // namespace truestep::testing
