#pragma once

#include <functional>

#include "truestep/io/array.h"
#include "truestep/rules/subject.h"

namespace truestep::oracle {

struct Recording {
  Rule rule;
  Format format = Format::float32;
  Tensors start;
  std::int64_t steps = 1;
  /// The gradients for step t at these parameters.
  std::function<Tensors(std::int64_t t, const Tensors& params)> gradients;
  bool show_state = false;
};

/// Runs the subject from its initial state and returns its trace, in memory. The start and the
/// gradients are rounded to the format first. Several tensors take the prefixes "0/", "1/", ...
io::Arrays record(Subject& subject, const Recording& recording);

}  // namespace truestep::oracle
