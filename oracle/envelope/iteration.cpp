#include "truestep/oracle/envelope/iteration.h"

#include <map>
#include <numeric>

#include "truestep/oracle/envelope/iteration_by_entries.h"
#include "truestep/oracle/envelope/iteration_by_norm.h"

namespace truestep::oracle {
namespace {

using formula::MatrixView;
using Slip = IterationSlip::Kind;

// Beyond so many entries, intervals are of no use even between exact stores.
constexpr std::size_t kMostEntries = 64;

/// Rows and columns whose other entries are all 0. Adding a zero is exact, so they stay 0, and the
/// rest of the matrix plays no part in these.
struct Component {
  std::vector<std::size_t> rows, cols;
};

std::vector<Component> components_of(std::span<const Bounds> x, const MatrixView& view) {
  std::vector<std::size_t> leader(view.rows() + view.cols());
  std::iota(leader.begin(), leader.end(), 0);
  const auto leader_of = [&](std::size_t k) {
    while (leader[k] != k) k = leader[k] = leader[leader[k]];
    return k;
  };
  std::vector<bool> is_used(leader.size());
  for (std::size_t i = 0; i < view.rows(); ++i) {
    for (std::size_t j = 0; j < view.cols(); ++j) {
      if (is_zero(x[view.at(i, j)])) continue;
      leader[leader_of(view.rows() + j)] = leader_of(i);
      is_used[i] = is_used[view.rows() + j] = true;
    }
  }
  std::vector<Component> all(leader.size());
  for (std::size_t k = 0; k < leader.size(); ++k) {
    if (!is_used[k]) continue;
    Component& own = all[leader_of(k)];
    k < view.rows() ? own.rows.push_back(k) : own.cols.push_back(k - view.rows());
  }
  std::erase_if(all, [](const Component& one) { return one.rows.empty(); });
  return all;
}

MatrixView turned(const MatrixView& view) { return {view.origin, view.along_row, view.along_col}; }

/// As torch.chunk cuts its rows.
std::vector<MatrixView> shards_of(const MatrixView& whole, std::size_t count) {
  std::vector<MatrixView> shards;
  const std::size_t each = (whole.rows() + count - 1) / count;
  for (std::size_t first = 0; first < whole.rows(); first += each) {
    shards.push_back({whole.at(first, 0),
                      {whole.along_col.stride, std::min(each, whole.rows() - first)},
                      whole.along_row});
  }
  return shards;
}

/// The matrices that an implementation with this slip finds in the tensor.
std::vector<MatrixView> matrices_of(const formula::Grid& grid, IterationSlip slip) {
  const std::size_t last = grid.shape.empty() ? 1 : grid.shape.back();
  if (slip.kind == Slip::last_axis_apart) return {{0, {last, grid.size / last}, {1, last}}};
  if (slip.kind == Slip::last_two_axes) return formula::Grid(grid.shape).matrices();
  if (slip.kind != Slip::row_shards && slip.kind != Slip::column_shards) return grid.matrices();
  std::vector<MatrixView> shards;
  for (const MatrixView& whole : grid.matrices()) {
    const bool is_by_rows = slip.kind == Slip::row_shards;
    for (const MatrixView& shard : shards_of(is_by_rows ? whole : turned(whole), slip.number))
      shards.push_back(is_by_rows ? shard : turned(shard));
  }
  return shards;
}

class TensorIteration {
 public:
  TensorIteration(const StepModel& model, const StepIteration& iteration,
                  std::span<const TermSum> terms)
      : iteration_(iteration),
        arithmetic_(model.budgets.arithmetic),
        slip_(model.iteration_slip),
        rounder_(arithmetic_.iteration, arithmetic_.iteration_rounding, arithmetic_.budget_share),
        views_(matrices_of(model.grid, slip_)) {
    // A float64 value may reach 16 bits by way of float32.
    const bool rounds_twice = arithmetic_.compute == Format::float64 && rounder_.has_exact_stores();
    for (const TermSum& term : terms) {
      x_.push_back(rounds_twice ? rounder_.accumulated(term.exact, 1, magnitude(term.exact))
                                : term.exact);
    }
  }

  Reduced enclose() && {
    const auto is_finite = [&](Bounds a) { return magnitude(a) < info(rounder_.format).largest; };
    if (!std::ranges::all_of(x_, is_finite) || !normalise()) return {{{kNaN, kNaN}}};
    for (const MatrixView& view : views_) {
      if (!iterate(view)) return without_a_bound();
    }
    for (Bounds& entry : x_) entry = handed_on(entry);
    return {
        .values = std::move(x_), .is_dense = !joint_.is_member.empty(), .joint = std::move(joint_)};
  }

 private:
  [[nodiscard]] Reduced without_a_bound() const {
    Reduced result{.values = {{kNaN, kNaN}}, .is_dense = true};
    if (iteration_.written->is_one_term && rounder_.how <= IterationRounding::stored &&
        holds(arithmetic_.compute, rounder_.format) && !iteration_.polynomials.empty())
      result.lattice = rounder_.format;
    return result;
  }

  template <class Visit>
  void each_entry(std::span<const MatrixView> views, const Visit& visit) {
    for (const MatrixView& view : views) {
      for (std::size_t i = 0; i < view.rows(); ++i) {
        for (std::size_t j = 0; j < view.cols(); ++j) {
          if (Bounds& entry = x_[view.at(i, j)]; !is_zero(entry)) visit(entry);
        }
      }
    }
  }

  bool normalise() {
    if (!iteration_.divisor) {
      // Without exact stores, whatever divides the matrix may do so in the iteration's format.
      const double roundings = rounder_.has_exact_stores() ? 0 : 8;
      each_entry(views_, [&](Bounds& entry) {
        entry = rounder_.iterate(roundings == 0 ? entry : rounder_.loosened(entry, roundings));
      });
      return true;
    }
    const bool are_apart = slip_.kind >= Slip::last_two_axes;
    if (!are_apart) return divide_by_the_norm(views_);
    return std::ranges::all_of(views_, [&](const MatrixView& one) {
      return divide_by_the_norm({&one, 1});
    });
  }

  bool divide_by_the_norm(std::span<const MatrixView> views) {
    const bool is_narrower = holds(rounder_.format, arithmetic_.compute);
    const IterationRounder by = is_narrower && arithmetic_.compute != rounder_.format
                                    ? IterationRounder(arithmetic_.compute, IterationRounding::any,
                                                       arithmetic_.budget_share)
                                    : rounder_;
    Bounds squares;
    double terms = 0;
    each_entry(views, [&](Bounds& entry) {
      entry = by.result(entry);
      const double least = least_magnitude(entry), most = magnitude(entry);
      const Bounds square{least * least < by.tiny ? 0 : least * least, most * most};
      squares = sum_of(squares, by.inner(square));
      ++terms;
    });
    if (!(4 * squares.hi < info(by.format).largest)) return false;
    const Bounds divisor = divisor_of(squares, terms, by);
    if (!(divisor.lo >= by.tiny)) return false;
    const Bounds reciprocal = by.inner(
        widened({1 / divisor.hi, 1 / divisor.lo}, arithmetic_.division_roundings, by.sum_u, 2));
    each_entry(views, [&](Bounds& entry) {
      const Bounds quotient = product_of(entry, reciprocal);
      entry = by.iterate(by.accumulated(quotient, 1, magnitude(quotient)));
    });
    return true;
  }

  [[nodiscard]] Bounds divisor_of(Bounds squares, double terms, const IterationRounder& by) const {
    const auto computed = [&](Bounds a, double roundings) {
      return widened(a, roundings, by.sum_u, 1);
    };
    const double depth = std::min(terms, arithmetic_.sum_depth);
    Bounds sum = widened(squares, depth + 1, by.sum_u, terms + 1);
    sum = by.inner({sum.lo, sum.hi + terms * std::min(by.tiny, 0x1p-126)});
    Bounds norm = by.result(computed({std::sqrt(std::max(0.0, sum.lo)), std::sqrt(sum.hi)},
                                     2 * arithmetic_.root_roundings));
    const auto scalar = [&](Bounds given) { return by.maybe(computed(given, 1)); };
    const auto& [factor, floor, addend] = iteration_.divisor.value();
    if (factor) norm = by.result(computed(product_of(norm, scalar(*factor)), 1));
    if (floor) {
      const Bounds least = scalar(*floor);
      norm = by.result({std::max(norm.lo, least.lo), std::max(norm.hi, least.hi)});
    }
    return addend ? by.result(computed(sum_of(norm, scalar(*addend)), 1)) : norm;
  }

  /// False if some part has no bound. It may then overflow, and 0 times an infinity is NaN.
  bool iterate(const MatrixView& given) {
    const bool is_tall = given.rows() > given.cols();
    const MatrixView view = is_tall ? turned(given) : given;
    for (const Component& part : components_of(x_, view)) {
      if (!iterate(view, part)) return false;
    }
    if (slip_.kind != Slip::reshaped || !is_tall) return true;
    const std::vector<Bounds> right = x_;
    const std::vector<bool> was_member = joint_.is_member;
    for (std::size_t k = 0; k < view.rows() * view.cols(); ++k) {
      const std::size_t from = view.at(k / view.cols(), k % view.cols());
      const std::size_t to = given.at(k / given.cols(), k % given.cols());
      x_[to] = right[from];
      if (!was_member.empty()) joint_.is_member[to] = was_member[from];
    }
    return true;
  }

  bool iterate(const MatrixView& view, const Component& part) {
    IntervalMatrix x{part.rows.size(), part.cols.size()};
    const auto place = [&](std::size_t k) {
      return view.at(part.rows[k / x.cols], part.cols[k % x.cols]);
    };
    for (std::size_t k = 0; k < x.entries.size(); ++k) x.entries[k] = x_[place(k)];
    ProductSlips slips{.squares_entries = slip_.kind == Slip::squares_entries};
    if (slip_.kind == Slip::gram_without_its_tail) {
      slips.columns_in_gram = std::ranges::count_if(part.cols, [&](std::size_t col) {
        return col < view.cols() - view.cols() % slip_.number;
      });
    }
    const bool has_right_products = !slips.squares_entries && slips.columns_in_gram >= x.cols;
    if (x.entries.size() == 1 && slips.columns_in_gram > 0) {
      x_[place(0)] = iterate_alone(x.entries[0], iteration_.polynomials, rounder_);
      return !std::isnan(x_[place(0)].lo);
    }
    if (x.entries.size() <= kMostEntries && (rounder_.has_exact_stores() || !has_right_products)) {
      if (const std::optional<IntervalMatrix> result = by_entries(x, slips)) {
        for (std::size_t k = 0; k < x.entries.size(); ++k) x_[place(k)] = result->entries[k];
        return true;
      }
    }
    const std::optional<Ball> ball =
        has_right_products
            ? iterate_by_norm(x, iteration_.polynomials, rounder_, arithmetic_.sum_depth)
            : std::nullopt;
    if (ball) add_jointly(*ball, place);
    return ball.has_value();
  }

  /// Either Gram matrix is honest. A fault is supposed of the usual one, which keeps it sharp.
  [[nodiscard]] std::optional<IntervalMatrix> by_entries(const IntervalMatrix& x,
                                                         const ProductSlips& slips) const {
    std::optional<IntervalMatrix> one =
        iterate_by_entries(x, iteration_.polynomials, rounder_, slips);
    if (!one || slip_.kind != Slip::none) return one;
    const auto other = iterate_by_entries(x.transposed(), iteration_.polynomials, rounder_);
    if (!other) return std::nullopt;
    std::ranges::transform(one->entries, other->transposed().entries, one->entries.begin(), hull);
    return one;
  }

  template <class Place>
  void add_jointly(const Ball& ball, const Place& place) {
    joint_.is_member.resize(x_.size());
    double squares = 0;
    for (std::size_t k = 0; k < ball.centre.entries.size(); ++k) {
      const double centre = ball.centre.entries[k];
      x_[place(k)] = {centre - ball.radius, centre + ball.radius};
      joint_.is_member[place(k)] = true;
      squares += centre * centre;
    }
    // What each entry is widened by as it is handed on may also move the middle of its interval.
    const double handing = handed_on({1, 1}).hi - 1 + slack(0, 0, 8);
    joint_.radius =
        std::hypot(joint_.radius, ball.radius + 3 * handing * (std::sqrt(squares) + ball.radius));
  }

  /// The result may meet its scalars in the iteration's format, and is rounded to a narrower one.
  [[nodiscard]] Bounds handed_on(Bounds entry) const {
    if (is_zero(entry) || arithmetic_.compute == rounder_.format) return entry;
    if (!holds(rounder_.format, arithmetic_.compute) && rounder_.how >= IterationRounding::scaled)
      entry = rounder_.loosened(entry, 4);
    if (holds(arithmetic_.compute, rounder_.format)) return entry;
    return IterationRounder(arithmetic_.compute, IterationRounding::any, arithmetic_.budget_share)
        .maybe(entry);
  }

  const StepIteration& iteration_;
  const Arithmetic& arithmetic_;
  IterationSlip slip_;
  IterationRounder rounder_;
  std::vector<MatrixView> views_;
  std::vector<Bounds> x_;
  Reduced::Joint joint_;
};

}  // namespace

Reduced enclose_iteration(const StepModel& model, const StepIteration& iteration,
                          std::span<const TermSum> terms) {
  return TensorIteration(model, iteration, terms).enclose();
}

}  // namespace truestep::oracle
