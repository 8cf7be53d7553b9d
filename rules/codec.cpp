#include "truestep/rules/codec.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace truestep {
namespace {

using Book = std::vector<double>;

constexpr int kFp8One = 0x38, kFp8NaN = 0x7f, kFp8Sign = 0x80;

/// Edge k of so many equal cells of [0.1, 1], counted from the nearer end as torch.linspace does.
float cell_edge(int k, int cells) {
  const float step = (1 - 0.1F) / static_cast<float>(cells);
  return 2 * k < cells ? std::fma(step, static_cast<float>(k), 0.1F)
                       : std::fma(step, static_cast<float>(k - cells), 1.0F);
}

/// Each decade up to 1 has the midpoints of twice as many cells as the one below it. The libraries
/// work in float32, so this does too.
Book dynamic_book(int decades, bool is_signed) {
  Book book{0, 1};
  for (int decade = 0; decade < decades; ++decade) {
    const int cells = (is_signed ? 1 : 2) << decade;
    const auto power = static_cast<float>(std::pow(10.0, decade + 1 - decades));
    for (int k = 0; k < cells; ++k) {
      book.push_back(power * ((cell_edge(k, cells) + cell_edge(k + 1, cells)) / 2));
      if (is_signed) book.push_back(-book.back());
    }
  }
  std::sort(book.begin(), book.end());
  return book;
}

Book sixteenths() {
  Book book;
  for (int k = 1; k <= 16; ++k) book.push_back(k / 16.0);
  return book;
}

/// E4M3, which has no infinity and one NaN of each sign.
double fp8_value(int bits) {
  const int exponent = (bits & kFp8NaN) >> 3, fraction = bits & 7;
  const double size = (bits & kFp8NaN) == kFp8NaN ? NAN
                      : exponent == 0             ? std::ldexp(fraction, -9)
                                                  : std::ldexp(8 + fraction, exponent - 10);
  return (bits & kFp8Sign) != 0 ? -size : size;
}

Book fp8_book() {
  Book book;
  for (int bits = kFp8NaN - 1; bits > 0; --bits) book.push_back(-fp8_value(bits));
  for (int bits = 0; bits < kFp8NaN; ++bits) book.push_back(fp8_value(bits));
  return book;
}

}  // namespace

Codec::Codec(CodecKind given)
    : kind(given),
      encoder(given == CodecKind::bitsandbytes ? Encoder::grid : Encoder::nearest),
      block_size(given == CodecKind::torchao_4bit ? 128 : 256) {}

bool Codec::quantises(std::size_t size) const {
  return size >= min_size && (kind == CodecKind::bitsandbytes || size % block_size == 0);
}

std::span<const double> Codec::book(bool is_never_negative) const {
  static const Book signed_8 = dynamic_book(7, true), unsigned_8 = dynamic_book(7, false),
                    signed_4 = dynamic_book(3, true), unsigned_4 = sixteenths(), fp8 = fp8_book();
  const bool is_signed = signed_book || !is_never_negative;
  if (kind == CodecKind::torchao_fp8) return fp8;
  if (kind == CodecKind::torchao_4bit) return is_signed ? signed_4 : unsigned_4;
  return is_signed ? signed_8 : unsigned_8;
}

std::optional<double> Codec::value_of(double code, bool is_never_negative) const {
  const std::span<const double> values = book(is_never_negative);
  const double codes = kind == CodecKind::torchao_fp8 ? 256 : static_cast<double>(values.size());
  if (!(code >= 0 && code < codes && code == std::floor(code))) return std::nullopt;
  return kind == CodecKind::torchao_fp8 ? fp8_value(static_cast<int>(code))
                                        : values[static_cast<std::size_t>(code)];
}

double Codec::code_of_one() const {
  return kind == CodecKind::torchao_fp8 ? kFp8One : static_cast<double>(book(false).size() - 1);
}

}  // namespace truestep
