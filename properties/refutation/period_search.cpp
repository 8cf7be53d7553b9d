#include "truestep/properties/refutation/period_search.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "truestep/oracle/trace/wording.h"
#include "truestep/properties/refutation/steady.h"

namespace truestep::properties {
namespace {

constexpr std::int64_t kLargestSize = 1 << 22, kWideSpike = 8;
constexpr std::array kScales{1.0, 0x1p10, 0x1p-10};
constexpr int kMostInvariantsSought = 16, kMostThatNeverSettle = 100;
constexpr std::int64_t kMostStepsEnclosed = 1 << 19;

/// There are 1,500 up to size 7, and a rule with a long memory takes long over each.
std::int64_t every_period_up_to(const Circuit& circuit) {
  return patience_for(circuit) > 1 << 16 ? 5 : 7;
}

/// Two values, in the ratio k to 1, whose sum is 0 until the first gradient is raised by 1. The
/// larger n is, the less that 1 matters. The larger value is a spike of `width` steps, or for a
/// width of 0 a pit of one.
struct Candidate {
  std::int64_t width = 1, k = 1, n = 1;
  double scale = 1;

  [[nodiscard]] Period period() const {
    using Runs = std::vector<Period::Run>;
    Period period{width == 0 ? Runs{{1, n + 1}, {k - 1, n}, {1, -n * k}}
                             : Runs{{1, n * k + 1}, {width - 1, n * k}, {width * k, -n}},
                  scale};
    std::erase_if(period.runs, [](const Period::Run& run) { return run.count == 0; });
    return period;
  }
  [[nodiscard]] std::int64_t size() const { return period().size(); }
};

std::vector<Candidate> grid_at(double scale) {
  std::vector<Candidate> grid;
  for (const std::int64_t width : {std::int64_t{1}, std::int64_t{0}, kWideSpike}) {
    for (std::int64_t k = 1; k <= kLargestPeriod; k += (k + 1) / 2) {
      for (std::int64_t n = 1; n < kLargestSize; n *= 8) {
        const Candidate one{width, k, n, scale};
        if (one.size() <= kLargestSize && one.period().length() <= kLargestPeriod)
          grid.push_back(one);
      }
    }
  }
  std::ranges::stable_sort(grid, {}, &Candidate::size);
  return grid;
}

/// Every period of this size with a positive sum that starts at its largest gradient.
void add_all_of_size(std::int64_t left, Period& begun, std::vector<Period>& all) {
  if (left == 0 && begun.sum() > 0) all.push_back(begun);
  for (std::int64_t value = left; left > 0 && value >= -left; --value) {
    if (!begun.runs.empty() && value > begun.runs.front().value) continue;
    begun.runs.push_back({1, value});
    add_all_of_size(left - std::max<std::int64_t>(1, std::abs(value)), begun, all);
    begun.runs.pop_back();
  }
}

/// The least of `fails + 1` to `holds` for which it holds, if it holds from there on.
std::int64_t bisected(std::int64_t fails, std::int64_t holds,
                      const std::function<bool(std::int64_t)>& holds_at) {
  while (holds - fails > 1) {
    const std::int64_t middle = (fails + holds) / 2;
    (holds_at(middle) ? holds : fails) = middle;
  }
  return holds;
}

class Searcher {
 public:
  Searcher(const Circuit& circuit, const Progress& progress)
      : circuit_(circuit), progress_(progress) {}

  PeriodSearch run() && {
    std::vector<Period> small;
    Period none;
    for (std::int64_t size = 1; size <= every_period_up_to(circuit_); ++size)
      add_all_of_size(size, none, small);
    for (const Period& period : small) {
      if (is_over()) break;
      try_period(period);
    }
    for (const double scale : kScales) search_grid(scale);
    if (result_.found) result_.lead.reset();
    result_.is_complete = !is_over();
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_over() const {
    return result_.found || sought_ == kMostInvariantsSought || enclosed_ > kMostStepsEnclosed ||
           (result_.never_settles() && result_.tried >= kMostThatNeverSettle);
  }

  void search_grid(double scale) {
    const std::vector<Candidate> grid = grid_at(scale);
    std::int64_t least = 0;
    for (std::size_t i = 0; i < grid.size() && !is_over(); ++i) {
      if (progress_) progress_("searching", static_cast<double>(i) / std::ssize(grid));
      if (grid[i].size() < least) continue;
      const std::optional<SteadyPeriod> steady = drifts_up(grid[i].period());
      if (!steady) continue;
      // At the very edge the drift may be too small to enclose.
      for (Candidate edge = least == 0 ? shrunk(grid[i]) : grid[i];
           !is_over() && edge.size() < grid[i].size();) {
        try_period(edge.period());
        std::int64_t& larger = edge.k >= edge.n ? edge.k : edge.n;
        larger += larger / 8 + 1;
      }
      if (!is_over()) certify(grid[i].period(), *steady);
      least = 2 * grid[i].size();
    }
  }

  /// It goes up from so high that its dip stays above 0.
  std::optional<SteadyPeriod> drifts_up(const Period& period) {
    ++result_.tried;
    std::optional<SteadyPeriod> steady = steady_period(circuit_, period);
    if (!steady) ++result_.unsettled;
    if (steady && steady->goes_up() && 2 * steady->dip > kJustAboveZero)
      steady = steady_period(circuit_, period, 2 * steady->dip);
    return steady && steady->goes_up() ? steady : std::nullopt;
  }

  Candidate shrunk(Candidate best) {
    const auto shrink = [&](Candidate one, std::int64_t Candidate::*part) {
      one.*part = bisected(0, one.*part, [&](std::int64_t value) {
        Candidate smaller = one;
        smaller.*part = value;
        return drifts_up(smaller.period()).has_value();
      });
      return one;
    };
    best = shrink(shrink(best, &Candidate::n), &Candidate::k);
    // Then the largest of each other shape that is smaller still.
    const auto wider = [](std::int64_t count) { return count + count / 4 + 1; };
    for (std::int64_t width = 0; width <= 8 * kWideSpike; width = wider(width)) {
      for (std::int64_t n = 1; n <= 4 * best.n + 4; n = wider(n)) {
        const std::int64_t k = (best.size() - 2) / (2 * n * std::max<std::int64_t>(width, 1));
        const Candidate other{width, k, n, best.scale};
        if (k > 0 && drifts_up(other.period())) best = shrink(other, &Candidate::k);
      }
    }
    return best;
  }

  void try_period(const Period& period) {
    if (const std::optional<SteadyPeriod> steady = drifts_up(period)) certify(period, *steady);
  }

  void certify(const Period& period, const SteadyPeriod& steady) {
    if (!result_.lead) result_.lead = period;
    ++sought_;
    if (progress_) progress_("certifying", static_cast<double>(sought_) / kMostInvariantsSought);
    // The bias corrections may fade more slowly than the state settles.
    const std::int64_t steps = std::max(steady.after, corrections_fade_in(circuit_));
    enclosed_ += steps;
    const std::optional<Invariant> invariant = find_invariant(circuit_, period, steps);
    if (!invariant) return;
    if (const std::optional<double> floor = floor_under(circuit_, period, *invariant))
      result_.found = {period, *invariant, *floor};
  }

  /// Until each beta^t is below 2^-30, and t is past each number that it is compared with.
  static std::int64_t corrections_fade_in(const Circuit& circuit) {
    double steps = 64;
    for (const Line& line : circuit.lines) {
      if (line.depends != Depends::on_the_step || line.in.empty()) continue;
      const double first = circuit.lines[line.in.front()].number;
      if (line.gate == Gate::power && first > 0 && first < 1)
        steps = std::max(steps, 21 / (1 - first));
      for (const std::size_t operand : line.in)
        steps = std::max(steps, 2 * circuit.lines[operand].number);
    }
    if (!circuit.uses_t_plainly()) steps = std::max(steps, 0x1p16);
    return static_cast<std::int64_t>(std::min(steps, 0x1p18));
  }

  const Circuit& circuit_;
  const Progress& progress_;
  PeriodSearch result_;
  int sought_ = 0;
  std::int64_t enclosed_ = 0;
};

}  // namespace

PeriodSearch search_periods(const Circuit& circuit, const Progress& progress) {
  return Searcher(circuit, progress).run();
}

std::string periods_searched(const Circuit& circuit) {
  return fmt::format(
      "every period of whole numbers up to size {}; and a grid of spikes, spikes {} steps wide and "
      "pits, of up to {} steps and size {}, also times 1024 and over 1024",
      every_period_up_to(circuit), kWideSpike, oracle::grouped(kLargestPeriod),
      oracle::grouped(kLargestSize));
}

bool spike_drifts_up(const Circuit& circuit, std::int64_t c) {
  const std::optional<SteadyPeriod> steady = steady_period(circuit, Candidate{.k = c - 1}.period());
  return steady && steady->goes_up();
}

std::optional<std::int64_t> least_spike(const Circuit& circuit) {
  const auto drifts_up = [&](std::int64_t c) { return spike_drifts_up(circuit, c); };
  for (std::int64_t c = 2; c <= kLargestPeriod; c *= 2) {
    if (drifts_up(c)) return bisected(c / 2, c, drifts_up);
  }
  return std::nullopt;
}

}  // namespace truestep::properties
