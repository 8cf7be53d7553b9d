#pragma once

#include "truestep/python/native/core.h"

namespace truestep::python {

/// A float is the binary number that it holds, and a string is a decimal.
using Numerals = std::vector<std::variant<double, std::string>>;

inline std::vector<Number> numbers_of(const Numerals& given) {
  std::vector<Number> numbers;
  for (const auto& one : given) {
    const auto* text = std::get_if<std::string>(&one);
    numbers.push_back(text ? Number::decimal(*text) : Number::binary(std::get<double>(one)));
  }
  return numbers;
}

}  // namespace truestep::python
