#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "truestep/properties/gtest.h"

namespace truestep::testing {

using namespace properties;  // NOLINT(google-build-using-namespace)

/// The ids of the claims that pass the filter, as test parameters.
template <class Filter>
auto ids_where(const Filter& filter) {
  std::vector<std::string> ids;
  for (const Claim& claim : all_claims()) {
    if (filter(claim)) ids.push_back(claim.id);
  }
  return ::testing::ValuesIn(ids);
}

inline bool has_property(const Claim& claim) { return static_cast<bool>(claim.property.measure); }

class ClaimTest : public ::testing::TestWithParam<std::string> {
 public:
  static std::string name_of(const ::testing::TestParamInfo<std::string>& info) {
    std::string name = info.param;
    std::ranges::replace(name, '-', '_');
    return name;
  }

 protected:
  static const Claim& claim() { return find_claim(GetParam()); }
};

/// The claim with its generated cases alone, which are short.
inline Claim generated_part(Claim claim) {
  claim.property.tight.clear();
  claim.property.faults.clear();
  claim.demonstration = {};
  return claim;
}

/// The rule in one dimension, on a repeated list of gradients.
inline Case online(const std::string& rule, const Row& gradients, double start,
                   std::int64_t steps) {
  Case instance{parse_rule(rule), {start}, steps};
  for (const double g : gradients) instance.gradients.push_back({g});
  return instance;
}

/// Whether `value` rounds to the decimal `figure`, at as many digits as that has.
inline ::testing::AssertionResult rounds_to(double value, const std::string& figure) {
  const std::string mantissa = figure.substr(0, figure.find('e'));
  const auto digits = std::count_if(mantissa.begin() + mantissa.find_first_of("123456789"),
                                    mantissa.end(), [](char c) { return c != '.'; });
  return ::testing::AssertionResult(fmt::format("{:.{}g}", value, digits) ==
                                    fmt::format("{:.{}g}", std::stod(figure), digits))
         << fmt::format("{} against {}", value, figure);
}

}  // namespace truestep::testing
