#pragma once

// What part of a panel is shown, so that a run that diverges does not flatten the others.

#include <limits>
#include <vector>

#include "truestep/io/figures/figure.h"

namespace truestep::solving {

struct Span {
  long double low = std::numeric_limits<long double>::infinity();
  long double high = -std::numeric_limits<long double>::infinity();

  [[nodiscard]] bool is_empty() const { return low > high; }
  [[nodiscard]] long double width() const { return high - low; }
  [[nodiscard]] long double middle() const { return low / 2 + high / 2; }
  /// Takes the value in, if it is finite.
  void cover(long double value);
};

/// Ends the series where it first leaves the frame. `y` is on a log scale if `log`.
void cut_at_the_frame(io::Series& series, const Span& x, const Span& y, bool log);

}  // namespace truestep::solving
