// SVG, CSV and JUnit XML, on awkward text and numbers.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "truestep/io/figures/figure.h"
#include "truestep/io/figures/plot_axis.h"
#include "truestep/io/figures/svg_page.h"
#include "truestep/io/text/escape.h"
#include "truestep/io/text/junit.h"
#include "truestep/rules/text.h"

namespace truestep::testing {
namespace {

using Limits = std::numeric_limits<long double>;

int count(std::string_view text, std::string_view part) {
  int found = 0;
  for (auto at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++found;
  return found;
}

io::Figure figure_of(std::vector<io::Point> points, bool log = false) {
  return {"title", "", {{{"t"}, {"f", log}, {{"run", std::move(points)}}}}};
}

io::PlotAxis axis_of(std::vector<long double> values, bool log, double room = 0.1) {
  return io::make_axis(values, log, [&](const io::Tick&) { return room; });
}

std::string labels(const io::PlotAxis& axis) {
  std::vector<std::string> texts;
  texts.reserve(axis.ticks.size());
  for (const io::Tick& tick : axis.ticks) {
    texts.push_back(tick.text + (tick.exponent.empty() ? "" : "^" + tick.exponent));
  }
  return join(texts, " ");
}

TEST(Escape, OnlyWellFormedTextIsKept) {
  EXPECT_EQ(io::well_formed("β₁ 𝛾\t\n"), "β₁ 𝛾\t\n");
  EXPECT_EQ(io::well_formed({"a\0\x1b", 3}), "a\\x00\\x1b");
  // A stray byte, an overlong form, a surrogate, U+FFFF, beyond U+10FFFF, and a cut character.
  for (const std::string_view bad :
       {"\xff", "\xc0\xaf", "\xed\xa0\x80", "\xef\xbf\xbf", "\xf4\x90\x80\x80", "\xe2\x82"}) {
    EXPECT_EQ(io::well_formed(bad), join(std::vector<std::string>(bad.size(), "\ufffd"), ""));
  }
}

TEST(Escape, NothingThatATerminalObeysIsPrintable) {
  EXPECT_EQ(printable("β₁ 𝛾 שלום\u00a0"), "β₁ 𝛾 שלום\u00a0");
  EXPECT_EQ(printable("\xc2\x80\xc2\x9f \x9b"), "\\x80\\x9f \\x9b");
  // NOLINTNEXTLINE(misc-misleading-bidirectional)
  EXPECT_EQ(printable("\u061c\u200e\u200f\u202a\u202e\u2066\u2069"),
            "\\u061c\\u200e\\u200f\\u202a\\u202e\\u2066\\u2069");
}

TEST(FigureCsv, TextStaysText) {
  EXPECT_EQ(io::csv_cell("a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
  for (const std::string formula : {"=1", "+1", "-1", "@a", " =1"}) {
    EXPECT_EQ(io::csv_cell(formula), "'" + formula);
  }
  const io::Figure figure{
      "", "", {{{}, {"=f"}, {{"a,b", {{1e6, -0.5}, {2, -Limits::quiet_NaN()}}}}}}};
  EXPECT_EQ(io::to_csv(figure),
            "quantity,series,x,y\n'=f,\"a,b\",1000000,-0.5\n'=f,\"a,b\",2,nan\n");
}

TEST(FigureCsv, NumbersRoundTrip) {
  for (const long double y :
       {1 / 3.0L, 0.1L, Limits::min(), Limits::lowest(), Limits::infinity()}) {
    const auto cells = split(split(io::to_csv(figure_of({{0.1 + 0.2, y}})), '\n')[1], ',');
    EXPECT_EQ(std::strtod(cells[2].c_str(), nullptr), 0.1 + 0.2);
    EXPECT_EQ(std::strtold(cells[3].c_str(), nullptr), y);
  }
}

TEST(FigureSvg, TextStaysText) {
  const std::string text = "<b>&\x01\xff";
  const std::string svg = io::to_svg({text, text, {{{text}, {text}, {{text, {{1, 1}}}}}}});
  EXPECT_EQ(count(svg, ">&lt;b&gt;&amp;\\x01\ufffd</text>"), 5);
  EXPECT_EQ(count(svg, "<b>") + count(svg, "\x01") + count(svg, "\xff"), 0);
}

TEST(FigureSvg, PointsThatCannotBeShownLeaveGaps) {
  const std::vector<io::Point> points{{1, 1},
                                      {2, 2},
                                      {3, 0},
                                      {4, 3},
                                      {5, Limits::quiet_NaN()},
                                      {6, 1},
                                      {7, 2},
                                      {8, Limits::infinity()}};
  const std::string log = io::to_svg(figure_of(points, true));
  EXPECT_EQ(count(log, "<polyline"), 2);
  EXPECT_EQ(count(log, "<circle"), 1);
  EXPECT_EQ(count(log, "nan") + count(log, "inf"), 0);
  EXPECT_EQ(count(io::to_svg(figure_of(points)), "<circle"), 0);
  EXPECT_EQ(count(io::to_svg(figure_of({{1, -1}}, true)), "no points to show"), 1);
  EXPECT_EQ(count(io::to_svg(figure_of({})), "no points to show"), 1);
  EXPECT_TRUE(io::to_svg({}).ends_with("</svg>\n"));
}

TEST(FigureSvg, ANameHasOnePenAndBoundsLieOnTop) {
  const std::vector<io::Point> points{{1, 1}, {2, 2}};
  const io::Series a{"a", points}, b{"b", points};
  const io::Series c{"c", points, io::Stroke::bound}, d{"d", points, io::Stroke::bound};
  std::vector<std::string> pens;
  for (const std::string& line :
       split(io::to_svg({"", "", {{{}, {}, {c, a, b}}, {{}, {}, {b, d}}}}), '\n')) {
    if (line.starts_with("<polyline")) pens.push_back(line.substr(0, line.find(" points")));
  }
  ASSERT_EQ(pens.size(), 5U);  // a b c, then b d
  EXPECT_NE(pens[0], pens[1]);
  EXPECT_EQ(pens[1], pens[3]);
  EXPECT_NE(pens[2], pens[4]);
  for (int i = 0; i < 5; ++i) EXPECT_EQ(count(pens[i], "dasharray"), i == 2 || i == 4);
}

TEST(PlotAxis, TicksAreRound) {
  EXPECT_EQ(labels(axis_of({1, 1e6}, false, 0.3)), "0 500,000 1,000,000");
  EXPECT_EQ(labels(axis_of({1, 3}, false)), "1 2 3");
  EXPECT_EQ(labels(axis_of({1, 101}, false, 0.3)), "0 50 100");
  EXPECT_EQ(labels(axis_of({-0.1, 0.3}, false, 0.2)), "−0.1 0 0.1 0.2 0.3");
  EXPECT_EQ(labels(axis_of({0, 2e-300L}, false, 0.4)), "0 10^−300 2×10^−300");
  EXPECT_EQ(labels(axis_of({0.52, 0.69}, true, 0.2)), "0.50 0.55 0.60 0.65 0.70");
  EXPECT_EQ(labels(axis_of({1, 30}, true)), "1 2 5 10 20");
  EXPECT_EQ(labels(axis_of({1e-400L, 1e100L}, true, 0.3)), "10^−400 10^−200 10^0");
}

TEST(PlotAxis, EveryRangeIsCoveredAndLabelled) {
  const std::vector<long double> ends{Limits::lowest(),
                                      -7,
                                      0,
                                      Limits::denorm_min(),
                                      Limits::min(),
                                      1e-500L,
                                      0.011,
                                      0.3,
                                      1,
                                      1 + 1e-15L,
                                      1 + 1e-7L,
                                      1.1,
                                      9.9,
                                      11,
                                      99,
                                      999,
                                      1e6,
                                      1e300,
                                      Limits::max()};
  for (const long double low : ends) {
    for (const long double high : ends) {
      for (const bool log : {false, true}) {
        if (high < low || (log && low <= 0)) continue;
        SCOPED_TRACE(::testing::Message() << low << " to " << high << (log ? ", log" : ""));
        const io::PlotAxis axis = axis_of({low, high}, log, 0.15);
        EXPECT_GE(axis.ticks.size(), 2U);
        // To the nearest thousandth of the axis, about a pixel.
        EXPECT_GE(std::round(1000 * axis.at(low)), 0);
        EXPECT_LE(std::round(1000 * axis.at(high)), 1000);
      }
    }
  }
}

TEST(FigureSvg, LongTextShrinksWrapsAndIsCut) {
  for (const std::string word : {"word ", "W", "語"}) {
    for (const int repeats : {1, 12, 25, 1000}) {
      const std::string text = join(std::vector<std::string>(repeats, word), "");
      const io::svg::TextBlock block = io::svg::text_block(text, 1024, 32, 2);
      ASSERT_TRUE(block.lines.size() == 1 || block.lines.size() == 2);
      EXPECT_EQ(block.lines.back().ends_with("…"), repeats == 1000);
      for (const std::string& line : block.lines) {
        // In a typewriter's font a letter is 0.6 of the size wide, and an ideograph 1.2.
        const int cells =
            count(line, "語") * 2 + count(line, "…") +
            static_cast<int>(std::ranges::count_if(line, [](char c) { return (c & 0x80) == 0; }));
        EXPECT_LE(0.6 * cells * block.size, 1024);
        EXPECT_EQ(io::well_formed(line), line);
      }
    }
  }
}

TEST(Junit, CountsAndEscapes) {
  const io::TestSuite suite{"a&b",
                            {{"ok", io::TestResult::passed, "", "", 1.5},
                             {"<x>", io::TestResult::failed, "\"no\"\n", "]]>\x1b", 0.25},
                             {"later", io::TestResult::skipped, "why", "", std::nan("")}}};
  EXPECT_EQ(io::to_junit(suite), R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="a&amp;b" tests="3" failures="1" errors="0" time="1.750">
  <testsuite name="a&amp;b" tests="3" failures="1" errors="0" skipped="1" time="1.750">
    <testcase classname="a&amp;b" name="ok" time="1.500"/>
    <testcase classname="a&amp;b" name="&lt;x&gt;" time="0.250">
      <failure message="&quot;no&quot;&#10;">]]&gt;\x1b</failure>
    </testcase>
    <testcase classname="a&amp;b" name="later" time="0.000">
      <skipped message="why"></skipped>
    </testcase>
  </testsuite>
</testsuites>
)");
}

}  // namespace
}  // namespace truestep::testing
