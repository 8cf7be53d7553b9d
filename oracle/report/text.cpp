// A report for a terminal, and the same text as Markdown.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "truestep/io/text/escape.h"
#include "truestep/oracle/report/page.h"
#include "truestep/oracle/report/rows.h"

namespace truestep::oracle {
namespace {

std::string folded(const Rows& rows) {
  Page page;
  for (const auto& [label, text] : rows) page.add(label, text);
  return page.text();
}

// Every line begins with a label or its margin, so no text in it can close the fence.
std::string fenced(const Rows& rows) {
  return "```text\n" + io::well_formed(folded(rows)) + "```\n";
}

Rows below_the_summary(const Presentation& shown, bool with_details) {
  Rows rows = shown.source == nullptr ? Rows() : faulty_lines(*shown.source);
  rows.insert(rows.end(), shown.rest.begin(), shown.rest.end());
  if (with_details) {
    rows.insert(rows.end(), shown.details.begin(), shown.details.end());
  } else if (!shown.details.empty()) {
    rows.emplace_back("more", "--details on the command line, or report.details in Python");
  }
  return rows;
}

}  // namespace

std::string to_text(const Presentation& shown, bool with_details) {
  Page summary;
  for (const auto& [label, text] : shown.summary) summary.add_unfolded(label, text);
  const Rows rest = below_the_summary(shown, with_details);
  return summary.text() + (rest.empty() ? "" : "\n" + folded(rest));
}

std::string to_markdown(std::span<const Presentation> parts) {
  std::vector<std::string> sections;
  for (const Presentation& shown : parts) {
    sections.push_back(
        fmt::format("### truestep{}: {}\n\n{}\n<details><summary>The whole "
                    "report</summary>\n\n{}\n</details>\n",
                    shown.heading.empty() ? "" : ", " + shown.heading, shown.summary.at(0).first,
                    fenced(shown.summary), fenced(below_the_summary(shown, true))));
  }
  return join(sections, "\n");
}

std::string to_text(const Report& report) { return to_text(presentation_of(report), false); }

std::string to_detailed_text(const Report& report) {
  return to_text(presentation_of(report), true);
}

std::string to_markdown(const Report& report) {
  return to_markdown(std::array{presentation_of(report)});
}

}  // namespace truestep::oracle
