#pragma once

// Users' text, made safe to stand in a file that other programs interpret.

#include <string>
#include <string_view>

namespace truestep::io {

/// Valid UTF-8 that XML allows. Other bytes become U+FFFD, and control characters other than tabs
/// and line ends are written as printable() writes them.
std::string well_formed(std::string_view text);

/// Well-formed text for an XML element or a quoted attribute.
std::string xml_escaped(std::string_view text);

/// Well-formed text as a CSV cell. What a spreadsheet would run as a formula gets a leading '.
std::string csv_cell(std::string_view text);

/// Plain ASCII that neither ends a Coq comment, nor opens a string or another comment in it.
std::string for_a_coq_comment(std::string_view text);

}  // namespace truestep::io
