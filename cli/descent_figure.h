#pragma once

#include <string>
#include <vector>

#include "truestep/io/figure.h"
#include "truestep/reference/solve.h"

namespace truestep::cli {

/// f(x_t) against t, on a log scale if it spans more than a decade. The subtitle gains a note of
/// any points that cannot be drawn.
io::Figure descent_figure(const std::vector<reference::CurvePoint>& curve, const std::string& name,
                          std::string title, std::string subtitle);

}  // namespace truestep::cli
