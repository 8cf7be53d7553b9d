#include <array>
#include <charconv>
#include <cmath>

#include "truestep/io/figures/figure.h"
#include "truestep/io/text/escape.h"

namespace truestep::io {
namespace {

/// The shortest decimal that reads back as `value`; counts are written out in full.
template <class Float>
std::string number_cell(Float value) {
  if (std::isnan(value)) return "nan";
  std::array<char, 64> text{};
  char* const first = text.data();
  char* const last = first + text.size();
  const bool count = std::abs(value) <= 0x1p53 && value == std::floor(value);
  return {first, count ? std::to_chars(first, last, value, std::chars_format::fixed).ptr
                       : std::to_chars(first, last, value).ptr};
}

}  // namespace

std::string to_csv(const Figure& figure) {
  std::string csv = "quantity,series,x,y\n";
  for (const Panel& panel : figure.panels) {
    for (const Series& series : panel.series) {
      const std::string names = csv_cell(panel.y.label) + ',' + csv_cell(series.name) + ',';
      for (const Point& point : series.points) {
        csv += names + number_cell(point.x) + ',' + number_cell(point.y) + '\n';
      }
    }
  }
  return csv;
}

}  // namespace truestep::io
