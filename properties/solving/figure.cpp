#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/io/figures/contours.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/properties/solving/frame.h"
#include "truestep/properties/solving/report.h"
#include "truestep/rules/text.h"

namespace truestep::solving {
namespace {

using reference::CurvePoint;

template <class Read>
io::Panel against_t(const Runs& runs, std::string label, const Read& read) {
  io::Panel panel{.x = {"t"}, .y = {std::move(label)}};
  for (const RuleRun& run : runs.each) {
    io::Series& series = panel.series.emplace_back(io::Series{.name = run.label});
    for (const CurvePoint& point : run.solution.curve)
      series.points.push_back({static_cast<double>(point.t), read(point)});
  }
  return panel;
}

/// The first rule with a result. There always is one.
const RuleRun& first_finished(const Runs& runs) {
  return *std::ranges::find_if(runs.each,
                               [](const RuleRun& run) { return run.solution.failure.empty(); });
}

/// Whether each run sets the panels' ranges. One does not if it has no result, or ends with an f
/// that is a thousand times as far from the start's as the start's is from 0 or from any better
/// end.
std::vector<bool> framing_runs(const Runs& runs) {
  constexpr long double runaway = 1000;
  const auto end_of = [](const RuleRun& run) {
    if (!run.solution.failure.empty()) return HUGE_VALL;
    return std::strtold(run.solution.value.c_str(), nullptr);
  };
  const long double start = first_finished(runs).solution.curve.front().value;
  long double best = HUGE_VALL;
  for (const RuleRun& run : runs.each) best = std::min(best, end_of(run));
  const long double ceiling = start + runaway * std::max(std::abs(start), std::abs(start - best));
  std::vector<bool> frames;
  for (const RuleRun& run : runs.each)
    frames.push_back(run.solution.failure.empty() && !(end_of(run) > ceiling));
  return frames;
}

/// Chooses the scale, and cuts the series that do not frame the panel. Series k is of run k,
/// counted round.
void fit(io::Panel& panel, const std::vector<bool>& frames, bool may_be_log) {
  Span all, positive, times;
  for (std::size_t k = 0; k < panel.series.size(); ++k) {
    for (const io::Point& point : panel.series[k].points) {
      times.cover(point.x);
      if (!frames[k % frames.size()]) continue;
      all.cover(point.y);
      if (point.y > 0) positive.cover(point.y);
    }
  }
  panel.y.log = may_be_log && all.low >= 0 && positive.high / 10 > positive.low;
  if (all.is_empty()) return;
  // A margin, in which the others are seen to leave.
  const long double margin = panel.y.log ? std::pow(positive.high / positive.low, 0.25L)
                                         : std::max(all.width(), std::abs(all.middle()) / 10) / 4;
  const Span frame = panel.y.log ? Span{positive.low / margin, positive.high * margin}
                                 : Span{all.low - margin, all.high + margin};
  for (io::Series& series : panel.series) cut_at_the_frame(series, times, frame, panel.y.log);
}

std::string gaps_in(const io::Panel& panel, std::string_view quantity, std::string_view unknown) {
  std::size_t zeros = 0, unknowns = 0;
  for (const io::Series& series : panel.series) {
    for (const io::Point& point : series.points) {
      zeros += panel.y.log && point.y == 0 ? 1 : 0;
      unknowns += std::isnan(point.y) ? 1 : 0;
    }
  }
  const auto note = [&](std::size_t count, std::string_view reason) {
    return count == 0 ? ""
                      : fmt::format(" Not drawn: {} where {} is {}.",
                                    oracle::counted(count, "point"), quantity, reason);
  };
  return note(zeros, "0") + note(unknowns, unknown);
}

/// Fewer lines where each value of f is a pass over many rows.
std::size_t grid_lines(const reference::ProblemSpec& problem) {
  const double rows = problem.data ? problem.data->rows.size() : problem.rows;
  return static_cast<std::size_t>(std::clamp(std::sqrt(1e6 / (rows + 1)), 12.0, 120.0));
}

/// Returns what the subtitle says of it.
std::string add_path(io::Figure& figure, const Runs& runs, const std::vector<bool>& frames,
                     const Progress& progress) {
  constexpr long double most_lopsided = 10;  // for equal scales
  constexpr long double farthest = 1e300L;   // a point's x is a double
  constexpr int level_count = 16;
  io::Panel panel{.x = {"x1"}, .y = {"x2"}};
  Span first, second;
  for (std::size_t k = 0; k < runs.each.size(); ++k) {
    io::Series& path = panel.series.emplace_back(io::Series{.name = runs.each[k].label});
    for (const CurvePoint& point : runs.each[k].solution.curve) {
      path.points.push_back({static_cast<double>(point.x[0]), point.x[1]});
      if (!frames[k] || !(std::hypot(point.x[0], point.x[1]) < farthest)) continue;
      first.cover(point.x[0]);
      second.cover(point.x[1]);
    }
  }
  if (first.is_empty()) return "";
  const io::Point start =
      panel.series[0].points.empty() ? io::Point{NAN, NAN} : panel.series[0].points[0];
  const long double size = std::max(std::abs(first.middle()), std::abs(second.middle()));
  const long double resolution = size * 1e-6L;  // finer ticks would have too many digits
  const long double longer = std::max(first.width(), second.width());
  const long double shorter = std::min(first.width(), second.width());
  const bool is_equal = shorter <= resolution || longer <= most_lopsided * shorter;
  const long double side = longer > 0 ? std::max(longer, resolution) : std::max(size, 1.0L);
  io::GridValues grid;
  const std::size_t lines = grid_lines(runs.shared().problem);
  const auto lay_out = [&](Span& span, io::Scale& scale, std::vector<long double>& places) {
    const long double half_width = 0.625L * (is_equal ? side : span.width());
    span = {span.middle() - half_width, span.middle() + half_width};
    scale.ends = {span.low, span.high};
    for (std::size_t j = 0; j < lines; ++j)
      places.push_back(span.low + span.width() * j / (lines - 1));
  };
  lay_out(first, panel.x, grid.x);
  lay_out(second, panel.y, grid.y);
  for (io::Series& path : panel.series) cut_at_the_frame(path, first, second, false);
  reference::SolveRequest request = runs.shared();
  request.progress = progress;
  grid.values = reference::values_on_a_grid(request, grid.x, grid.y);
  const std::vector<long double> levels = io::contour_levels(grid, level_count);
  panel.series.push_back(io::contours(grid, levels));
  panel.series.push_back({.points = {start}, .stroke = io::Stroke::bound});
  figure.panels.push_back(std::move(panel));
  figure.layout = io::Layout::column_and_square;
  std::string note =
      fmt::format(" The path starts at the dot, on {} scales", is_equal ? "equal" : "unequal");
  if (levels.empty()) return note + ".";
  return note +
         fmt::format(", over contours of f from {:.3g} to {:.3g}.", levels.front(), levels.back());
}

std::string setting_of(const Runs& runs, const std::vector<bool>& frames) {
  const reference::SolveRequest& request = runs.shared();
  const reference::ProblemSpec& problem = request.problem;
  std::vector<std::string> parts{runs.each.size() == 1 ? runs.each[0].rule
                                                       : oracle::counted(request.steps, "step")};
  if (!request.step_sizes.empty()) parts.emplace_back("with step sizes from a list");
  if (problem.batch != 0) parts.push_back(fmt::format("in batches of {}", problem.batch));
  if (problem.noise.value() != 0) parts.push_back("under noise " + problem.noise.text());
  if (problem.batch != 0 || problem.noise.value() != 0)
    parts.back() += fmt::format(" with seed {}", problem.seed);
  const reference::Solution& solution = first_finished(runs).solution;
  if (const auto& curve = solution.curve; curve.size() > 1 && curve[1].t > 2)
    parts.push_back(fmt::format("drawn every {} steps", oracle::grouped(curve[1].t - 1)));
  std::string text = join(parts, ", ") + ".";
  if (runs.each.size() == 1)
    text += fmt::format(" Computed at {} digits.", solution.confirming_digits);
  for (std::size_t k = 0; k < frames.size(); ++k) {
    if (frames[k]) continue;
    text +=
        fmt::format(" {} {}, and is cut off.", runs.each[k].label,
                    runs.each[k].solution.failure.empty() ? "ends far uphill" : "has no result");
  }
  return text;
}

}  // namespace

io::Figure table_of(const Runs& runs) {
  io::Figure figure;
  figure.panels.push_back(against_t(runs, "f(x_t)", [](const CurvePoint& at) { return at.value; }));
  for (std::size_t i = 0; i < first_finished(runs).solution.curve.at(0).x.size(); ++i) {
    figure.panels.push_back(
        against_t(runs, fmt::format("x{}", i + 1), [&](const CurvePoint& at) { return at.x[i]; }));
  }
  figure.panels.push_back(
      against_t(runs, "step size", [](const CurvePoint& at) { return at.step_size; }));
  for (io::Series& series : figure.panels.back().series) {  // the last iterate takes no step
    if (!series.points.empty() && series.points.back().x > runs.shared().steps)
      series.points.pop_back();
  }
  return figure;
}

io::Figure picture_of(const Runs& runs, const Progress& progress) {
  io::Figure figure = table_of(runs);
  std::vector<io::Panel>& panels = figure.panels;
  const std::size_t dimension = first_finished(runs).solution.x.size();
  if (dimension != 2) {
    const std::size_t shown = panels.size() - 2;
    for (; panels.size() > 3; panels.erase(panels.begin() + 2))
      std::ranges::move(panels[2].series, std::back_inserter(panels[1].series));
    panels[1].y.label = dimension == 1       ? "x_t"
                        : dimension == shown ? "x_t, a line for each coordinate"
                                             : fmt::format("x_t, coordinates 1 to {}", shown);
  }
  const std::vector<bool> frames = framing_runs(runs);
  for (io::Panel& panel : panels)
    fit(panel, frames, &panel == &panels.front() || &panel == &panels.back());
  figure.title = fmt::format(
      "{} on {}",
      runs.each.size() == 1 ? runs.each[0].label : oracle::counted(runs.each.size(), "rule"),
      runs.subject);
  figure.subtitle = setting_of(runs, frames) + " The step size is |x_{t+1} - x_t| / |g_t|." +
                    gaps_in(panels.front(), "f", "undefined, unconfirmed or out of range") +
                    gaps_in(panels.back(), "the step size", "undefined or unconfirmed");
  if (dimension == 2) figure.subtitle += add_path(figure, runs, frames, progress);
  return figure;
}

}  // namespace truestep::solving
