#include "truestep/io/text/printed_number.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "truestep/rules/error.h"
#include "truestep/rules/number.h"
#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

constexpr auto kAbsent = std::string_view::npos;
constexpr std::size_t kLongestNumber = 2000;  // a double, written out in full, is shorter

/// Whether the digits stand in threes between the marks, as in 12,345,678.
bool is_grouped(std::string_view whole, char mark) {
  if (whole.starts_with('-') || whole.starts_with('+')) whole.remove_prefix(1);
  if (whole.size() < 5 || whole.size() % 4 == 0 || whole[0] == '0') return false;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    if ((whole[i] == mark) != ((whole.size() - i) % 4 == 0)) return false;
  }
  return true;
}

/// Leaves `text` with a decimal point and no thousands.
void settle_marks(std::string& text, PrintedNumber& number) {
  const auto last = text.find_last_of(".,");
  if (last == kAbsent) return;
  number.mark = text[last];
  number.groupable = is_grouped(text, number.mark);
  text[last] = '.';
  const char other = number.mark == '.' ? ',' : '.';
  if (!is_grouped(std::string_view(text).substr(0, last), other)) return;
  const auto mark = text.begin() + static_cast<std::ptrdiff_t>(last);
  text.erase(std::remove(text.begin(), mark, other), mark);
}

void count_digits(std::string_view text, PrintedNumber& number) {
  const std::string_view mantissa = text.substr(0, text.find_first_of("eE"));
  number.scientific = mantissa.size() < text.size();
  // Only a zero can have an exponent beyond this.
  const double exponent =
      number.scientific ? parse_double(text.substr(mantissa.size() + 1)).value_or(0) : 0;
  const auto point = static_cast<int>(std::min(mantissa.find('.'), mantissa.size()));
  const auto place = [&](std::size_t at) {
    const int before_the_point = point - static_cast<int>(at);
    return static_cast<int>(std::clamp(exponent, -9999.0, 9999.0)) + before_the_point -
           (before_the_point > 0 ? 1 : 0);
  };
  number.last_needed_place = number.last_place = place(mantissa.find_last_of("0123456789"));
  if (const auto first = mantissa.find_first_of("123456789"); first != kAbsent) {
    number.digits = place(first) - number.last_place + 1;
    number.last_needed_place = place(mantissa.find_last_of("123456789"));
  }
}

}  // namespace

std::optional<PrintedNumber> parse_printed(std::string_view cell) {
  if (cell.size() > kLongestNumber) return std::nullopt;
  std::string text = plain_punctuation(cell);
  PrintedNumber number;
  settle_marks(text, number);
  const std::optional<double> value = parse_double(text);
  if (!value) return std::nullopt;
  if (!std::isfinite(*value) || is_hexadecimal(text)) return PrintedNumber{*value};
  number.value = *value;
  number.is_decimal = true;
  count_digits(text, number);
  return number;
}

void DecimalMarks::see(const PrintedNumber& number, std::string_view cell, std::size_t line) {
  if (number.mark == 0) return;
  Mark& mark = number.mark == ',' ? comma_ : point_;
  mark.is_decimal |= !number.groupable;
  if (number.groupable && mark.doubtful.empty()) {
    mark.doubtful = fmt::format("{} in line {}", quote(cell), line);
  }
}

void DecimalMarks::require_certain() const {
  const auto refuse = [](const Mark& mark) {
    if (mark.doubtful.empty()) return;
    throw InputError(mark.doubtful +
                     " may be a decimal or thousands; write decimal points throughout, and no "
                     "thousands separator");
  };
  if (!comma_.is_decimal || point_.is_decimal) refuse(comma_);
  if (comma_.is_decimal) refuse(point_);
}

}  // namespace truestep::io
