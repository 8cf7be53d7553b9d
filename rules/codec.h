#pragma once

// State in blocks: each has one float32 scale, and each of its elements a code into a book.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace truestep {

enum class CodecKind : std::uint8_t { bitsandbytes, torchao_8bit, torchao_4bit, torchao_fp8 };

/// How a value over its scale becomes a code.
enum class Encoder : std::uint8_t {
  nearest,
  grid,       ///< first to the nearest of 65,536 even points from -1 to 1
  keep_sign,  ///< to nearest, but a negative value never gets the code of 0
};

struct Codec {
  static constexpr std::size_t kLargestBlock = 4096;

  /// As its library has it on a CPU.
  explicit Codec(CodecKind given);

  CodecKind kind;
  Encoder encoder;
  std::size_t block_size;
  std::size_t min_size = 4096;
  bool signed_book = false;  ///< state that is never negative has the signed book too

  /// Whether a tensor of so many elements has quantised state.
  [[nodiscard]] bool quantises(std::size_t size) const;
  [[nodiscard]] std::size_t blocks_in(std::size_t size) const {
    return (size + block_size - 1) / block_size;
  }
  /// A block's scale is the larger of this and its largest magnitude, over the book's last value.
  [[nodiscard]] double floor() const { return kind == CodecKind::bitsandbytes ? 0 : 1e-12; }

  /// The values of the codes, rising.
  [[nodiscard]] std::span<const double> book(bool is_never_negative) const;
  /// Nothing if it is no code. FP8's are its bits, and the others' their places in the book.
  [[nodiscard]] std::optional<double> value_of(double code, bool is_never_negative) const;
  [[nodiscard]] double code_of_one() const;

  bool operator==(const Codec&) const = default;
};

}  // namespace truestep
