#pragma once

#include <string>
#include <string_view>

#include "truestep/io/figure.h"

namespace truestep::io {

/// One page that loads nothing else: a heading, a report as plain text, and the figure if it has
/// any panels.
std::string to_html(std::string_view heading, std::string_view text, const Figure& figure);

}  // namespace truestep::io
