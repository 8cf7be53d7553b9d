#pragma once

#include <cstdint>

#include "truestep/rules/enum_array.h"

namespace truestep::oracle {

/// Why an element cannot be judged.
enum class Doubt : std::uint8_t { not_finite, overflow, zero_divisor, negative_root, undefined };
inline constexpr std::array kDoubts = first_values<Doubt, 5>();
template <class Value>
using PerDoubt = EnumArray<Doubt, Value, kDoubts.size()>;

/// What one element's step has met. Most meet nothing, and all of their bits are 0.
struct Remark {
  bool has_a_doubt : 1;
  bool has_an_open_choice : 1;  ///< rounding may decide a sign or a comparison either way
  Doubt first_doubt : 6;
};
static_assert(sizeof(Remark) == 1);

/// `lanes` has a bit for each of the remarks.
inline void add_doubt(Remark* remarks, unsigned lanes, Doubt why) {
  for (; lanes != 0; lanes >>= 1U, ++remarks) {
    if ((lanes & 1U) == 0 || remarks->has_a_doubt) continue;
    remarks->has_a_doubt = true;
    remarks->first_doubt = why;
  }
}

}  // namespace truestep::oracle
