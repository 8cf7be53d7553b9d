#pragma once

// The source of oracle/envelope/, compiled into the namespace `traced_oracle` with Real in the
// place of every double. Only the lanes, the C library and a setting's Number are replaced.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "real.h"
#include "truestep/program/program.h"
#include "truestep/rules/rule.h"
#include "truestep/rules/settings.h"

namespace truestep::traced_oracle {

using tracer::Real;
using tracer::Term;

/// What the source finds as `std`.
namespace std {
using ::std::array, ::std::optional, ::std::string, ::std::vector;
using ::std::int64_t, ::std::size_t, ::std::uint64_t, ::std::uint8_t;

template <class T>
struct numeric_limits : ::std::numeric_limits<T> {};
template <>
struct numeric_limits<Real> : ::std::numeric_limits<double> {};

inline Real abs(Real a) { return call("Rabs", ::fabs, a); }
inline Real sqrt(Real a) { return call("sqrt", ::sqrt, a); }
inline Real exp(Real a) { return call("exp", ::exp, a); }
inline Real log(Real a) { return call("ln", ::log, a); }
inline Real ceil(Real a) { return call("ceil", ::ceil, a); }
inline Real pow(Real a, Real b) { return call("Power.power", ::pow, a, b); }
inline Real cos(Real a) { return call("cos", ::cos, a); }
inline Real fmod(Real a, Real b) { return call("fmod", ::fmod, a, b); }
inline bool isnan(Real a) { return a.is_nan(); }
inline bool isinf(Real a) { return a.is_infinite(); }
inline bool isfinite(Real a) { return !a.is_nan() && !a.is_infinite(); }
/// With a NaN among them, these two give a.
inline Real max(Real a, Real b) {
  if (a.is_nan() || b.is_nan()) return a;
  if (isinf(a) || isinf(b)) return (isinf(a) ? a > 0 : b < 0) ? a : b;
  return call("Rmax", ::fmax, a, b);
}
inline Real min(Real a, Real b) {
  if (a.is_nan() || b.is_nan()) return a;
  if (isinf(a) || isinf(b)) return (isinf(a) ? a < 0 : b > 0) ? a : b;
  return call("Rmin", ::fmin, a, b);
}
inline ::std::pair<Real, Real> minmax(::std::initializer_list<Real> all) {
  ::std::pair ends(*all.begin(), *all.begin());
  for (const Real a : ::std::span(all).subspan(1)) ends = {min(ends.first, a), max(ends.second, a)};
  return ends;
}
}  // namespace std

/// A setting that was written down as a decimal or a double.
struct Number {
  Real number;

  [[nodiscard]] Real value() const { return number; }
  static double radius() { return 0; }
  static Format recorded_in() { return Format::float64; }
};

struct ScalarLanes {
  using V = Real;
  /// a < b, or its opposite.
  struct M {
    Real a, b;
    bool opposite = false;
  };
  static constexpr std::size_t kSize = 1;

  static V set(Real a) { return a; }
  static V load(const Real* from) { return *from; }
  static void store(V a, Real* to) { *to = a; }
  static V abs(V a) { return std::abs(a); }
  static V neg(V a) { return -a; }
  static V sqrt(V a) { return std::sqrt(a); }
  static V ceil(V a) { return std::ceil(a); }
  static V nearest_double(V a) { return a; }  // Real's subtraction sees to it
  static V max(V a, V b) { return a.is_nan() || b.is_nan() ? b : std::max(a, b); }
  static V min(V a, V b) { return a.is_nan() || b.is_nan() ? b : std::min(a, b); }
  static V binade(V a) { return a.is_nan() ? a : Real(Term("binade", {a.term()})); }

  static M never() { return less(0, 0); }
  static M less(V a, V b) { return {a, b}; }
  static M at_most(V a, V b) { return a.is_nan() || b.is_nan() ? never() : invert(less(b, a)); }
  static M invert(const M& a) { return {a.a, a.b, !a.opposite}; }
  static M equal(V a, V b) { return both(at_most(a, b), at_most(b, a)); }
  static M both(const M& a, const M& b) { return less(0, min(indicator(a), indicator(b))); }
  static M either(const M& a, const M& b) { return less(0, max(indicator(a), indicator(b))); }
  static V indicator(const M& mask) { return select(mask, 1, 0); }
  static unsigned bits(const M& /*mask*/) { return 0; }
  static bool any(const M& mask) { return (mask.a < mask.b) != mask.opposite; }

  /// Not a branch, unless it decides whether the result is NaN.
  static V select(const M& mask, V yes, V no) {
    const Real a = mask.a;
    const Real b = mask.b;
    if (a.is_nan() || b.is_nan() || yes.is_nan() || no.is_nan() || (a.known() && b.known())) {
      return any(mask) ? yes : no;
    }
    if (mask.opposite) ::std::swap(yes, no);
    return Real(Term("if_less", {a.term(), b.term(), yes.term(), no.term()}));
  }
};

}  // namespace truestep::traced_oracle

#ifdef __clang__
#pragma clang diagnostic ignored "-Wkeyword-macro"
#endif
#undef TRUESTEP_INLINE
#define TRUESTEP_INLINE
#define HWY_LIKELY(condition) (condition)
#define oracle traced_oracle
#define double Real
// NOLINTBEGIN(bugprone-suspicious-include)
#include "truestep/oracle/envelope/budgets.cpp"
#include "truestep/oracle/envelope/doubt.h"
#include "truestep/oracle/envelope/elementary.cpp"
#include "truestep/oracle/envelope/scalar_envelope.cpp"
// NOLINTEND(bugprone-suspicious-include)
namespace truestep::traced_oracle {
#include "truestep/oracle/envelope/primitives-inl.h"
// It builds on those.
#include "truestep/oracle/envelope/general-inl.h"
}  // namespace truestep::traced_oracle
#undef double
#undef oracle
