#pragma once

#include <vector>

#include "truestep/fast/buffers.h"
#include "truestep/fast/step_plan.h"

namespace truestep::fast::cpu {

/// A block's squares go into this many running sums, element i into sum i mod kNormLanes.
/// No vector is wider, so the order of addition is the same on every target.
inline constexpr std::size_t kNormLanes = 64;

template <class T>
struct Loops {
  /// Updates elements [begin, end).
  void (*update)(const StepPlan<T>&, const Buffers<T>&, std::size_t begin, std::size_t end);
  double (*sum_of_squares)(const T* grad, std::size_t size);
};

/// The loops as compiled for one instruction set.
struct Target {
  const char* name;
  Loops<float> float32;
  Loops<double> float64;
};

/// Those that this machine can run, fastest first.
const std::vector<Target>& supported_targets();

}  // namespace truestep::fast::cpu
