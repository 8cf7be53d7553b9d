#include "truestep/oracle/envelope/codes.h"

#include <algorithm>
#include <cmath>

namespace truestep::oracle {

CodeEnvelope::CodeEnvelope(const Codec& codec, bool is_never_negative, const Arithmetic& arithmetic,
                           CodecSlip slip)
    : codec_(codec),
      book_(codec.book(is_never_negative)),
      slip_(slip),
      u_(std::max(arithmetic.unit(),
                  arithmetic.budget_share * info(Format::float32).unit_roundoff)),
      tiny_(std::max(arithmetic.tiny(), info(Format::float32).smallest_normal)),
      division_roundings_(arithmetic.division_roundings) {}

// A maximum is monotone, and rounds nothing.
Bounds CodeEnvelope::scale_of(Range values, std::size_t begin, std::size_t end) const {
  Bounds largest = widened({codec_.floor(), codec_.floor()}, 1, u_, 1);
  for (std::size_t i = begin; i < end; ++i) {
    const double lo = values.lo[i], hi = values.hi[i];
    if (std::isnan(lo)) return {kNaN, kNaN};
    const Bounds size = slip_ == CodecSlip::scale_without_abs
                            ? Bounds{lo, hi}
                            : Bounds{std::max(lo, -hi), std::max(-lo, hi)};
    largest = {std::max(largest.lo, size.lo), std::max(largest.hi, size.hi)};
  }
  const double top = book_.back();
  return top == 1 ? largest
                  : widened({largest.lo / top, largest.hi / top}, division_roundings_ + 1, u_, 1);
}

// The index is (z + 1) 65535/2 + 1/2, cut to a whole number. At z = 0 nothing in that rounds, and
// rounding is monotone, so no z from 0 up has a lower index than 0 has.
double CodeEnvelope::through_the_grid(double z, double outward) const {
  constexpr double half = 32767.5, of_zero = 32768;
  const double exact = (std::clamp(z, -1.0, 1.0) + 1) * half + 0.5;
  double index = std::floor(exact * (1 + outward * slack(3, u_, 5)));
  if (z >= 0) index = std::max(index, of_zero);
  if (z <= 0) index = std::min(index, of_zero);
  return index / half - 1 + outward * slack(3, u_, 4);
}

// Each midpoint moves by gamma_3 of its larger neighbour, which admits any rule for ties.
std::size_t CodeEnvelope::nearest_code(double z, double outward) const {
  const auto above =
      static_cast<std::size_t>(std::upper_bound(book_.begin(), book_.end(), z) - book_.begin());
  if (above == 0 || above == book_.size()) return above == 0 ? 0 : above - 1;
  if (slip_ == CodecSlip::rounds_down) return above - 1;
  if (slip_ == CodecSlip::rounds_to_zero) return z < 0 ? above : above - 1;
  const double low = book_[above - 1], high = book_[above];
  const double midpoint = (low + high) / 2 - outward * slack(3, u_, 2) * std::max(-low, high);
  return z < midpoint ? above - 1 : above;
}

CodeEnvelope::Codes CodeEnvelope::codes_of(Bounds value, Bounds scale) const {
  // The scale's reciprocal may overflow, and any code may then come of it.
  if (scale.lo < 4 * tiny_) return {0, book_.size() - 1};
  const auto code_at = [&](double end, double outward) {
    double z = end / (end * outward > 0 ? scale.lo : scale.hi);
    if (std::abs(end) < tiny_ && end * outward < 0) z = 0;  // it may be flushed
    z += outward * slack(division_roundings_, u_, 3) * std::abs(z);
    const std::size_t code =
        nearest_code(codec_.encoder == Encoder::grid ? through_the_grid(z, outward) : z, outward);
    // A zero may be a negative one.
    const bool is_negative = outward < 0 ? end <= 0 : end < 0;
    const bool goes_down =
        slip_ == CodecSlip::codes_down ||
        (codec_.encoder == Encoder::keep_sign && book_[code] == 0 && is_negative);
    if (slip_ == CodecSlip::codes_up) return std::min(code + 1, book_.size() - 1);
    return goes_down && code > 0 ? code - 1 : code;
  };
  return {code_at(value.lo, -1), code_at(value.hi, 1)};
}

Bounds CodeEnvelope::decoded(std::size_t code, Bounds scale) const {
  const double size = std::abs(book_[code]);
  if (size * scale.hi == 0) return {};
  Bounds value = widened({size * scale.lo, size * scale.hi}, 1, u_, 1);
  if (value.lo < tiny_) value = {0, value.hi + tiny_};
  return book_[code] < 0 ? Bounds{-value.hi, -value.lo} : value;
}

Bounds CodeEnvelope::stored(Codes codes, Bounds scale, const double* seen) const {
  if (seen == nullptr || std::isnan(*seen))
    return {decoded(codes.first, scale).lo, decoded(codes.last, scale).hi};
  // Both ends rise with the code.
  while (codes.first < codes.last && decoded(codes.first + 1, scale).lo <= *seen) ++codes.first;
  const Bounds below = decoded(codes.first, scale);
  if (codes.first == codes.last) return below;
  const Bounds above = decoded(codes.first + 1, scale);
  return *seen - below.hi <= above.lo - *seen ? below : above;
}

void CodeEnvelope::store(Range values, std::size_t size, const double* seen,
                         std::span<Bounds> scales, bool is_first) const {
  // From the last block, whose scale may come of values in the one before.
  for (std::size_t block = codec_.blocks_in(size); block-- > 0;) {
    const std::size_t begin = block * codec_.block_size;
    const std::size_t end = std::min(size, begin + codec_.block_size);
    const bool reaches_back = slip_ == CodecSlip::scale_of_a_whole_tail && block > 0;
    const Bounds own = scale_of(values, reaches_back ? end - codec_.block_size : begin, end);
    const Bounds earlier = is_first ? own : scales[block];
    scales[block] = slip_ == CodecSlip::first_scale ? earlier : own;
    const bool is_stale = slip_ == CodecSlip::late_scale || slip_ == CodecSlip::first_scale;
    const Bounds kept = is_stale ? earlier : own;
    const Bounds used = slip_ == CodecSlip::late_scale_in_encoding ? earlier : kept;
    for (std::size_t i = begin; i < end; ++i) {
      const Bounds result = std::isnan(own.lo + used.lo)
                                ? Bounds{kNaN, kNaN}
                                : stored(codes_of({values.lo[i], values.hi[i]}, used), kept,
                                         seen == nullptr ? nullptr : seen + i);
      values.lo[i] = result.lo;
      values.hi[i] = result.hi;
    }
  }
}

}  // namespace truestep::oracle
