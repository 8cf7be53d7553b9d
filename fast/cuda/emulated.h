#pragma once

#include <memory>

#include "truestep/rules/subject.h"

namespace truestep::fast::cuda {

struct EmulatedGrid {
  unsigned blocks = 0;  ///< 0 takes the launcher's own grid
  unsigned threads = 0;
  bool backwards = false;
};

/// Runs the source of the real CUDA kernel on the host, one thread after another.
std::unique_ptr<Subject> make_emulated_subject(EmulatedGrid grid = {});

}  // namespace truestep::fast::cuda
