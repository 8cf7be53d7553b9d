#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "truestep/fast/buffers.h"
#include "truestep/rules/subject.h"

namespace truestep::fast {

template <class T>
using StepFunction =
    std::function<void(const Rule&, const Settings&, std::int64_t t, std::span<const Buffers<T>>)>;

/// A Subject that owns float32 or float64 arrays in host memory and steps them with a kernel.
std::unique_ptr<Subject> make_kernel_subject(std::string name, StepFunction<float> step32,
                                             StepFunction<double> step64);

}  // namespace truestep::fast
