#pragma once

// The pieces of the JSON-lines protocol that both of its ends need. docs/subjects.md describes it.

#include <nlohmann/json.hpp>
#include <span>
#include <string>

#include "truestep/rules/spellings.h"
#include "truestep/rules/subject.h"

namespace truestep::oracle::protocol {

inline constexpr int kVersion = 1;
inline constexpr spellings::Words<7> kLayouts{"contiguous", "transposed", "sliced", "channels_last",
                                              "misaligned", "huge",       "large"};

/// Writes one object. Long lists of numbers are the bulk of it, so no tree is built for them.
class Writer {
 public:
  Writer& add(std::string_view key, const nlohmann::json& value);
  Writer& add_numbers(std::string_view key, std::span<const double> values);
  Writer& add_objects(std::string_view key, const std::vector<Writer>& objects);
  Writer& add_object(std::string_view key, const Writer& object);
  /// Adds every member of another object.
  Writer& merge(const Writer& other);
  [[nodiscard]] std::string text() const { return "{" + members_ + "}"; }

 private:
  std::string& begin(std::string_view key);

  std::string members_;
};

/// Also takes NaN and the infinities as bare words. Throws InputError unless it is one object.
nlohmann::json parse(std::string_view line);

/// Throws InputError, naming `key`, unless it holds a flat list of that many numbers.
std::vector<double> numbers(const nlohmann::json& object, const std::string& key,
                            std::size_t count);

/// The words of a reply's "capabilities", and back.
std::vector<std::string> words_for(const Capabilities& capabilities);
void opt_in(const nlohmann::json& words, Capabilities& capabilities);

}  // namespace truestep::oracle::protocol
