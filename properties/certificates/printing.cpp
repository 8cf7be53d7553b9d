#include <array>

#include "truestep/properties/certificates/intervals.h"

namespace truestep::properties {
namespace {

std::string rounded(double value, int digits, mpfr_rnd_t direction) {
  const boost::multiprecision::mpfr_float_50 exact = value;
  std::array<char, 64> text{};
  mpfr_snprintf(text.data(), text.size(), "%.*R*g", digits, direction, exact.backend().data());
  return text.data();
}

}  // namespace

std::string rounded_down(double value, int digits) { return rounded(value, digits, MPFR_RNDD); }
std::string rounded_up(double value, int digits) { return rounded(value, digits, MPFR_RNDU); }

}  // namespace truestep::properties
