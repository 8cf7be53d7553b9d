#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "truestep/io/bytes.h"
#include "truestep/rules/format.h"
#include "truestep/rules/progress.h"

namespace truestep::io {

using Shape = std::vector<std::size_t>;

/// Throws InputError if the product overflows, or there are more than 64 axes.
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

/// The bytes of `values`, rounded to `format`.
std::vector<std::byte> encode(Format format, std::span<const double> values);

/// Throws InputError unless an array of this shape and type has so many bytes.
void require_length(const Shape& shape, const ElementType& type, std::uint64_t bytes);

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

  /// For numbers that were rounded for printing: how far each may be from the true one. Else null.
  [[nodiscard]] const Array* radius() const { return radius_.get(); }
  [[nodiscard]] Array with_radius(Array radius) const;
  [[nodiscard]] Array without_radius() const { return {shape_, type_, bytes_}; }

  /// The same array, whose errors of reading begin with `origin`.
  [[nodiscard]] Array with_origin(std::shared_ptr<const std::string> origin) const;

 private:
  Shape shape_;
  ElementType type_;
  std::shared_ptr<const Bytes> bytes_;
  std::shared_ptr<const Array> radius_;
};

/// The contents of an array file.
struct Arrays {
  std::map<std::string, Array> by_name;
  std::map<std::string, std::string> metadata;
  /// What the reader had to infer, for the user to see.
  std::vector<std::string> notes;
  /// Neither the file nor the user stated the numbers' format.
  bool format_is_guessed = false;
};

/// An array's name without its prefixes: param, of layer1/param.
inline std::string_view last_part(std::string_view name) {
  return name.substr(name.rfind('/') + 1);
}

/// Results alone have the columns case, index and new_param: two cases may be at the same step.
enum class CsvHolds : std::uint8_t { trace, results };

/// Opens a safetensors, .npz or CSV file, or a folder of .npy files. `format` is the parameter's,
/// for decimals and untyped bytes. Throws InputError, naming the file and the cause.
Arrays read_arrays(const std::filesystem::path& path, std::optional<Format> format = std::nullopt,
                   const Progress& progress = {}, CsvHolds holds = CsvHolds::trace);

}  // namespace truestep::io
