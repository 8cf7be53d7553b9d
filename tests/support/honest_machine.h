#pragma once

// Floating-point arithmetic that makes every choice that the envelope's promise leaves open.

#include <array>
#include <span>

#include "dice.h"
#include "truestep/rules/format.h"

namespace truestep::testing {

/// a times b, not yet rounded, so that a sum may fuse it.
struct Term {
  double a = 0;
  double b = 1;

  Term operator-() const { return {-a, b}; }
};

/// The factors of a product, before it has been given an order.
struct Factors {
  struct Item {
    double value;
    bool divides;
  };
  std::array<Item, 16> items{};
  std::size_t size = 0;

  [[nodiscard]] Factors times(double value) const { return with({value, false}); }
  [[nodiscard]] Factors over(double value) const { return with({value, true}); }
  [[nodiscard]] Factors times(const Factors& other) const {
    Factors result = *this;
    for (std::size_t i = 0; i < other.size; ++i) result.items.at(result.size++) = other.items[i];
    return result;
  }

 private:
  [[nodiscard]] Factors with(Item item) const {
    Factors result = *this;
    result.items.at(result.size++) = item;
    return result;
  }
};

class Machine {
 public:
  /// The seed fixes the hardware (FMA, flushing, excess precision) and every later choice.
  Machine(Format compute, std::uint64_t seed, std::int64_t approximate = 0)
      : dice(seed),
        approximate_(static_cast<double>(approximate)),
        compute_(compute),
        fuses_(dice.coin()),
        flushed_below_(dice.one_in(3) ? info(compute).smallest_normal : 0),
        registers_(dice.one_in(12) ? Format::float64 : compute) {}

  Dice dice;

  [[nodiscard]] double round(double exact) const { return round_in(registers_, exact); }
  /// Leaves the registers, for the compute format.
  [[nodiscard]] double spill(double value) const { return round_in(compute_, value); }
  [[nodiscard]] double value(Term term) const { return round(term.a * term.b); }
  [[nodiscard]] double root(double a) const { return round(off(std::sqrt(a))); }

  /// Any order and bracketing, with each division as it is or through a reciprocal.
  Term product(Factors f) {
    while (f.size > 1) {
      Factors::Item a = take(std::span(f.items), f.size);
      Factors::Item b = take(std::span(f.items), f.size);
      if (a.divides && !b.divides) std::swap(a, b);
      if (a.divides != b.divides && dice.coin()) b = {round(off(1 / b.value)), false};
      if (f.size == 0 && !b.divides) return {a.value, b.value};
      if (a.divides == b.divides) {
        f.items[f.size++] = {round(a.value * b.value), a.divides};
      } else if (f.size > 0 && dice.one_in(4)) {
        f.items[f.size++] = {round(b.value / a.value), true};  // n (a/b) as n / (b/a)
      } else {
        f.items[f.size++] = {round(off(a.value / b.value)), false};
      }
    }
    return {f.items[0].divides ? round(1 / f.items[0].value) : f.items[0].value};
  }

  /// Any order and bracketing, with a product fused into an addition or not.
  double sum(std::initializer_list<Term> given) {
    std::array<Term, 4> terms{};
    std::size_t size = 0;
    for (const Term& term : given) terms.at(size++) = term;
    while (size > 1) {
      const Term first = take(std::span(terms), size);
      const double second = value(take(std::span(terms), size));
      const bool fused = fuses_ && !dice.one_in(4);
      terms[size++] = {round(fused ? std::fma(first.a, first.b, second) : value(first) + second)};
    }
    return value(terms[0]);
  }

 private:
  /// With the rounding that follows, as far off as an approximate unit may be.
  [[nodiscard]] double off(double exact) const {
    return approximate_ == 0 ? exact
                             : exact * (1 + (fuses_ ? 1 : -1) * (2 * approximate_ - 1) *
                                                info(compute_).unit_roundoff);
  }

  [[nodiscard]] double round_in(Format format, double exact) const {
    const bool native = format == Format::float32 && std::abs(exact) <= info(format).largest;
    const double rounded = native ? static_cast<float>(exact) : round_to(format, exact);
    return std::abs(rounded) < flushed_below_ ? std::copysign(0.0, rounded) : rounded;
  }

  template <class T, std::size_t N>
  T take(std::span<T, N> items, std::size_t& size) {
    std::swap(items[dice.below(size)], items[size - 1]);
    return items[--size];
  }

  double approximate_;
  Format compute_;
  bool fuses_;
  double flushed_below_;
  Format registers_;
};

}  // namespace truestep::testing
