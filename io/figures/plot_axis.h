#pragma once

// The range and the ticks of one axis.

#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace truestep::io {

struct Tick {
  double at = 0;  ///< from 0 to 1 along the axis
  std::string text;
  std::string exponent;  ///< raised after the text, unless empty
};

struct PlotAxis {
  bool log = false;
  long double unit = 1;  ///< of a linear axis, so that its span cannot overflow
  long double low = 0;   ///< the ends, in units or as logarithms
  long double high = 1;
  std::vector<Tick> ticks;
  std::vector<double> minor_ticks;

  /// From 0 to 1 along the axis.
  [[nodiscard]] double at(long double value) const {
    return static_cast<double>(((log ? std::log10(value) : value / unit) - low) / (high - low));
  }
  /// Lengthens both ends, so that a line along an outer tick is not hidden by the frame.
  void pad();
  /// Makes a linear axis end at these values, and drops the ticks beyond them.
  void crop(long double first, long double last);
};

/// The share of the axis that a tick's label needs to itself.
using TickRoom = std::function<double(const Tick&)>;

/// Covers `values`, with the densest round ticks that have room. The values must be finite, and
/// positive if `log`.
PlotAxis make_axis(std::span<const long double> values, bool log, const TickRoom& room);

}  // namespace truestep::io
