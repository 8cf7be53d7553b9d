#include "truestep/oracle/trace/coded_state.h"

#include <fmt/format.h>

#include <cstring>

#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

/// float32 values, in rows of `size`.
class DecodedBytes final : public io::Bytes {
 public:
  DecodedBytes(std::string name, Coded coded, const Codec& codec, bool is_never_negative,
               std::size_t size)
      : name_(std::move(name)),
        coded_(std::move(coded)),
        codec_(codec),
        is_never_negative_(is_never_negative),
        rows_(coded_.codes.shape()[0]),
        size_(size),
        per_byte_(coded_.codes.size() == rows_ * size ? 1 : 2) {}

  [[nodiscard]] std::uint64_t size() const override { return rows_ * size_ * sizeof(float); }

  void read(std::uint64_t offset, std::span<std::byte> into) const override {
    if (into.empty()) return;
    const std::size_t first = offset / sizeof(float);
    const std::size_t last = (offset + into.size() - 1) / sizeof(float);
    std::vector<double> codes(last / per_byte_ - first / per_byte_ + 1);
    std::vector<double> scales(block_of(last) - block_of(first) + 1);
    coded_.codes.read(first / per_byte_, codes);
    coded_.scales.read(block_of(first), scales);
    std::vector<float> values;
    values.reserve(last - first + 1);
    for (std::size_t i = first; i <= last; ++i) {
      const double value = value_of(codes[i / per_byte_ - first / per_byte_], i);
      values.push_back(static_cast<float>(
          round_to(Format::float32, value * scales[block_of(i) - block_of(first)])));
    }
    std::memcpy(into.data(), std::as_bytes(std::span(values)).data() + offset % sizeof(float),
                into.size());
  }

 private:
  [[nodiscard]] std::size_t block_of(std::size_t i) const {
    return i / size_ * codec_.blocks_in(size_) + i % size_ / codec_.block_size;
  }

  /// Of two codes in a byte, the even element's is the high one.
  [[nodiscard]] double value_of(double stored, std::size_t i) const {
    const double high = std::floor(stored / 16);
    const double code = per_byte_ == 1 ? stored : i % 2 == 0 ? high : stored - 16 * high;
    if (const std::optional<double> value = codec_.value_of(code, is_never_negative_))
      return *value;
    throw InputError(fmt::format(
        "{} has scales beside it, so it must hold codes, but {} is none of this codec's",
        quote(name_), stored));
  }

  std::string name_;
  Coded coded_;
  Codec codec_;
  bool is_never_negative_;
  std::size_t rows_, size_, per_byte_;
};

io::Array decoded(const std::string& name, const Coded& coded, const Codec& codec,
                  bool is_never_negative, io::Shape shape) {
  const std::size_t rows = coded.codes.shape()[0], size = io::count_elements(shape);
  const bool is_packed = codec.kind == CodecKind::torchao_4bit && size % 2 == 0 &&
                         2 * coded.codes.size() == rows * size;
  if (!is_packed && coded.codes.size() != rows * size) {
    throw InputError(fmt::format("{} has the shape {}, but each row needs {} codes", quote(name),
                                 io::to_string(coded.codes.shape()), size));
  }
  if (coded.scales.size() != rows * codec.blocks_in(size)) {
    throw InputError(fmt::format(
        "the scales of {} have the shape {}, but block_size={} needs [{}, {}]", quote(name),
        io::to_string(coded.scales.shape()), codec.block_size, rows, codec.blocks_in(size)));
  }
  shape.insert(shape.begin(), rows);
  return {std::move(shape), io::ElementType::of(Format::float32),
          std::make_shared<DecodedBytes>(name, coded, codec, is_never_negative, size)};
}

}  // namespace

std::vector<std::string> scale_names(const std::string& state) {
  std::vector<std::string> names{state + "_scale"};
  if (state == "state1" || state == "state2") names.push_back(std::string("absmax") + state.back());
  return names;
}

void decode(Series& series, const Codec& codec, bool is_never_negative, const io::Shape& shape) {
  const auto& [before, after] = series.coded.value();
  series.before = decoded(series.name, before, codec, is_never_negative, shape);
  series.after = decoded(series.name, after, codec, is_never_negative, shape);
}

}  // namespace truestep::oracle
