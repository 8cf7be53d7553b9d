// Edits of single bytes seldom drop an argument or change a value's type and leave the rest well
// formed. So half of the edits to a text replace whole words.

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "truestep/rules/text.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

constexpr std::array kOddWords{"",   "0",  "-1",   "1e999", "1e-999", "nan",
                               "[]", "{}", "null", "true",  "\"\"",   "18446744073709551616"};

/// Names and numbers, with any quotes, and single marks. They join to the text.
std::vector<std::string> words_of(std::string_view text) {
  const auto joins = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("\"._+-").find(letter) != std::string_view::npos;
  };
  std::vector<std::string> words;
  for (const char letter : text) {
    if (words.empty() || !joins(letter) || !joins(words.back().back())) words.emplace_back();
    words.back() += letter;
  }
  return words;
}

std::string with_words_replaced(std::string_view text, std::mt19937& random) {
  std::vector<std::string> words = words_of(text);
  const std::size_t at = random() % words.size();
  switch (random() % 4) {
    case 0:
      words[at] = kOddWords[random() % kOddWords.size()];
      break;
    case 1:
      words[at] = words[random() % words.size()];
      break;
    case 2:
      words[at] = std::string(400, '9');  // beyond a double
      break;
    default:  // an item and its separator
      words[at] = words[std::min(at + 1, words.size() - 1)] = "";
  }
  return truestep::join(words, "");
}

bool fuzzes_text() {
  const std::string_view parser = std::getenv("TRUESTEP_FUZZ");  // NOLINT(concurrency-mt-unsafe)
  return parser != "numpy" && parser != "safetensors";
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  std::mt19937 random(seed);
  if (size > 0 && fuzzes_text() && random() % 2 == 0) {
    const std::string text = with_words_replaced({reinterpret_cast<char*>(data), size}, random);
    if (!text.empty() && text.size() <= most) return text.copy(reinterpret_cast<char*>(data), most);
  }
  return LLVMFuzzerMutate(data, size, most);
}
