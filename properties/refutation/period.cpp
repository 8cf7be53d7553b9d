#include "truestep/properties/refutation/period.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace truestep::properties {

std::int64_t Period::length() const {
  std::int64_t total = 0;
  for (const Run& run : runs) total += run.count;
  return total;
}

std::int64_t Period::sum() const {
  std::int64_t total = 0;
  for (const Run& run : runs) total += run.count * run.value;
  return total;
}

std::int64_t Period::size() const {
  std::int64_t total = 0;
  for (const Run& run : runs) total += run.count * std::max<std::int64_t>(1, std::abs(run.value));
  return total;
}

std::string to_string(const Period& period) {
  std::vector<std::string> parts;
  for (const Period::Run& run : period.runs) {
    const double g = period.gradient(run);
    if (run.count > 2) {
      parts.push_back(fmt::format("{} ({} times)", g, run.count));
    } else {
      parts.insert(parts.end(), run.count, fmt::format("{}", g));
    }
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace truestep::properties
