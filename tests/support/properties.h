#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

namespace truestep::testing {

/// From `low` to `high`, both included, whatever RapidCheck's size; shrinks towards `low`.
template <class Integer>
Integer draw(Integer low, Integer high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<Integer>(low, high + 1));
}

inline std::uint64_t draw_seed() { return draw<std::uint64_t>(0, 0xffffffff); }

template <class Items>
auto draw_from(const Items& items) {
  return items[draw<std::size_t>(0, items.size() - 1)];
}

}  // namespace truestep::testing
