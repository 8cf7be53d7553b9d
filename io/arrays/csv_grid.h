#pragma once

// Where the rows of a CSV trace belong, in whatever order they come.

#include <string>
#include <vector>

#include "truestep/io/array.h"

namespace truestep::io {

/// The distinct values of a column, which are in order once sort() is called.
class Labels {
 public:
  void add(double label);
  void sort();
  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] std::size_t place_of(double label) const;

 private:
  std::vector<double> values_;
  std::size_t sorted_ = 0;
};

/// An array in a temporary file, filled in any order. What is never set is zero.
class ScatteredArray {
 public:
  ScatteredArray(Shape shape, Format format) : shape_(std::move(shape)), format_(format) {}
  void set(std::size_t element, double value);
  Array finish();

 private:
  void flush();

  Shape shape_;
  Format format_;
  ScratchFile file_;
  std::vector<double> run_;  // of neighbours, from `first_` on
  std::size_t first_ = 0;
};

}  // namespace truestep::io
