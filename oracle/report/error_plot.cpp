#include "truestep/oracle/report/error_plot.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace truestep::oracle {
namespace {

constexpr double kLeastShown = 1e-3;
constexpr double kMostShown = 1e9;
constexpr double kBins = 250;

/// The distance from the middle of the band, over its half-width; 1 at its edge. A band of one
/// value reaches half way to the next.
double excess(double lo, double hi, double seen, const FormatInfo& format) {
  const double least = format.unit_roundoff / 2 * std::max(std::abs(lo), format.smallest_normal);
  const double ratio = std::abs(seen - (lo + hi) / 2) / std::max((hi - lo) / 2, least);
  if (lo <= seen && seen <= hi) return std::clamp(ratio, kLeastShown, 1.0);
  return std::isnan(ratio) ? kMostShown : std::clamp(ratio, std::nextafter(1.0, 2.0), kMostShown);
}

/// Keeps the worst point of each bin, inside the band and outside it.
class Scatter {
 public:
  void add(double bin, double x, double y) {
    io::Point& worst = (y > 1 ? outside_ : inside_)[std::floor(bin)];
    if (y > worst.y) worst = {x, y};
  }

  [[nodiscard]] io::Panel panel(io::Scale x) const {
    io::Panel drawn{std::move(x),
                    {"error / what rounding explains", true},
                    {{"wrong", {}, io::Stroke::dots},
                     {"right", {}, io::Stroke::dots},
                     {"the most that rounding explains", {}, io::Stroke::bound}}};
    for (const auto& [bin, point] : outside_) drawn.series[0].points.push_back(point);
    for (const auto& [bin, point] : inside_) drawn.series[1].points.push_back(point);
    std::vector<double> xs;
    for (const io::Series& series : drawn.series) {
      for (const io::Point& point : series.points) xs.push_back(point.x);
    }
    if (!xs.empty())
      drawn.series[2].points = {{std::ranges::min(xs), 1}, {std::ranges::max(xs), 1}};
    return drawn;
  }

 private:
  std::map<double, io::Point> inside_, outside_;
};

}  // namespace

io::Figure error_plot(const Case& data, const Rule& rule) {
  const Judge judge(data.trace, rule, data.options);
  double longest = 1, largest = 1;
  for (const TraceTensor& tensor : data.trace.tensors) {
    longest = std::max(longest, static_cast<double>(tensor.rows()));
    largest = std::max(largest, static_cast<double>(tensor.size));
  }
  Scatter by_step, by_index, by_gradient;
  judge.observe(data.sample, [&](const Chunk& chunk, std::size_t row, const Block& block) {
    const TensorModel& model = judge.models()[chunk.tensor];
    for (std::size_t i = 0; i < block.size; ++i) {
      if (std::isnan(block.allowed_x.lo[i])) continue;
      double y = excess(block.allowed_x.lo[i], block.allowed_x.hi[i], block.new_x[i],
                        info(model.arithmetic().param));
      for (const Slot slot : kSlots) {
        const Range& band = block.state[slot];
        if (block.after[slot] == nullptr || std::isnan(band.lo[i])) continue;
        y = std::max(y, excess(band.lo[i], band.hi[i], block.after[slot][i],
                               info(model.arithmetic().state[slot])));
      }
      const auto index = static_cast<double>(chunk.begin + i);
      const double size = std::abs(block.grad[i]);
      by_step.add(static_cast<double>(row) * kBins / longest,
                  static_cast<double>(model.tensor().step(row)), y);
      by_index.add(index * kBins / largest, index, y);
      if (size > 0) by_gradient.add(4 * std::log2(size), size, y);
    }
  });
  return {"How large the errors are",
          "The worst error of the parameter and the shown state in each bin, cut off at 1e-3 and "
          "1e9. NaN is drawn at 1e9.",
          {by_step.panel({"step"}), by_index.panel({"index in its tensor"}),
           by_gradient.panel({"|gradient|", true})}};
}

}  // namespace truestep::oracle
