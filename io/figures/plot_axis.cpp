#include "truestep/io/figures/plot_axis.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

namespace truestep::io {
namespace {

using Limits = std::numeric_limits<long double>;

constexpr std::size_t kMostTicks = 11;
constexpr std::array kRound{1, 2, 5};
constexpr std::string_view kMinus = "\u2212";
// Values that agree more closely are drawn as a constant, since their labels would be too long.
constexpr long double kNarrowest = 1e-9L;
// Data may pass the outer tick by this share of a step, so that 1,001 does not call for 1,200.
constexpr long double kOverhang = 0.2L;

long double ten_to(int exponent) { return std::pow(10.0L, exponent); }
int decade_of(long double value) { return static_cast<int>(std::floor(std::log10(value))); }

std::string signed_text(int value) {
  return std::string(value < 0 ? kMinus : "") + std::to_string(std::abs(value));
}

/// digits * 10^exponent, written out with thousands separators.
std::string plain_text(std::string digits, int exponent) {
  const std::size_t decimals = std::max(-exponent, 0);
  digits.append(std::max(exponent, 0), '0');
  if (digits.size() <= decimals) digits.insert(0, decimals + 1 - digits.size(), '0');
  std::size_t point = digits.size() - decimals;
  if (decimals > 0) digits.insert(point, 1, '.');
  for (; point > 3; point -= 3) digits.insert(point - 3, 1, ',');
  return digits;
}

/// The tick at count * 10^exponent, on an axis whose largest label is in the given decade.
Tick decimal_tick(double at, std::int64_t count, int exponent, int decade) {
  if (count == 0) return {at, "0"};
  const std::string sign(count < 0 ? kMinus : "");
  std::string digits = std::to_string(std::abs(count));
  if (decade >= -3 && decade <= 7) return {at, sign + plain_text(digits, exponent)};
  exponent += static_cast<int>(digits.size()) - 1;
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.size() > 1) digits.insert(1, 1, '.');
  return {at, sign + (digits == "1" ? "" : digits + "\u00d7") + "10", signed_text(exponent)};
}

bool has_room(const PlotAxis& axis, const TickRoom& room) {
  const auto collide = [&](const Tick& a, const Tick& b) {
    return b.at - a.at < (room(a) + room(b)) / 2;
  };
  return axis.ticks.size() <= kMostTicks &&
         std::ranges::adjacent_find(axis.ticks, collide) == axis.ticks.end();
}

/// Ticks at the multiples of round * 10^exponent, out to the first near or beyond each end.
PlotAxis with_step(long double low, long double high, bool log, int round, int exponent) {
  const long double step = round * ten_to(exponent);
  auto first = static_cast<std::int64_t>(std::floor(low / step + kOverhang));
  if (log && first == 0) first = 1;
  const auto last =
      std::max(first + 1, static_cast<std::int64_t>(std::ceil(high / step - kOverhang)));
  const auto place = [&](long double steps) {
    return log ? std::log10(steps) + std::log10(step) : steps;
  };
  PlotAxis axis{.log = log,
                .unit = step,
                .low = std::min(place(first), place(low / step)),
                .high = std::max(place(last), place(high / step))};
  const int decade = exponent + decade_of(std::max(std::abs(first), std::abs(last)) * round);
  for (std::int64_t count = first; count <= last; ++count) {
    const auto at = static_cast<double>((place(count) - axis.low) / (axis.high - axis.low));
    axis.ticks.push_back(decimal_tick(at, count * round, exponent, decade));
  }
  return axis;
}

/// Evenly spaced values; whole numbers, if the data are.
PlotAxis stepped(long double low, long double high, bool log, bool whole, const TickRoom& room) {
  const int span = decade_of(std::max(high / 2 - low / 2, Limits::denorm_min() * 1000));
  const int finest = whole ? std::max(span - 1, 0) : span - 1;
  const int coarsest = std::min(finest + 2, Limits::max_exponent10 - 1);
  PlotAxis axis;
  for (int exponent = finest; exponent <= coarsest; ++exponent) {
    for (const int round : kRound) {
      axis = with_step(low, high, log, round, exponent);
      if (has_room(axis, room) || axis.ticks.size() <= 2) return axis;
    }
  }
  return axis;
}

/// Calls visit(at, multiple, n) for each multiple * 10^n on a log axis, with n a multiple of
/// stride.
template <class Multiples, class Visit>
void for_multiples(const PlotAxis& axis, const Multiples& multiples, int stride, Visit visit) {
  for (int n = stride * static_cast<int>(std::floor(axis.low / stride)); n <= axis.high;
       n += stride) {
    for (const int multiple : multiples) {
      const long double at = (n + std::log10(multiple) - axis.low) / (axis.high - axis.low);
      if (at >= 0 && at <= 1) visit(static_cast<double>(at), multiple, n);
    }
  }
}

/// For a decade or more: 1, 2 and 5 times each power of ten if there are few, else powers alone.
PlotAxis by_decades(long double low, long double high, const TickRoom& room) {
  PlotAxis axis{.log = true, .low = std::log10(low), .high = std::log10(high)};
  const long double decades = axis.high - axis.low;
  axis.low -= decades / 40;
  axis.high += decades / 40;
  if (decades < 2) {
    for_multiples(axis, kRound, 1, [&](double at, int multiple, int n) {
      axis.ticks.push_back(decimal_tick(at, multiple, n, decade_of(high)));
    });
    if (has_room(axis, room)) return axis;
    axis.low = std::floor(std::log10(low));
    axis.high = std::ceil(std::log10(high));
  }
  if (decades < 5) {
    for_multiples(axis, std::array{2, 3, 4, 5, 6, 7, 8, 9}, 1,
                  [&](double at, int, int) { axis.minor_ticks.push_back(at); });
  }
  for (int power = 1;; power *= 10) {
    for (const int round : kRound) {
      axis.ticks.clear();
      for_multiples(axis, std::array{1}, round * power, [&](double at, int, int n) {
        axis.ticks.push_back({at, "10", signed_text(n)});
      });
      if (has_room(axis, room)) return axis;
    }
  }
}

}  // namespace

void PlotAxis::pad() {
  constexpr double share = 0.025;
  const long double margin = share * (high - low);
  low -= margin;
  high += margin;
  const auto move_in = [&](double& place) { place = (place + share) / (1 + 2 * share); };
  for (Tick& tick : ticks) move_in(tick.at);
  std::ranges::for_each(minor_ticks, move_in);
}

void PlotAxis::crop(long double first, long double last) {
  const double from = at(first), to = at(last);
  for (Tick& tick : ticks) tick.at = (tick.at - from) / (to - from);
  std::erase_if(ticks, [](const Tick& tick) { return tick.at < 0 || tick.at > 1; });
  low = first / unit;
  high = last / unit;
}

PlotAxis make_axis(std::span<const long double> values, bool log, const TickRoom& room) {
  if (values.empty()) return {.log = log};
  auto [low, high] = std::ranges::minmax(values);
  const long double size = std::max(std::abs(low), std::abs(high));
  if (high / 2 - low / 2 <= size * kNarrowest) {
    const long double margin = size == 0 ? 1 : size / 10;
    low = std::max(low - margin, Limits::lowest());
    high = std::min(high + margin, Limits::max());
  }
  if (log && high / 10 >= low) return by_decades(low, high, room);
  const bool whole = std::ranges::all_of(values, [](long double v) { return v == std::floor(v); });
  return stepped(low, high, log, whole && high - low >= 2, room);
}

}  // namespace truestep::io
