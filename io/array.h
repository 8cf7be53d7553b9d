#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "truestep/io/bytes.h"
#include "truestep/rules/format.h"

namespace truestep::io {

using Shape = std::vector<std::size_t>;

/// Throws InputError if the product overflows.
std::size_t count_elements(const Shape& shape);
std::string to_string(const Shape& shape);

struct ElementType {
  enum class Kind : std::uint8_t { floating, signed_integer, unsigned_integer, unreadable };

  Kind kind = Kind::unreadable;
  std::size_t bytes = 0;
  Format format = Format::float64;  ///< of a floating type
  bool big_endian = false;

  static ElementType of(Format format) {
    return {Kind::floating, static_cast<std::size_t>(info(format).bytes), format};
  }
};

/// A row-major array that is read piece by piece.
class Array {
 public:
  Array() = default;
  /// Throws InputError unless `bytes` is exactly as long as the shape requires.
  Array(Shape shape, ElementType type, std::shared_ptr<const Bytes> bytes);

  /// An array in memory, of `values` rounded to `format`.
  static Array of(Shape shape, Format format, std::span<const double> values);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::size_t size() const { return count_elements(shape_); }
  [[nodiscard]] const ElementType& type() const { return type_; }
  [[nodiscard]] const Bytes& bytes() const { return *bytes_; }

  /// Fills `into` with the elements from `first` on. Any number of threads may read at once.
  void read(std::size_t first, std::span<double> into) const;
  [[nodiscard]] std::vector<double> values() const;

 private:
  Shape shape_;
  ElementType type_;
  std::shared_ptr<const Bytes> bytes_;
};

/// The contents of an array file.
struct Arrays {
  std::map<std::string, Array> by_name;
  std::map<std::string, std::string> metadata;
  /// What the reader had to infer, for the user to see.
  std::vector<std::string> notes;
};

/// Opens a .safetensors, .npz or .csv file, or a folder of .npy files. `text_format` says which
/// numbers the decimals of a CSV file stand for. Throws InputError, naming the file and the cause.
Arrays read_arrays(const std::filesystem::path& path,
                   std::optional<Format> text_format = std::nullopt);

}  // namespace truestep::io
