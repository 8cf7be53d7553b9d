#pragma once

#include <string>

#include "truestep/io/figures/figure.h"
#include "truestep/properties/solving/task.h"

namespace truestep::solving {

std::string to_text(const Runs& runs);
/// On one line, without its end.
std::string to_json(const Runs& runs);

// These two need runs with curves.

/// f, the first coordinates and the step size against t, each in a panel of its own: for to_csv.
io::Figure table_of(const Runs& runs);
/// The same to look at, with the path over the contours of f in two dimensions.
io::Figure picture_of(const Runs& runs, const Progress& progress);

}  // namespace truestep::solving
