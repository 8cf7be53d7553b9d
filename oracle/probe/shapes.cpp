#include "truestep/oracle/probe/shapes.h"

#include <algorithm>
#include <cmath>

#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/error.h"

namespace truestep::oracle {
namespace {

double fixed_elements(const ShapePattern& pattern) {
  double count = 1;
  for (const std::size_t length : pattern)
    count *= length == kAnyLength ? 1 : static_cast<double>(length);
  return count;
}

/// Its free axes grow from the first to the last, and none is so short that a library would take
/// the tensor for a vector.
io::Shape filled(ShapePattern pattern, std::size_t size) {
  constexpr double shortest = 4;
  double left = static_cast<double>(size) / fixed_elements(pattern);
  auto free = std::ranges::count(pattern, kAnyLength);
  const double least = size == 0 ? 1 : free > 1 ? shortest : 1;
  for (std::size_t& length : pattern) {
    if (length != kAnyLength) continue;
    const double even = std::pow(left, 1 / static_cast<double>(free));
    const double chosen = --free == 0 ? std::max(std::ceil(left), size == 0 ? 0 : least + 1)
                                      : std::max(std::floor(0.87 * even), least);
    length = static_cast<std::size_t>(chosen);
    left /= chosen;
  }
  return pattern;
}

}  // namespace

io::Shape nearest_among(std::span<const ShapePattern> patterns, const io::Shape& shape) {
  if (is_among(patterns, shape)) return shape;
  const std::size_t size = io::count_elements(shape);
  std::vector<io::Shape> shapes;
  for (const ShapePattern& pattern : patterns) shapes.push_back(filled(pattern, size));
  return std::ranges::min(shapes, {}, [&](const io::Shape& one) {
    const std::size_t own = io::count_elements(one);
    return std::pair(one.size() != shape.size(), std::max(own, size) - std::min(own, size));
  });
}

std::vector<io::Shape> miniatures_of(std::span<const ShapePattern> patterns) {
  constexpr std::size_t most_elements = 64, least_halved = 8;
  std::vector<io::Shape> shapes;
  for (const ShapePattern& pattern : patterns) {
    for (const io::Shape& wanted : {io::Shape{5, 4}, {4, 6}}) {
      io::Shape shape = nearest_among({&pattern, 1}, wanted);
      while (io::count_elements(shape) > most_elements && std::ranges::max(shape) >= least_halved) {
        for (std::size_t& length : shape) length = length > 2 ? (length + 1) / 2 : length;
      }
      if (std::ranges::count(shapes, shape) == 0) shapes.push_back(shape);
    }
  }
  return shapes;
}

void require_small(std::span<const ShapePattern> patterns) {
  for (const ShapePattern& pattern : patterns) {
    if (fixed_elements(pattern) <= kLargestGivenShape && pattern.size() <= 6) continue;
    throw InputError("the shape " + in_words({&pattern, 1}) +
                     " is too large: a probe takes up to " + grouped(kLargestGivenShape) +
                     " elements and 6 axes");
  }
}

}  // namespace truestep::oracle
