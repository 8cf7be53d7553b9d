// A report as a page that loads nothing else and runs no script. It is well-formed XML too.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "truestep/io/text/escape.h"
#include "truestep/oracle/report/equations.h"
#include "truestep/oracle/report/glossary.h"
#include "truestep/oracle/report/rows.h"
#include "truestep/oracle/report/style.h"
#include "truestep/oracle/trace/wording.h"

namespace truestep::oracle {
namespace {

std::string as_text(std::string_view text) { return io::xml_escaped(printable(text)); }

std::string remark_on(const ProbeCase& one) {
  if (!one.not_run.empty()) return one.not_run;
  if (!one.failure.empty() && one.outside == 0) return one.failure;
  if (one.runs == 1 || one.condition.empty()) return one.condition;
  return fmt::format("{} runs; {} where {}", one.runs,
                     one.failure.empty() ? "the first is" : "it first fails", one.condition);
}

class Section {
 public:
  explicit Section(const Presentation& shown) : shown_(shown) {}

  std::string write() && {
    const auto& [verdict, reason] = shown_.summary.at(0);
    const bool is_allowed = shown_.is_ok && shown_.verdict == Verdict::fail;
    add(R"(<section class="truestep {}"><header><h1>{}</h1><p>{}</p></header>)",
        is_allowed ? "allowed" : to_string(shown_.verdict),
        as_text(verdict + (shown_.heading.empty() ? "" : " in " + shown_.heading)),
        glossary_.explained(reason));
    add_rows(std::span(shown_.summary).subspan(1));
    if (shown_.source != nullptr) {
      add_equations(*shown_.source);
      add_plot(*shown_.source);
      if (shown_.source->probe) add_cases(*shown_.source->probe);
      add_tensors(shown_.source->by_tensor);
    }
    add("<h2>The rest of the report</h2>");
    add_rows(shown_.rest);
    if (!shown_.details.empty()) {
      add("<details><summary>Every detail</summary>");
      add_rows(shown_.details);
      add("</details>");
    }
    add("</section>");
    return std::move(html_);
  }

 private:
  template <class... Values>
  void add(fmt::format_string<Values...> pattern, Values&&... values) {
    html_ += fmt::format(pattern, std::forward<Values>(values)...) + "\n";
  }

  void add_heading(std::string_view title, std::string_view introduction) {
    add(R"(<h2>{}</h2><p class="aside">{}</p>)", title, glossary_.explained(introduction));
  }

  /// A row without a label goes on under the one before.
  void add_rows(std::span<const Rows::value_type> rows) {
    add("<dl>");
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const auto& [label, text] = rows[k];
      if (k == 0 || !label.empty())
        add("<dt>{}<small>{}</small></dt><dd>", as_text(label), as_text(meaning_of_label(label)));
      add("<div>{}</div>", glossary_.explained(text));
      if (k + 1 == rows.size() || !rows[k + 1].first.empty()) add("</dd>");
    }
    add("</dl>");
  }

  void add_equations(const Report& report) {
    struct Look {
      std::string_view style, remark;
    };
    constexpr std::array<Look, 4> looks{{{"plain", ""},
                                         {"differs", "the optimizer differs here"},
                                         {"suspect", "reads what the cause names"},
                                         {"suspect", "gives the first wrong value"}}};
    const MarkedEquations equations = marked_equations(report);
    if (equations.lines.empty()) return;
    add_heading("The equations",
                "One step of the rule, from top to bottom. x is the weight, g its gradient, and t "
                "counts the steps from 1.");
    add(R"(<div class="equations">)");
    for (const Equation& line : equations.lines) {
      const Look& look = looks.at(static_cast<std::size_t>(line.mark));
      add(R"(<div class="{}">{}<code>{}</code><small>{}</small></div>)", look.style,
          line.number == 0 ? "" : fmt::format("<i>{}</i>", line.number), as_text(line.text),
          look.remark);
    }
    add("</div>");
    if (equations.instead.empty()) return;
    add(R"(<p>The data fit this in its place:</p><div class="equations">)");
    for (const std::string& line : equations.instead)
      add(R"(<div class="instead"><code>{}</code></div>)", as_text(line));
    add("</div>");
  }

  void add_plot(const Report& report) {
    if (report.errors.panels.empty()) return;
    add_heading("The errors", "This is " + report.plotted +
                                  ". A dot above the dashed line is off by more than rounding can "
                                  "explain. Where such dots gather hints at the cause.");
    const std::string svg = to_svg(report.errors);
    add(R"(<div class="wide">{}</div>)", svg.substr(svg.find("<svg")));
  }

  void begin_table(std::string_view first, std::string_view last) {
    add(R"(<div class="wide"><table><thead><tr><th>{}</th><th>Result</th><th class="count">Updates)"
        R"(</th><th class="count">Wrong</th><th>{}</th></tr></thead><tbody>)",
        first, last);
  }

  void add_row(std::string_view name, bool has_failed, bool was_judged, std::uint64_t checked,
               std::uint64_t outside, std::string_view remark) {
    const auto count = [&](std::uint64_t number) { return was_judged ? grouped(number) : ""; };
    const auto [style, result] = has_failed   ? std::pair{"failed", "fails"}
                                 : was_judged ? std::pair{"passed", "no error"}
                                              : std::pair{"missed", "not judged"};
    add(R"(<tr class="{}"><td><code>{}</code></td><td class="result">{}</td><td class="count">{})"
        R"(</td><td class="count">{}</td><td>{}</td></tr>)",
        style, as_text(name), result, count(checked), count(outside), as_text(remark));
  }

  void add_cases(const ProbeDetails& probe) {
    if (probe.cases.empty()) return;
    add_heading("The cases",
                "truestep chose the inputs of each case, ran the subject on them, and judged every "
                "update.");
    const auto has_failed = [](const ProbeCase& one) { return !one.failure.empty(); };
    const auto failed = std::ranges::count_if(probe.cases, has_failed);
    const auto run = std::ranges::count(probe.cases, "", &ProbeCase::not_run);
    add(R"(<details open="open"><summary>{} failed, {} had no error, {} not run</summary>)", failed,
        run - failed, std::ssize(probe.cases) - run);
    begin_table("Case", "What it tries, or why it was not run");
    std::string_view family;
    for (const ProbeCase& one : probe.cases) {
      if (std::exchange(family, one.family) != one.family) {
        add(R"(<tr class="family"><th colspan="5">{} <small>{}</small></th></tr>)", as_text(family),
            as_text(meaning_of_family(family)));
      }
      add_row(one.id(), has_failed(one), one.not_run.empty(), one.checked, one.outside,
              remark_on(one));
    }
    add("</tbody></table></div></details>");
  }

  void add_tensors(std::vector<TensorCounts> tensors) {
    constexpr std::size_t most = 200;
    if (tensors.size() < 2) return;
    std::stable_partition(tensors.begin(), tensors.end(),
                          [](const TensorCounts& one) { return one.outside > 0; });
    add_heading("The tensors", tensors.size() <= most
                                   ? "Those with errors come first."
                                   : fmt::format("The first {} of {}, those with errors first.",
                                                 most, tensors.size()));
    tensors.resize(std::min(most, tensors.size()));
    begin_table("Tensor", "");
    for (const TensorCounts& one : tensors) {
      add_row(one.name, one.outside > 0, one.checked > 0, one.checked, one.outside,
              one.unjudged == 0 ? "" : grouped(one.unjudged) + " more have no one right answer");
    }
    add("</tbody></table></div>");
  }

  const Presentation& shown_;
  Glossary glossary_;
  std::string html_;
};

std::string sections_of(std::span<const Presentation> parts) {
  std::string html;
  for (const Presentation& shown : parts) html += Section(shown).write();
  return html;
}

}  // namespace

std::string to_html_element(std::span<const Presentation> parts) {
  return fmt::format("<div><style>{}</style>\n{}</div>\n", kStyleSheet, sections_of(parts));
}

std::string to_html_page(std::span<const Presentation> parts) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<title>truestep: {}</title>
<style>body {{ margin: 0; background: #fff; }}{}</style>
</head>
<body>
{}</body>
</html>
)",
                     as_text(parts.front().summary.at(0).first), kStyleSheet, sections_of(parts));
}

std::string to_html(const Report& report) {
  return to_html_page(std::array{presentation_of(report)});
}

}  // namespace truestep::oracle
