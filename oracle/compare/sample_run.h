#pragma once

#include <optional>
#include <vector>

#include "truestep/rules/subject.h"

namespace truestep::oracle {

inline constexpr std::size_t kSampleSteps = 40;

/// The largest relative difference of the updates on one seeded run.
struct Gap {
  double own_lr = 0;   ///< each rule follows its own schedule, if it has one
  double warm_up = 0;  ///< both rates are also multiplied by step / kSampleSteps
};

/// Each step's move under the exact rule, with lr times `rates`. Nothing if it divides by zero.
std::optional<std::vector<std::vector<double>>> moves_of(Rule rule, Tensor x, const Tensors& grads,
                                                         const std::vector<double>& rates);

/// Nothing if the run divides by zero.
std::optional<Gap> gap_between(const Rule& first, const Rule& second);

}  // namespace truestep::oracle
