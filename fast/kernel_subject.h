#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "truestep/fast/stepper.h"
#include "truestep/rules/subject.h"

namespace truestep::fast {

/// One step of the rule, at the settings that it holds, on arrays in host memory.
using StepFunction = std::function<void(const Rule&, std::span<const Buffers>, const Step&)>;

/// A Subject that owns its arrays and steps them with a kernel.
std::unique_ptr<Subject> make_kernel_subject(std::string name, StepFunction step);

}  // namespace truestep::fast
