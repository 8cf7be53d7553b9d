#pragma once

// The words of the rule string for each enumeration, in enumerator order.

#include <array>
#include <string_view>

namespace truestep::spellings {

template <std::size_t Size>
using Words = std::array<std::string_view, Size>;

inline constexpr Words<4> kSchedule{"constant", "inverse-sqrt", "fixed-horizon", "inverse"};
inline constexpr Words<2> kNormScope{"global", "tensor"};
inline constexpr Words<3> kRounding{"nearest", "stochastic", "truncate"};
inline constexpr Words<5> kSet{"none", "box", "ball", "halfspace", "simplex"};
inline constexpr Words<4> kIterationRounding{"fused", "stored", "scaled", "any"};
inline constexpr Words<4> kCodec{"bitsandbytes", "torchao-8bit", "torchao-4bit", "torchao-fp8"};
inline constexpr Words<3> kEncoder{"nearest", "grid", "keep-sign"};
inline constexpr Words<11> kKind{"rate",  "weight",      "fraction",  "momentum",
                                 "guard", "exponent",    "count",     "size",
                                 "any",   "coefficient", "iterations"};
inline constexpr Words<2> kBoolean{"false", "true"};

}  // namespace truestep::spellings
