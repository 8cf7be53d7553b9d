#pragma once

// A report as labelled rows, from which the text, the Markdown and the HTML page are made.

#include <span>
#include <utility>

#include "truestep/oracle/report.h"

namespace truestep::oracle {

using Rows = std::vector<std::pair<std::string, std::string>>;

/// Five rows for someone who has read nothing else. The first is the verdict, with its reason.
Rows summary_of(const Report& report);

/// "a typical wrong update is off by 2% of its size, where rounding explains 0.03%"
std::string in_words(const ErrorSize& size);

/// One line on what a probe did not run, and on the mistakes that the data cannot tell.
std::string gaps_of(const Report& report);

/// "at step 1, param[5] is 0.1, and should be in [0.2, 0.3]"
std::string wrong_value(const Witness& witness, bool with_its_index);

/// What follows the label `rests on`, where some step was judged.
std::string basis_in_words(Basis basis, const std::set<std::string>& unproved);

/// A value, or its range as [lo, hi].
std::string range_text(const Quantity& quantity);

/// The equations that a cause replaces, and what it puts in their place.
Rows faulty_lines(const Report& report);

struct Presentation {
  std::string heading;  ///< what sets it apart, where several stand together
  Verdict verdict = Verdict::inconclusive;
  bool is_ok = false;
  Rows summary, rest;
  Rows details;  ///< shown on request
  /// Where the equations, the table and the plot come from, if there are any.
  const Report* source = nullptr;
};

Presentation presentation_of(const Report& report);

std::string to_text(const Presentation& shown, bool with_details);
std::string to_markdown(std::span<const Presentation> parts);
/// An element for a notebook, whose styles reach nothing around it.
std::string to_html_element(std::span<const Presentation> parts);
std::string to_html_page(std::span<const Presentation> parts);

}  // namespace truestep::oracle
