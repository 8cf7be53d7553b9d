#include "truestep/rules/shapes.h"

#include <algorithm>

#include "truestep/rules/error.h"
#include "truestep/rules/rule_values.h"
#include "truestep/rules/text.h"

namespace truestep {

ShapePattern parse_shape(std::string_view text) try {
  std::string plain = lower_case(trim(plain_punctuation(text)));
  std::ranges::replace(plain, 'x', ',');
  std::vector<std::string> lengths = rule_values::list(plain);
  if (lengths.size() == 2 && lengths.back().empty()) lengths.pop_back();  // Python's (64,)
  ShapePattern shape;
  for (const std::string& length : lengths) {
    shape.push_back(length == "any" || length == "none"
                        ? kAnyLength
                        : static_cast<std::size_t>(rule_values::positive_integer(length)));
  }
  return shape;
} catch (const InputError& error) {
  throw InputError("in the shape " + quote(text) + ", " + error.what() +
                   "; write one like 64,32 or any,any");
}

bool is_among(std::span<const ShapePattern> patterns, std::span<const std::size_t> shape) {
  const auto allows = [](std::size_t wanted, std::size_t length) {
    return wanted == kAnyLength || wanted == length;
  };
  return patterns.empty() || std::ranges::any_of(patterns, [&](const ShapePattern& pattern) {
           return std::ranges::equal(pattern, shape, allows);
         });
}

std::string in_words(std::span<const ShapePattern> patterns) {
  std::vector<std::string> shapes;
  for (const ShapePattern& pattern : patterns) {
    std::vector<std::string> lengths;
    for (const std::size_t length : pattern)
      lengths.push_back(length == kAnyLength ? "any" : std::to_string(length));
    shapes.push_back("[" + join(lengths, ", ") + "]");
  }
  return join(shapes, " and ");
}

}  // namespace truestep
