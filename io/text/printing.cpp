#include "truestep/io/text/printing.h"

#include <algorithm>
#include <cmath>

namespace truestep::io {
namespace {

constexpr double kTooUnlikely = 1e-9;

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
  cut = {std::max(cut.digits, number.digits), std::min(cut.place, number.last_place)};
}

bool Printing::lies_near(Format format) const {
  return fits(format) && log_chance_[format] < std::log(kTooUnlikely);
}

void Printing::merge(const Printing& other) {
  for (const Format format : kFormats) {
    misfits_[format] |= other.misfits_[format];
    log_chance_[format] += other.log_chance_[format];
  }
}

/// The unit of the last digit that the printer is known to have kept; 0 if it kept enough.
double Printing::last_unit(const PrintedNumber& number, Format format) const {
  if (!number.is_decimal) return 0;
  if (number.value == 0)
    return number.scientific ? 0 : std::pow(10, std::min(plain_.place, scientific_.place));
  const Cut& cut = number.scientific ? scientific_ : plain_;
  const int by_digits = number.last_place + number.digits - cut.digits;
  return std::pow(
      10, cut.digits >= identifying_digits(format) ? cut.place : std::max(cut.place, by_digits));
}

double Printing::radius(const PrintedNumber& number, Format format,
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
