#include "truestep/cli/descent_figure.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace truestep::cli {

io::Figure descent_figure(const std::vector<reference::CurvePoint>& curve, const std::string& name,
                          std::string title, std::string subtitle) {
  io::Series series{.name = name};
  long double least = std::numeric_limits<long double>::infinity();
  long double most = 0;
  std::size_t zeros = 0;
  std::size_t unknown = 0;
  for (const auto& [t, value] : curve) {
    series.points.push_back({static_cast<double>(t), value});
    if (std::isnan(value)) {
      ++unknown;
    } else if (value == 0) {
      ++zeros;
    } else {
      least = std::min(least, value);
      most = std::max(most, value);
    }
  }
  const bool log = most / 10 > least;
  const auto left_out = [&](std::size_t count, const std::string& reason) {
    if (count == 0) return;
    subtitle += " Not drawn: " + std::to_string(count) + (count == 1 ? " point" : " points") +
                " where f is " + reason + ".";
  };
  left_out(log ? zeros : 0, "0");
  left_out(unknown, "unconfirmed or out of range");
  return {std::move(title),
          std::move(subtitle),
          {{.x = {"t"}, .y = {"f(x_t)", log}, .series = {std::move(series)}}}};
}

}  // namespace truestep::cli
