#include "truestep/io/array.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

using Kind = ElementType::Kind;

double from_bfloat16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

double from_float16(std::uint16_t bits) {
  const std::uint32_t magnitude = bits & 0x7fffU;
  const std::uint32_t sign = (bits & 0x8000U) << 16;
  if (magnitude >= 0x7c00) return std::bit_cast<float>(sign | 0x7f800000 | magnitude << 13);
  // With its fields moved into a float, the value is too small by the difference of the biases.
  return std::bit_cast<float>(sign | magnitude << 13) * 0x1p112;
}

std::uint64_t to_bits(Format format, double unrounded) {
  const double value = round_to(format, unrounded);
  if (format == Format::float64) return std::bit_cast<std::uint64_t>(value);
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (format != Format::float16) return format == Format::float32 ? bits : bits >> 16;
  const std::uint32_t sign = bits >> 16 & 0x8000;
  if (!std::isfinite(value)) return sign | (std::isnan(value) ? 0x7e00 : 0x7c00);
  return sign | std::bit_cast<std::uint32_t>(static_cast<float>(std::abs(value) * 0x1p-112)) >> 13;
}

template <class Stored, class Convert>
void widen(const std::byte* from, std::span<double> into, Convert convert) {
  for (std::size_t i = 0; i < into.size(); ++i) {
    Stored stored;
    std::memcpy(&stored, from + i * sizeof stored, sizeof stored);
    into[i] = convert(stored);
  }
}

void widen_integers(const ElementType& type, const std::byte* from, std::span<double> into) {
  const auto unused_bits = static_cast<int>(64 - 8 * type.bytes);
  for (std::size_t i = 0; i < into.size(); ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, from + i * type.bytes, type.bytes);
    const std::int64_t extended = static_cast<std::int64_t>(bits << unused_bits) >> unused_bits;
    into[i] = type.kind == Kind::signed_integer ? static_cast<double>(extended)
                                                : static_cast<double>(bits);
  }
}

void decode(const ElementType& type, const std::byte* from, std::span<double> into) {
  if (type.kind != Kind::floating) return widen_integers(type, from, into);
  switch (type.format) {
    case Format::float64:
      return widen<double>(from, into, [](double x) { return x; });
    case Format::float32:
      return widen<float>(from, into, [](float x) { return x; });
    case Format::bfloat16:
      return widen<std::uint16_t>(from, into, [](std::uint16_t x) { return from_bfloat16(x); });
    case Format::float16:
      return widen<std::uint16_t>(from, into, [](std::uint16_t x) { return from_float16(x); });
  }
}

class BytesWithOrigin final : public Bytes {
 public:
  BytesWithOrigin(std::shared_ptr<const Bytes> bytes, std::shared_ptr<const std::string> origin)
      : bytes_(std::move(bytes)), origin_(std::move(origin)) {}
  [[nodiscard]] std::uint64_t size() const override { return bytes_->size(); }
  void read(std::uint64_t offset, std::span<std::byte> into) const override {
    try {
      bytes_->read(offset, into);
    } catch (const InputError& error) {
      throw InputError(*origin_ + error.what());
    }
  }

 private:
  std::shared_ptr<const Bytes> bytes_;
  std::shared_ptr<const std::string> origin_;
};

}  // namespace

std::size_t count_elements(const Shape& shape) {
  constexpr std::size_t most = std::numeric_limits<std::size_t>::max() / sizeof(double);
  constexpr std::size_t most_axes = 64;
  if (shape.size() > most_axes) throw InputError("the shape has more than 64 axes");
  std::size_t count = 1;
  for (const std::size_t extent : shape) {
    if (extent != 0 && count > most / extent) {
      throw InputError("the shape " + to_string(shape) + " is too large");
    }
    count *= extent;
  }
  return count;
}

std::string to_string(const Shape& shape) {
  std::vector<std::string> extents;
  for (const std::size_t extent : shape) extents.push_back(std::to_string(extent));
  return "[" + join(extents, ", ") + "]";
}

std::vector<std::byte> encode(Format format, std::span<const double> values) {
  const auto width = static_cast<std::size_t>(info(format).bytes);
  std::vector<std::byte> bytes(values.size() * width);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint64_t bits = to_bits(format, values[i]);
    std::memcpy(&bytes[i * width], &bits, width);
  }
  return bytes;
}

void require_length(const Shape& shape, const ElementType& type, std::uint64_t bytes) {
  const std::uint64_t needed = count_elements(shape) * type.bytes;
  if (type.kind == Kind::unreadable || needed == bytes) return;
  throw InputError("the shape " + to_string(shape) + " needs " + std::to_string(needed) +
                   " bytes, but there are " + std::to_string(bytes) +
                   (bytes < needed ? "; it may have been cut short" : ""));
}

Array::Array(Shape shape, ElementType type, std::shared_ptr<const Bytes> bytes)
    : shape_(std::move(shape)), type_(type), bytes_(std::move(bytes)) {
  require_length(shape_, type_, bytes_->size());
}

Array Array::of(Shape shape, Format format, std::span<const double> values) {
  return {std::move(shape), ElementType::of(format), in_memory(encode(format, values))};
}

Array Array::with_radius(Array radius) const {
  if (radius.shape_ != shape_) throw InputError("an array and its radius differ in shape");
  Array result = *this;
  result.radius_ = std::make_shared<const Array>(std::move(radius));
  return result;
}

Array Array::with_origin(std::shared_ptr<const std::string> origin) const {
  Array result = *this;
  result.bytes_ = std::make_shared<BytesWithOrigin>(bytes_, std::move(origin));
  return result;
}

void Array::read(std::size_t first, std::span<double> into) const {
  if (type_.kind == Kind::unreadable) throw InputError("the array's type cannot be read");
  std::array<std::byte, 32768> raw;  // NOLINT(*-member-init): filled before it is read
  while (!into.empty()) {
    const std::size_t count = std::min(into.size(), raw.size() / type_.bytes);
    bytes_->read(first * type_.bytes, std::span(raw).first(count * type_.bytes));
    for (std::size_t i = 0; type_.big_endian && i < count; ++i) {
      std::ranges::reverse(std::span(raw).subspan(i * type_.bytes, type_.bytes));
    }
    decode(type_, raw.data(), into.first(count));
    first += count;
    into = into.subspan(count);
  }
}

std::vector<double> Array::values() const {
  std::vector<double> result(size());
  read(0, result);
  return result;
}

}  // namespace truestep::io
