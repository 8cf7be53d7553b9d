#pragma once

#include <cstdint>

#include "truestep/oracle/envelope/arithmetic.h"
#include "truestep/oracle/envelope/bounds.h"
#include "truestep/program/program.h"

namespace truestep::oracle {

/// A program's scalar algebra over intervals. Each result contains the exact value, and whatever
/// an honest implementation can get for it. docs/envelope.md derives the budgets.
class ScalarEnvelope {
 public:
  /// A product of non-negative factors, taken in any order. Its bounds leave out underflow, which
  /// is charged where the product is used, through the other two fields.
  struct Scalar : Bounds {
    double growth = 1;  ///< the most that the factors can magnify an error in a partial product
    double operations = 0;
    /// A setting before it is rounded to the compute format, where scalars are wider than that.
    std::optional<Bounds> wide;

    [[nodiscard]] bool is_one() const { return operations == 0 && lo == 1 && hi == 1; }
  };

  /// A Scalar made ready to multiply elements: the bounds include that operation's roundings.
  struct Factor : Bounds {
    double underflow = 0;  ///< the absolute error, per unit of the elements' own growth
    double headroom = 0;   ///< the most growth that the elements may add
    bool is_one = false;
  };

  /// beta s + rest z, give or take on_state |s| + on_input |z|.
  struct Weight {
    double beta = 0, rest = 0, on_state = 0, on_input = 0;
  };

  explicit ScalarEnvelope(const Arithmetic& arithmetic)
      : u_(arithmetic.scalar_unit()),
        element_u_(arithmetic.unit()),
        tiny_(arithmetic.tiny()),
        limit_(arithmetic.limit()),
        wide_u_(arithmetic.has_wide_scalars()
                    ? arithmetic.budget_share * info(arithmetic.scalars).unit_roundoff
                    : 0),
        root_roundings_(arithmetic.root_roundings),
        division_roundings_(arithmetic.division_roundings) {}

  static Scalar one() { return {{1, 1}}; }
  /// The only scalar that may be negative or infinite.
  [[nodiscard]] Scalar constant(const Number& number) const;
  [[nodiscard]] Scalar setting(Setting /*name*/, const Number& number) const {
    return constant(number);
  }
  [[nodiscard]] Scalar step_count(std::int64_t t, int offset) const;
  [[nodiscard]] Scalar whole(std::int64_t number) const { return step_count(number, 0); }
  /// A value that is not negative, and was computed by the general primitives.
  [[nodiscard]] Scalar adopt(const Bounds& value) const;

  [[nodiscard]] Scalar plus(const Scalar& a, const Scalar& b) const;
  [[nodiscard]] Scalar complement(const Scalar& s) const;
  [[nodiscard]] Scalar times(const Scalar& a, const Scalar& b) const;
  [[nodiscard]] Scalar over(const Scalar& a, const Scalar& b) const;
  [[nodiscard]] Scalar root(const Scalar& s) const;
  [[nodiscard]] Scalar power(const Scalar& s, const Scalar& exponent) const;
  [[nodiscard]] Scalar correction(const Scalar& beta, std::int64_t t, int offset) const;
  /// 1, where an implementation may instead carry `factor` in both numerator and divisor.
  [[nodiscard]] Scalar cancelling(const Scalar& factor) const;

  /// A term to add to elements. An implementation may scale the whole sum by `folded` first.
  [[nodiscard]] Scalar addend(const Scalar& s, const Scalar& folded) const;
  [[nodiscard]] Weight weight(const Scalar& beta) const;
  [[nodiscard]] Factor factor(const Scalar& s) const;
  [[nodiscard]] Factor ratio_factor(const Scalar& s) const;
  [[nodiscard]] Factor product_factor(const Scalar& s, program::Roundings roundings) const;

 private:
  [[nodiscard]] Bounds finished(const Scalar& s) const;
  [[nodiscard]] Factor ready(const Scalar& s, double roundings) const;

  double u_, element_u_, tiny_, limit_;
  double wide_u_;  ///< 0 unless scalars are formed in a wider format
  double root_roundings_, division_roundings_;
};

}  // namespace truestep::oracle
