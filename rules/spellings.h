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
inline constexpr Words<9> kKind{"rate",     "weight", "fraction", "momentum", "guard",
                                "exponent", "count",  "size",     "any"};
inline constexpr Words<2> kBoolean{"false", "true"};

}  // namespace truestep::spellings
