#pragma once

#include <memory>

#include "truestep/rules/subject.h"

namespace truestep::cli {

/// Null if the build has none.
std::unique_ptr<Subject> cpu_kernels();

std::unique_ptr<Subject> emulated_cuda_kernels();

}  // namespace truestep::cli
