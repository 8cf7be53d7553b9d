#include "truestep/properties/refutation/invariant.h"

#include <algorithm>

#include "truestep/properties/refutation/double_run.h"
#include "truestep/properties/refutation/germ.h"

namespace truestep::properties {
namespace {

using Box = std::vector<Enclosure>;

bool is_within(Enclosure inner, Enclosure outer) {
  return outer.lo <= inner.lo && inner.hi <= outer.hi;
}

/// Where some steps lead.
struct Image {
  Enclosure x;
  Box state;
  double floor = HUGE_VAL;  ///< of x on the way; -inf if a step may be undefined

  [[nodiscard]] bool is_inside(const Box& box, double least) const {
    return floor > 0 && x.lo >= least && std::ranges::equal(state, box, is_within);
  }
};

/// A run in intervals. While x is positive, only the upper end can clip it.
class Enclosing {
 public:
  Enclosing(const Circuit& circuit, const Period& period, double radius)
      : period_(period),
        machine_(circuit, {.follows_decay = !circuit.uses_t_plainly()}),
        radius_(radius),
        x_(radius),
        state_(machine_.first_state()) {}

  /// Runs on from the start.
  Image after(std::int64_t periods) {
    for (; periods_ < periods && floor_ > 0; ++periods_) {
      floor_ = std::min(
          floor_, run_a_period(Germ(static_cast<double>(periods_ * period_.length())), x_, state_));
    }
    return image_of(x_, state_, floor_);
  }

  /// Any one period after those that have been run.
  Image later(Enclosure cell, const Box& box) {
    Germ x(cell);
    std::vector<Germ> state(box.begin(), box.end());
    const double floor = run_a_period(Germ(0, periods_ * period_.length(), 1), x, state);
    return image_of(x, state, floor);
  }

 private:
  static Image image_of(const Germ& x, const std::vector<Germ>& state, double floor) {
    Image image{x.ends(), {}, floor};
    for (const Germ& one : state) image.state.push_back(one.ends());
    return image;
  }

  double run_a_period(Germ t, Germ& x, std::vector<Germ>& state) {
    double floor = HUGE_VAL;
    period_.for_each([&](double g) {
      machine_.set_step(t = t + Germ(1));
      x = -GermMath::max(-machine_.step(x, Germ(g), state), Germ(-radius_));
      const double least = x.ends().lo;
      floor = std::isnan(least) ? -HUGE_VAL : std::min(floor, least);
    });
    return floor;
  }

  const Period& period_;
  Machine<Germ, GermMath> machine_;
  double radius_;
  Germ x_;
  std::vector<Germ> state_;
  std::int64_t periods_ = 0;
  double floor_ = HUGE_VAL;
};

/// With room to spare, for a checker that rounds in another way, and with ends that are short.
Enclosure with_room(Enclosure ends, double room) {
  room += 0x1p-16 * std::max(-ends.lo, ends.hi);
  return {parse_double(rounded_down(ends.lo - room, 7)).value_or(NAN),
          parse_double(rounded_up(ends.hi + room, 7)).value_or(NAN)};
}

/// Widens each side that a period leaves, by as much again as it has been widened so far.
std::optional<Box> box_around(const Box& entry, Enclosing& run, Enclosure xs) {
  Box box;
  for (const Enclosure& one : entry) box.push_back(with_room(one, 0));
  for (int attempt = 0; attempt < 48; ++attempt) {
    const Box image = run.later(xs, box).state;
    if (std::ranges::equal(image, box, is_within)) return box;
    for (std::size_t k = 0; k < box.size(); ++k) {
      if (!std::isfinite(image[k].hi - image[k].lo)) return std::nullopt;
      const auto beyond = [&](double end) {
        return with_room({end, end}, std::abs(end - entry[k].lo) / 2);
      };
      if (image[k].lo < box[k].lo) box[k].lo = beyond(image[k].lo).lo;
      if (image[k].hi > box[k].hi) box[k].hi = beyond(image[k].hi).hi;
    }
  }
  return std::nullopt;
}

/// Each cell is as wide as passes, of a few widths.
std::optional<std::vector<double>> cuts_from(double least, double radius, Enclosing& run,
                                             const Box& box) {
  std::vector<double> cuts{least};
  while (cuts.back() < radius) {
    const double from = cuts.back();
    double to = radius;
    while (!run.later({from, to}, box).is_inside(box, least)) {
      to = parse_double(rounded_down(from + (to - from) / 16, 9)).value_or(from);
      if (to <= from || cuts.size() > 16) return std::nullopt;
    }
    cuts.push_back(to);
  }
  return cuts;
}

/// The least power of ten from which a run in doubles stays positive.
std::optional<double> radius_for(const Circuit& circuit, const Period& period, std::int64_t steps) {
  for (const double radius : {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6}) {
    DoubleRun run(circuit, radius);
    bool is_positive = true;
    while (run.t < steps && is_positive) {
      period.for_each([&](double g) {
        run.step(g);
        run.x = std::min(run.x, radius);
        is_positive &= run.x > 0;
      });
    }
    if (is_positive) return radius;
  }
  return std::nullopt;
}

/// From the run as far as it has come, with as high a first cut as will do.
std::optional<Invariant> invariant_after(std::int64_t periods, double radius, Enclosing& run) {
  const Image entry = run.after(periods);
  if (!(entry.floor > 0)) return std::nullopt;
  const std::optional<Box> box = box_around(entry.state, run, {0x1p-20, radius});
  for (double decade = radius; box && decade > 1e-4; decade /= 10) {
    for (const double tenths : {9, 5, 2, 1}) {
      const double least = parse_double(rounded_up(decade * tenths / 10.5, 1)).value();
      if (!entry.is_inside(*box, least) || !run.later({least, least}, *box).is_inside(*box, least))
        continue;
      if (const auto cuts = cuts_from(least, radius, run, *box))
        return Invariant{radius, periods, *box, *cuts};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> floor_under(const Circuit& circuit, const Period& period,
                                  const Invariant& invariant) {
  const auto& [radius, periods, box, cuts] = invariant;
  if (period.sum() <= 0 || periods < 1 || cuts.size() < 2 || cuts.back() != radius ||
      !std::ranges::is_sorted(cuts))
    return std::nullopt;
  Enclosing run(circuit, period, radius);
  std::vector<Image> images{run.after(periods)};
  for (std::size_t k = 1; k < cuts.size(); ++k)
    images.push_back(run.later({cuts[k - 1], cuts[k]}, box));
  double floor = radius;
  for (const Image& image : images) {
    if (!image.is_inside(box, cuts.front())) return std::nullopt;
    floor = std::min(floor, image.floor);
  }
  return floor;
}

std::optional<Invariant> find_invariant(const Circuit& circuit, const Period& period,
                                        std::int64_t most_steps) {
  const std::optional<double> radius = radius_for(circuit, period, most_steps);
  if (!radius) return std::nullopt;
  Enclosing run(circuit, period, *radius);
  const std::int64_t most = most_steps / period.length() + 2;
  for (std::int64_t periods = most / 8 + 1; periods <= most; periods += periods / 2 + 1) {
    if (auto invariant = invariant_after(periods, *radius, run)) return invariant;
  }
  return std::nullopt;
}

}  // namespace truestep::properties
