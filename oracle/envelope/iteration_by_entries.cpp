#include "truestep/oracle/envelope/iteration_by_entries.h"

#include <map>
#include <unordered_map>

namespace truestep::oracle {
namespace {

// More pieces give a tighter envelope, and any number gives a sound one.
constexpr std::size_t kPiecesOfOneEntry = 256, kBoxesOfAMatrix = 144;

bool may_overflow(const Polynomial& p, double size, const IterationRounder& rounder) {
  return !(4 * p.growth(size) < info(rounder.format).largest);
}

/// Row i of the left times column j of the right, with the sizes of its terms.
struct Dot {
  Dot(const IntervalMatrix& left, std::size_t i, const IntervalMatrix& right, std::size_t j,
      std::size_t most_terms = std::numeric_limits<std::size_t>::max()) {
    for (std::size_t k = 0; k < std::min(left.cols, most_terms); ++k) {
      const Bounds term = product_of(left(i, k), right(k, j));
      exact = sum_of(exact, term);
      size += magnitude(term);
      ++terms;
    }
  }

  [[nodiscard]] Bounds by(const IterationRounder& rounder) const {
    return rounder.accumulated(exact, terms, size);
  }

  Bounds exact;
  double size = 0, terms = 0;
};

/// k P + Q, where Q is a dot product. Its accumulator may start at k P, or meet it at the end.
Bounds combined(Bounds k, Bounds p, Bounds q, const Dot& dot, const IterationRounder& rounder) {
  const Bounds scaled = product_of(rounder.inner(k), p);
  const Bounds first = rounder.inner(rounder.accumulated(scaled, 2, magnitude(scaled)));
  return rounder.accumulated(sum_of(first, q), dot.terms + 1, magnitude(first) + magnitude(q));
}

IntervalMatrix iterate_once(const IntervalMatrix& x, const Polynomial& p,
                            const IterationRounder& rounder, const ProductSlips& slips) {
  const std::size_t n = x.rows;
  const IntervalMatrix turned = x.transposed();
  const auto times_c = [&](Bounds a) {
    const Bounds exact = product_of(rounder.inner(p.c), a);
    return rounder.inner(rounder.accumulated(exact, 2, magnitude(exact)));
  };
  IntervalMatrix gram{n, n}, c_gram{n, n}, update{n, n}, next{n, x.cols};
  for (std::size_t k = 0; k < n * n; ++k) {
    gram.entries[k] =
        rounder.result(Dot(x, k / n, turned, k % n, slips.columns_in_gram).by(rounder));
    c_gram.entries[k] = times_c(gram.entries[k]);
  }
  for (std::size_t k = 0; k < n * n; ++k) {
    const Dot square(gram, k / n, gram, k % n);
    const Bounds quartic =
        slips.squares_entries ? times_c(rounder.inner(product_of(gram.entries[k], gram.entries[k])))
                              : hull(times_c(rounder.inner(square.by(rounder))),
                                     rounder.inner(Dot(c_gram, k / n, gram, k % n).by(rounder)));
    update.entries[k] = rounder.result(combined(p.b, gram.entries[k], quartic, square, rounder));
  }
  for (std::size_t k = 0; k < next.entries.size(); ++k) {
    const Dot move(update, k / x.cols, x, k % x.cols);
    const Bounds moved = rounder.accumulated(move.exact, move.terms + 1, move.size);
    next.entries[k] =
        rounder.iterate(combined(p.a, x.entries[k], rounder.inner(moved), move, rounder));
  }
  return next;
}

/// Each of the format's numbers in the interval, if they are so few; or else so many equal parts.
std::vector<Bounds> pieces_of(Bounds x, std::size_t most, const IterationRounder& rounder) {
  const auto spacing_at = [&](double size) {
    return 2 * info(rounder.format).unit_roundoff *
           std::ldexp(1.0, std::ilogb(std::max(size, rounder.tiny)));
  };
  if (x.lo == x.hi || !rounder.has_exact_stores()) return {x};
  std::vector<Bounds> pieces;
  const double least = least_magnitude(x), count = static_cast<double>(most);
  if (least > 0 && x.hi - x.lo < count * spacing_at(least)) {
    const double sign = x.lo < 0 ? -1 : 1;
    double size = least;
    while (size <= magnitude(x)) {
      pieces.push_back({sign * size, sign * size});
      size += spacing_at(size);
    }
    return pieces;
  }
  for (std::size_t k = 1; k <= most; ++k) {
    const double end = k == most ? x.hi : x.lo + (x.hi - x.lo) * static_cast<double>(k) / count;
    pieces.push_back({pieces.empty() ? x.lo : pieces.back().hi, end});
  }
  return pieces;
}

/// One iteration of each 16-bit number that has been asked for, by this thread.
std::unordered_map<double, Bounds>& table_for(const Polynomial& p,
                                              const IterationRounder& rounder) {
  constexpr std::size_t most_remembered = 64;
  thread_local std::map<std::array<double, 8>, std::unordered_map<double, Bounds>> tables;
  if (tables.size() > most_remembered) tables.clear();
  return tables[{p.a.lo, p.a.hi, p.b.lo, p.b.hi, p.c.lo, p.c.hi, rounder.u,
                 static_cast<double>(rounder.how)}];
}

Bounds through_the_table(Bounds x, const Polynomial& p, const IterationRounder& rounder) {
  std::unordered_map<double, Bounds>& table = table_for(p, rounder);
  const auto image = [&](Bounds piece) {
    return iterate_once({1, 1, {piece}}, p, rounder, {}).entries[0];
  };
  Bounds all{HUGE_VAL, -HUGE_VAL};
  for (const Bounds piece : pieces_of(x, kPiecesOfOneEntry, rounder)) {
    if (piece.lo == piece.hi && !table.contains(piece.lo)) table[piece.lo] = image(piece);
    all = hull(all, piece.lo == piece.hi ? table[piece.lo] : image(piece));
  }
  return all;
}

// In any bracketing the three terms meet at most 4, 6 and 8 roundings.
Bounds within_the_budget(Bounds x, const Polynomial& p, const IterationRounder& rounder) {
  const double s = magnitude(x);
  const double error = slack(4, rounder.u, 2) * magnitude(p.a) * s +
                       slack(6, rounder.u, 2) * magnitude(p.b) * s * s * s +
                       slack(8, rounder.u, 2) * magnitude(p.c) * s * s * s * s * s +
                       16 * rounder.tiny * p.growth(s);
  return sum_of(range_of(p, x), {-error, error});
}

}  // namespace

// The extremes are at the ends and where p' = a + 3 b s^2 + 5 c s^4 is 0.
Bounds range_of(const Polynomial& p, Bounds s) {
  const double a = p.a.lo, b = p.b.lo, c = p.c.lo;
  const auto at = [&](double point) {
    const double square = point * point, value = point * (a + square * (b + square * c));
    return Bounds{value, value};
  };
  Bounds range = hull(at(s.lo), at(s.hi));
  const double discriminant = std::max(0.0, 9 * b * b - 20 * a * c);
  const double q = -(3 * b + std::copysign(std::sqrt(discriminant), b)) / 2;
  for (const double square : {q / (5 * c), a / q}) {
    for (const double root : {std::sqrt(square), -std::sqrt(square)}) {
      if (s.lo < root && root < s.hi) range = hull(range, at(root));
    }
  }
  const auto off = [](Bounds k) { return k.hi - k.lo + slack(0, 0, 12) * magnitude(k); };
  const double most = magnitude(s);
  const double error = most * (off(p.a) + most * most * (off(p.b) + most * most * off(p.c)));
  return sum_of(range, {-error, error});
}

Bounds iterate_alone(Bounds x, std::span<const Polynomial> polynomials,
                     const IterationRounder& rounder) {
  for (const Polynomial& p : polynomials) {
    if (may_overflow(p, magnitude(x), rounder)) return {kNaN, kNaN};
    x = rounder.has_exact_stores() ? through_the_table(x, p, rounder)
                                   : within_the_budget(x, p, rounder);
  }
  return x;
}

std::optional<IntervalMatrix> iterate_by_entries(IntervalMatrix x,
                                                 std::span<const Polynomial> polynomials,
                                                 const IterationRounder& rounder,
                                                 const ProductSlips& slips) {
  const std::size_t count = x.entries.size();
  const auto per_entry =
      static_cast<std::size_t>(std::pow(kBoxesOfAMatrix + 0.5, 1 / static_cast<double>(count)));
  for (const Polynomial& p : polynomials) {
    double size = 0;
    std::vector<std::vector<Bounds>> pieces;
    std::size_t boxes = 1;
    for (const Bounds entry : x.entries) {
      size += magnitude(entry);
      boxes *= pieces.emplace_back(pieces_of(entry, per_entry, rounder)).size();
    }
    if (may_overflow(p, size, rounder)) return std::nullopt;
    IntervalMatrix box = x;
    std::ranges::fill(x.entries, Bounds{HUGE_VAL, -HUGE_VAL});
    for (std::size_t number = 0; number < boxes; ++number) {
      for (std::size_t k = 0, rest = number; k < count; rest /= pieces[k++].size())
        box.entries[k] = pieces[k][rest % pieces[k].size()];
      const IntervalMatrix image = iterate_once(box, p, rounder, slips);
      std::ranges::transform(x.entries, image.entries, x.entries.begin(), hull);
    }
  }
  return x;
}

}  // namespace truestep::oracle
