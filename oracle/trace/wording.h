#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "truestep/rules/text.h"

namespace truestep::oracle {

/// "1,234,567"
inline std::string grouped(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

/// "1 step", "24 steps"
inline std::string counted(std::uint64_t count, const std::string& noun) {
  return grouped(count) + " " + noun + (count == 1 ? "" : "s");
}

/// "a, b and 3 more"
inline std::string some_of(std::vector<std::string> names, std::size_t shown) {
  if (names.size() <= shown) return join(names, ", ");
  const std::size_t more = names.size() - shown;
  names.resize(shown);
  return join(names, ", ") + " and " + grouped(more) + " more";
}

template <class Names>
std::string some_quoted(const Names& names) {
  std::vector<std::string> quoted(names.size());
  std::ranges::transform(names, quoted.begin(), quote);
  return some_of(std::move(quoted), 8);
}

}  // namespace truestep::oracle
