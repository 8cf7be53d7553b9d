#pragma once

// The arithmetic that decides: an exact fraction while there is a short one, and otherwise an MPFI
// interval that contains the exact number.

#include <memory>

#include "truestep/properties/conjectures/order.h"
#include "truestep/rules/formula/syntax.h"

namespace truestep::properties::conjectures {

class Sure {
 public:
  static constexpr bool kGuesses = false;

  /// Sets the bits of this thread's intervals, and of its longest fractions, within a scope.
  class Precision {
   public:
    explicit Precision(int bits);
    ~Precision();
    Precision(const Precision&) = delete;
    Precision& operator=(const Precision&) = delete;

   private:
    int saved_;
  };

  /// Undefined, which also stands for what the intervals cannot show to be defined.
  Sure() = default;
  /// The shortest decimal that reads as this double.
  explicit Sure(double value);
  explicit Sure(const Number& number);

  [[nodiscard]] bool is_defined() const { return body_ != nullptr; }
  [[nodiscard]] bool is_zero() const;
  /// A double near it.
  [[nodiscard]] double value() const;
  [[nodiscard]] static double error() { return 0; }

  friend Sure operator-(const Sure& a);
  friend Sure operator+(const Sure& a, const Sure& b);
  friend Sure operator-(const Sure& a, const Sure& b);
  friend Sure operator*(const Sure& a, const Sure& b);
  friend Sure operator/(const Sure& a, const Sure& b);
  friend Sure root(const Sure& a);
  friend Sure raised(const Sure& a, const Sure& b);
  friend Sure larger(const Sure& a, const Sure& b);
  friend Sure modulo(const Sure& a, const Sure& b);
  /// exp, log or cos.
  friend Sure function_of(formula::Operator op, const Sure& a);

  /// `tied` if the intervals overlap and have kept half of their bits.
  friend Order order_of(const Sure& a, const Sure& b);

  struct Body;

 private:
  explicit Sure(std::shared_ptr<Body> body);
  template <class OnFractions, class OnIntervals>
  static Sure combined(const Sure& a, const Sure& b, OnFractions exact, OnIntervals enclosed);

  std::shared_ptr<const Body> body_;
};

}  // namespace truestep::properties::conjectures
