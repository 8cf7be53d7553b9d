#pragma once

#include <string>

#include "variants.h"

namespace truestep::tracer {

/// Steps some float32 elements with cpu::Stepper. Returns the settings and the bits that went in
/// and came out, as the arguments of Base/Recording.v's `Recording`.
std::string record_step(const Variant& variant, std::uint32_t seed);

}  // namespace truestep::tracer
