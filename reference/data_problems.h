#pragma once

// Linear models on a data set, with rows a_i and labels b_i.

#include <random>

#include "truestep/reference/problems.h"

namespace truestep::reference {

/// (z - b)^2, summed over the rows.
template <class S>
struct SquaredLoss {
  static constexpr bool kAveraged = false;

  static S value(const S& z, const S& b) { return (z - b) * (z - b); }
  static S slope(const S& z, const S& b) { return 2 * (z - b); }
  /// What the slope's rounding error is proportional to, given the sum of the |a_ij x_j|.
  static S slope_size(const S& /*z*/, const S& z_size, const S& b) { return 2 * (z_size + abs(b)); }
};

/// log(1 + exp(-b z)) for b = +1 or -1, averaged over the rows. No exponent is ever positive, and
/// nothing small is added to 1 before a logarithm.
template <class S>
struct LogisticLoss {
  static constexpr bool kAveraged = true;

  static S value(const S& z, const S& b) {
    using std::exp, std::log1p;
    const S margin = b * z;
    const S tail = log1p(exp(-abs(margin)));
    return margin < 0 ? S(tail - margin) : tail;
  }
  static S slope(const S& z, const S& b) {
    using std::exp;
    const S margin = b * z;
    const S small = exp(-abs(margin));
    return -b * (margin < 0 ? S(1) : small) / (1 + small);
  }
  static S slope_size(const S& z, const S& z_size, const S& b) {
    return abs(slope(z, b)) * (1 + z_size);
  }
};

/// The sum or the mean of loss(a_i . x, b_i).
template <class S, class Loss>
class LinearModel final : public Problem<S> {
 public:
  LinearModel(const Dataset& data, const std::vector<Number>& labels, const ProblemSpec& spec)
      : random_(spec.seed), batch_(spec.batch), last_non_zero_(Vector<S>::Zero(data.columns)) {
    rows_.reserve(data.rows.size());
    for (std::size_t i = 0; i < data.rows.size(); ++i) {
      Row& row = rows_.emplace_back(Row{.label = to_scalar<S>(labels[i])});
      row.entries.reserve(data.rows[i].features.size());
      for (const Feature& feature : data.rows[i].features) {
        row.entries.emplace_back(feature.column, to_scalar<S>(feature.value));
      }
    }
    if constexpr (!std::is_floating_point_v<S>) {
      noise_ = pow(S(10), kNoisyDigits - static_cast<int>(S::thread_default_precision()));
    }
  }

  [[nodiscard]] S value(const Vector<S>& x) const override {
    S sum(0);
    for (const Row& row : rows_) sum += Loss::value(row.dot(x), row.label);
    return weight(rows_.size()) * sum;
  }

  Vector<S> gradient(const Vector<S>& x) override {
    std::vector<const Row*> drawn(batch_ == 0 ? rows_.size() : batch_);
    Vector<S> sum = Vector<S>::Zero(x.size());
    for (std::size_t k = 0; k < drawn.size(); ++k) {
      const Row& row = rows_[batch_ == 0 ? k : random_() % rows_.size()];
      drawn[k] = &row;
      const S slope = Loss::slope(row.dot(x), row.label);
      for (const auto& [j, a] : row.entries) sum[j] += slope * a;
    }
    clear_cancelled(sum, drawn, x);
    return weight(drawn.size()) * sum;
  }

 private:
  static constexpr int kNoisyDigits = 10;

  struct Row {
    S label;
    std::vector<std::pair<Index, S>> entries;

    [[nodiscard]] S dot(const Vector<S>& x) const {
      S sum(0);
      for (const auto& [j, a] : entries) sum += a * x[j];
      return sum;
    }
  };

  /// Turns a sum over `count` rows into an unbiased estimate.
  [[nodiscard]] S weight(std::size_t count) const {
    return static_cast<S>(Loss::kAveraged ? 1 : rows_.size()) / static_cast<S>(count);
  }

  /// Decimals that cancel exactly, like 0.1 + 0.2 - 0.3, leave rounding error, which a sign or a
  /// division by sqrt(g^2) would turn into a whole step. So an entry is 0 if it has lost nearly all
  /// digits of its terms, unless it came there gradually, as it does near a minimum.
  void clear_cancelled(Vector<S>& sum, const std::vector<const Row*>& drawn, const Vector<S>& x) {
    const S plunge = sqrt(noise_);
    std::vector<S> sizes;
    for (Index j = 0; j < sum.size(); ++j) {
      if (sum[j] == 0) continue;
      const S size = abs(sum[j]);
      if (last_non_zero_[j] == 0 || size <= plunge * last_non_zero_[j]) {
        if (sizes.empty()) sizes = term_sizes(drawn, x);
        if (size <= noise_ * sizes[j]) sum[j] = 0;
      }
      if (sum[j] != 0) last_non_zero_[j] = size;
    }
  }

  static std::vector<S> term_sizes(const std::vector<const Row*>& drawn, const Vector<S>& x) {
    std::vector<S> sizes(x.size(), S(0));
    for (const Row* row : drawn) {
      S z_size(0);
      for (const auto& [j, a] : row->entries) z_size += abs(a * x[j]);
      const S slope_size = Loss::slope_size(row->dot(x), z_size, row->label);
      for (const auto& [j, a] : row->entries) sizes[j] += slope_size * abs(a);
    }
    return sizes;
  }

  std::vector<Row> rows_;
  std::mt19937_64 random_;
  std::size_t batch_;
  Vector<S> last_non_zero_;
  S noise_{0};  ///< relative; doubles have no digits to spare, so nothing is cleared for them
};

}  // namespace truestep::reference
