#pragma once

#include <vector>

#include "truestep/oracle/judge/tensor_model.h"

namespace truestep::oracle {

/// Judges one step after another of whole blocks of quantised state.
class QuantisedSteps {
 public:
  /// The step is run on unquantised state, which the parameter moves with. Then that is stored.
  Counts judge(const TensorModel& model, const StepModel& step, const Block& block,
               const Target& target, bool is_first);

 private:
  PerSlot<std::vector<Bounds>> scales_;
};

}  // namespace truestep::oracle
