#pragma once

// A grid of positive numbers, each written in a cell whose shade follows its logarithm.

#include <string>
#include <vector>

namespace truestep::io {

struct HeatMap {
  std::string title, subtitle;
  std::string column_label, row_label;
  std::vector<std::string> columns, rows;  ///< from the left, and from the bottom
  std::vector<double> values;              ///< row by row; NaN leaves a cell grey
};

std::string to_svg(const HeatMap& map);

}  // namespace truestep::io
