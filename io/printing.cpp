#include "truestep/io/printing.h"

#include <algorithm>
#include <cmath>

namespace truestep::io {
namespace {

constexpr double kTooUnlikely = 1e-9;
constexpr int kDigitsOfPrintf = 6;

double spacing_at(Format format, double size) {
  const FormatInfo of = info(format);
  return std::ldexp(2 * of.unit_roundoff, std::ilogb(std::max(size, of.smallest_normal)));
}

}  // namespace

int identifying_digits(Format format) {
  // ceil(1 + p log10(2)) for p significant bits
  constexpr EnumArray<Format, int, kFormats.size()> digits{{17, 9, 4, 5}};
  return digits[format];
}

Printing::Cut Printing::Cut::finer(const Cut& other) const {
  const auto [lowest, fewest] =
      std::min(std::pair(place, fewest_at_place), std::pair(other.place, other.fewest_at_place));
  return {std::max(digits, other.digits), lowest, fewest};
}

void Printing::add(const PrintedNumber& number) {
  if (!std::isfinite(number.value)) return;
  const double unit = number.is_decimal ? std::pow(10, number.last_needed_place) : 0;
  for (const Format format : {Format::float32, Format::bfloat16, Format::float16}) {
    const double nearest = round_to(format, number.value);
    if (nearest == number.value) continue;
    strays_[format] = true;
    if (nearest == 0 || !(std::abs(nearest - number.value) <= unit)) {
      misfits_[format] = true;
      const int needed = number.digits - (number.last_needed_place - number.last_place);
      long_misfit_ |= format == Format::float32 && (!number.is_decimal || !std::isnormal(nearest) ||
                                                    needed > identifying_digits(format));
    } else if (!misfits_[format]) {
      log_chance_[format] +=
          std::min(0.0, std::log(2 * unit / spacing_at(format, std::abs(number.value))));
    }
  }
  if (!number.is_decimal || (number.scientific && number.value == 0)) return;
  Cut& cut = number.scientific ? scientific_ : plain_;
  cut = cut.finer({number.digits, number.last_place, number.digits});
  padded_ |= number.padded;
}

bool Printing::betrays(Format format) const {
  return fits(format) && log_chance_[format] < std::log(kTooUnlikely);
}

void Printing::merge(const Printing& other) {
  plain_ = plain_.finer(other.plain_);
  scientific_ = scientific_.finer(other.scientific_);
  for (const Format format : kFormats) {
    misfits_[format] |= other.misfits_[format];
    log_chance_[format] += other.log_chance_[format];
  }
}

void Printing::learn_from(const Printing& file) {
  if (padded_ || strays_[Format::float32]) return;
  plain_ = scientific_ = finest().finer(file.finest());
  borrowed_ = true;
}

/// The unit of the last digit that the printer is known to have kept; 0 if it kept enough.
double Printing::last_unit(const PrintedNumber& number, Format format) const {
  const int enough = identifying_digits(format);
  // Shortest forms that read back seldom need the last of those digits.
  const bool reads_back =
      !padded_ && finest().digits >= std::max(enough, identifying_digits(Format::float32)) - 1;
  if (!number.is_decimal) return 0;
  if (number.value == 0) {  // a cut at a fixed place would have left short cells above it
    const bool uncut = reads_back && !borrowed_ && finest().fewest_at_place >= kDigitsOfPrintf;
    return number.scientific || uncut ? 0 : std::pow(10, finest().place);
  }
  if (borrowed_ && reads_back) return 0;
  const Cut& cut = number.scientific ? scientific_ : plain_;
  const int by_digits = number.last_place + number.digits - cut.digits;
  return std::pow(10, cut.digits >= enough ? cut.place : std::max(cut.place, by_digits));
}

double Printing::reach(const PrintedNumber& number, Format format,
                       std::optional<Format> doubt) const {
  // Half a unit, and the halves of any roundings to more digits before it: 0.555...
  const double error = last_unit(number, format) * 5 / 9;
  const double size = std::abs(number.value);
  const bool is_identified = error == 0 || 2 * error < spacing_at(format, size - error);
  if (is_identified && !(doubt && number.is_decimal)) return 0;
  const Format coarsest = doubt.value_or(format);
  return error + spacing_at(coarsest, std::min(size + error, info(coarsest).largest));
}

}  // namespace truestep::io
