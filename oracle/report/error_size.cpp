#include "truestep/oracle/report/error_size.h"

#include <cmath>
#include <map>

namespace truestep::oracle {
namespace {

/// The median of any number of shares, in constant memory and to three digits.
class MedianShare {
 public:
  void add(double share) {
    ++bins_[std::round(kBinsPerOctave * std::log2(share))];  // infinite for 0 and for infinity
    ++count_;
  }
  [[nodiscard]] double value() const {
    std::uint64_t below = 0;
    for (const auto& [bin, count] : bins_) {
      if (2 * (below += count) >= count_) return std::exp2(bin / kBinsPerOctave);
    }
    return 0;
  }
  [[nodiscard]] bool is_empty() const { return count_ == 0; }

 private:
  static constexpr double kBinsPerOctave = 512;
  std::map<double, std::uint64_t> bins_;
  std::uint64_t count_ = 0;
};

/// The wrong values of one array. The middle of a value's range stands for the right value.
struct WrongValues {
  MedianShare error, rounding;
  bool has_non_finite = false;
  std::uint64_t count = 0, stride = 1;  ///< the medians take every stride-th value

  /// Shares are of the distance from `origin`. Returns the error, or 0 for a right value.
  double add(double lo, double hi, double seen, double origin) {
    if (lo <= seen && seen <= hi) return 0;
    has_non_finite |= !std::isfinite(seen);
    if (!std::isfinite(seen)) return 0;
    const double right = lo / 2 + hi / 2;
    if (count++ % stride != 0) return seen - right;
    error.add(std::abs(seen - right) / std::abs(right - origin));
    if (right != origin) rounding.add((hi - lo) / 2 / std::abs(right - origin));
    return seen - right;
  }
  [[nodiscard]] bool is_empty() const { return error.is_empty() && !has_non_finite; }
  [[nodiscard]] ErrorSize size(const std::string& array) const {
    return {array, error.value(), rounding.value(), std::nullopt, has_non_finite};
  }
};

struct SquaredNorms {
  long double error = 0, step = 0;
};

}  // namespace

std::optional<ErrorSize> size_of_errors(const JudgedTrace& judged) {
  WrongValues param;
  PerSlot<WrongValues> state;
  // A median needs no more than about 2^16 values. An odd stride does not keep to the same lanes.
  const std::uint64_t stride =
      1 | (judged.tally().all.outside * count_elements(judged.data.sample) /
               count_elements(judged.data.all) >>
           16);
  param.stride = stride;
  for (WrongValues& values : state.values) values.stride = stride;
  std::map<std::pair<std::size_t, std::size_t>, SquaredNorms> by_tensor_and_row;
  const auto is_bounded = [](const Range& range, std::size_t i) {
    return std::isfinite(range.lo[i]) && std::isfinite(range.hi[i]);
  };
  const auto observer = [&](const Chunk& chunk, std::size_t row, const Block& block) {
    SquaredNorms& norms = by_tensor_and_row[{chunk.tensor, row}];
    for (std::size_t i = 0; i < block.size; ++i) {
      if (const Range& range = block.allowed_x; is_bounded(range, i)) {
        const long double error = param.add(range.lo[i], range.hi[i], block.new_x[i], block.x[i]);
        const long double step = range.lo[i] / 2 + range.hi[i] / 2 - block.x[i];
        norms.error += error * error;
        norms.step += step * step;
      }
      for (const Slot slot : kSlots) {
        if (const Range& range = block.state[slot];
            block.after[slot] != nullptr && is_bounded(range, i))
          state[slot].add(range.lo[i], range.hi[i], block.after[slot][i], 0);
      }
    }
  };
  judged.judge().observe(judged.data.sample, observer);

  if (param.is_empty()) {
    if (judged.tally().all.param_outside > 0) return std::nullopt;
    for (const Slot slot : kSlots) {
      if (!state[slot].is_empty()) return state[slot].size(judged.rule.name_of(slot));
    }
    return std::nullopt;
  }
  ErrorSize size = param.size("param");
  if (size.has_non_finite || judged.tally().all.judged < judged.tally().all.total ||
      count_elements(judged.data.sample) < count_elements(judged.data.all))
    return size;
  for (const auto& [place, norms] : by_tensor_and_row) {
    if (norms.error == 0) continue;
    size.of_a_whole_step = std::max(size.of_a_whole_step.value_or(0),
                                    static_cast<double>(std::sqrt(norms.error / norms.step)));
  }
  return size;
}

}  // namespace truestep::oracle
