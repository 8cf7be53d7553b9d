#pragma once

#include <memory>

#include "truestep/fast/cuda/launch.h"
#include "truestep/rules/subject.h"

namespace truestep::fast::cuda {

struct EmulatedGrid {
  unsigned blocks = 0;  ///< 0 takes the stepper's own grid
  unsigned threads = 0;
  bool backwards = false;
};

/// Runs one thread of the real kernel's source on the host.
void emulate_thread(Kernel kernel, Grid grid, unsigned block, unsigned thread,
                    const Arguments& arguments);

/// Runs every thread, one after another, on arrays in host memory.
Launcher emulator(EmulatedGrid wanted = {});

/// By default a launch has few threads, since an idle one is not free here.
std::unique_ptr<Subject> make_emulated_subject(EmulatedGrid grid = {2, 3});

}  // namespace truestep::fast::cuda
