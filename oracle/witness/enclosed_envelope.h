#pragma once

// The source of oracle/envelope/ for one element, compiled into the namespace `enclosed_oracle`
// with Enclosed in the place of every double. Only enclosed_step.cpp may include this.

// What that source includes and must find unchanged.
#include <hwy/base.h>

#include <algorithm>
#include <bit>
#include <boost/align/aligned_allocator.hpp>
#include <cmath>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <utility>

#include "truestep/oracle/envelope/arithmetic.h"
#include "truestep/oracle/envelope/bias.h"
#include "truestep/oracle/envelope/doubt.h"
#include "truestep/oracle/envelope/scalar_lanes.h"
#include "truestep/oracle/witness/enclosed.h"
#include "truestep/program/scalars.h"

namespace truestep::enclosed_oracle {

using namespace oracle;

/// What the source finds as `std`.
namespace std {
using namespace ::std;
using exactly::abs, exactly::max, exactly::min;
using exactly::ceil, exactly::cos, exactly::exp, exactly::log, exactly::pow, exactly::sqrt;
using ::std::abs, ::std::max, ::std::min;

inline bool isnan(const Enclosed& a) { return a.is_nan(); }
inline bool isinf(const Enclosed& a) { return a.is_infinite(); }
inline bool isfinite(const Enclosed& a) { return !a.is_nan() && !a.is_infinite(); }
/// Of a whole exponent, which is a double.
inline double fmod(const Enclosed& a, double b) { return ::std::fmod(a.below(), b); }
inline pair<Enclosed, Enclosed> minmax(initializer_list<Enclosed> all) {
  pair ends(*all.begin(), *all.begin());
  for (const Enclosed& a : all) ends = {min(ends.first, a), max(ends.second, a)};
  return ends;
}
}  // namespace std

/// A setting was rounded from its decimal to a double, here and in the subject. In doubles, the
/// envelope counts those two among its own roundings.
class Number {
 public:
  Number(const truestep::Number& given) : given_(given) {}  // NOLINT(google-explicit-constructor)

  [[nodiscard]] Enclosed value() const { return given_.value(); }
  [[nodiscard]] Enclosed radius() const { return given_.radius() + 0x1p-52 * std::abs(value()); }
  [[nodiscard]] Format recorded_in() const { return given_.recorded_in(); }

 private:
  const truestep::Number& given_;
};

/// Its masks are the usual ones.
struct ScalarLanes : oracle::ScalarLanes {
  using V = Enclosed;

  static V set(const V& a) { return a; }
  static V load(const V* from) { return *from; }
  static void store(const V& a, V* to) { *to = a; }
  static V abs(const V& a) { return exactly::abs(a); }
  static V neg(const V& a) { return -a; }
  static V sqrt(const V& a) { return exactly::sqrt(a); }
  static V ceil(const V& a) { return exactly::ceil(a); }
  static V nearest_double(const V& a) { return exactly::nearest_double(a); }
  static V max(const V& a, const V& b) { return exactly::max(b, a); }
  static V min(const V& a, const V& b) { return exactly::min(b, a); }
  static V binade(const V& a) { return exactly::binade(a); }

  static M less(const V& a, const V& b) { return a < b; }
  static M at_most(const V& a, const V& b) { return a <= b; }
  static M equal(const V& a, const V& b) { return a == b; }
  static V select(M mask, const V& yes, const V& no) { return mask ? yes : no; }
};

}  // namespace truestep::enclosed_oracle

#ifdef __clang__
#pragma clang diagnostic ignored "-Wkeyword-macro"
#endif
#undef HWY_INLINE
#define HWY_INLINE inline
#define oracle enclosed_oracle
#define double Enclosed
// NOLINTBEGIN(bugprone-suspicious-include)
#include "truestep/oracle/envelope/budgets.cpp"
#include "truestep/oracle/envelope/elementary.cpp"
#include "truestep/oracle/envelope/scalar_envelope.cpp"
#include "truestep/oracle/envelope/single_lanes.cpp"
#include "truestep/oracle/envelope/step_model.cpp"
#include "truestep/oracle/envelope/tile.cpp"
// NOLINTEND(bugprone-suspicious-include)
#undef double
#undef oracle
