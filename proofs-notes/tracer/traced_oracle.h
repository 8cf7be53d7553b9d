#pragma once

// The source of oracle/envelope/, compiled into the namespace `traced_oracle` with Real in the
// place of every double. Only the lanes, the C library and a setting's Number are replaced.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <stdexcept>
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
/// With a NaN among them, these two give a.
inline Real max(Real a, Real b) { return b.is_nan() ? a : call("Rmax", ::fmax, a, b); }
inline Real min(Real a, Real b) { return b.is_nan() ? a : call("Rmin", ::fmin, a, b); }
inline bool isnan(Real a) { return a.is_nan(); }
inline bool isfinite(Real a) { return !a.is_nan(); }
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
  /// a < b, or its opposite. Masks that only feed a report are not followed, and have no sides.
  struct M {
    std::optional<std::array<Real, 2>> sides{};
    bool opposite = false;
  };
  static constexpr std::size_t kSize = 1;

  static V set(Real a) { return a; }
  static V load(const Real* from) { return *from; }
  static void store(V a, Real* to) { *to = a; }
  static V abs(V a) { return std::abs(a); }
  static V neg(V a) { return -a; }
  static V sqrt(V a) { return std::sqrt(a); }
  static V max(V a, V b) { return a.is_nan() || b.is_nan() ? b : std::max(a, b); }
  static V min(V a, V b) { return a.is_nan() || b.is_nan() ? b : std::min(a, b); }
  static V binade(V a) { return a.is_nan() ? a : Real(Term("binade", {a.term()})); }

  static M never() { return less(0, 0); }
  static M less(V a, V b) { return {{{a, b}}}; }
  static M at_most(V a, V b) { return a.is_nan() || b.is_nan() ? never() : invert(less(b, a)); }
  static M invert(const M& a) { return {a.sides, !a.opposite}; }
  static M either(const M& /*a*/, const M& /*b*/) { return {}; }
  static M unless(const M& /*a*/, const M& /*exception*/) { return {}; }
  static unsigned bits(const M& /*mask*/) { return 0; }
  static bool any(const M& mask) { return (side(mask, 0) < side(mask, 1)) != mask.opposite; }

  /// Not a branch, unless it decides whether the result is NaN.
  static V select(const M& mask, V yes, V no) {
    const Real a = side(mask, 0);
    const Real b = side(mask, 1);
    if (a.is_nan() || b.is_nan() || yes.is_nan() || no.is_nan() || (a.known() && b.known())) {
      return any(mask) ? yes : no;
    }
    if (mask.opposite) ::std::swap(yes, no);
    return Real(Term("if_less", {a.term(), b.term(), yes.term(), no.term()}));
  }

 private:
  static Real side(const M& mask, std::size_t which) {
    if (!mask.sides) throw ::std::logic_error("an interval depends on a mask that is not traced");
    return (*mask.sides)[which];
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
#include "truestep/oracle/envelope/scalar_envelope.cpp"
// NOLINTEND(bugprone-suspicious-include)
namespace truestep::traced_oracle {
#include "truestep/oracle/envelope/primitives-inl.h"
}
#undef double
#undef oracle
