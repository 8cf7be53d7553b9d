#pragma once

#include <span>

#include "fast/ptx/memory.h"
#include "fast/ptx/program.h"

namespace truestep::testing::ptx {

/// Runs the threads of one block, one after another. Throws std::runtime_error, with the
/// instruction, at a fault.
void run_block(const Program& program, std::span<const std::byte> argument, unsigned block,
               unsigned blocks, unsigned threads, Memory& memory);

}  // namespace truestep::testing::ptx
