#pragma once

// How each framework writes a schedule, clipping, and a mask on the decay. One pattern serves both
// to read pasted code and to write it.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace truestep {

enum class Idiom : std::uint8_t {
  schedule,
  rate,  ///< a schedule that the framework has no class for, as an expression of `step`
  clipping,
  mask,
};

/// Words of a rule string, by their keys.
using RuleWords = std::map<std::string, std::string>;

/// What the code says, if it is one of the framework's patterns with numbers in it.
std::optional<RuleWords> read_idiom(std::string_view framework, Idiom idiom, std::string_view code);

/// Code that says just these words, whose values are written as Python's.
std::optional<std::string> write_idiom(std::string_view framework, Idiom idiom,
                                       const RuleWords& words);

}  // namespace truestep
