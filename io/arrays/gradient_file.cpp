#include "truestep/io/arrays/gradient_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "truestep/io/text/text_lines.h"
#include "truestep/rules/error.h"
#include "truestep/rules/rule_values.h"
#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

using Gradient = std::vector<Number>;

Number gradient_entry(std::string_view text) {
  constexpr std::size_t longest = 2000;
  if (text.size() > longest)
    throw InputError(fmt::format("a number may have {} characters at most", longest));
  return Number::decimal(text);
}

void require_room_for(std::int64_t times, std::int64_t numbers, std::int64_t held) {
  if (times <= (GradientList::kMostNumbers - held) / numbers) return;
  throw InputError(
      fmt::format("there may be {} numbers at most; one period is enough, since the "
                  "gradients are repeated",
                  GradientList::kMostNumbers));
}

void append_gradient(GradientList& list, const Gradient& gradient, std::int64_t times = 1) {
  if (list.numbers.empty()) list.dimension = std::ssize(gradient);
  if (std::ssize(gradient) != list.dimension) {
    throw InputError(fmt::format("this gradient has dimension {}, and those before it have {}",
                                 gradient.size(), list.dimension));
  }
  require_room_for(times, list.dimension, std::ssize(list.numbers));
  while (times-- > 0) list.numbers.insert(list.numbers.end(), gradient.begin(), gradient.end());
}

/// The words between blanks, and each comma and bracket.
std::vector<std::string_view> gradient_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size())))
    words.push_back(text.substr(0, std::max<std::size_t>(text.find_first_of(" \t,()[]"), 1)));
  return words;
}

Gradient gradient_on_a_line(std::string_view text) {
  std::vector<std::string> items = rule_values::list(text);
  Gradient gradient;
  for (const std::string& item : items) {
    const std::vector<std::string_view> words = gradient_words(item);
    if (items.size() > 1 && (words.size() > 1 || item.find(';') != std::string::npos))
      throw InputError("write decimal points, and either commas or blanks between the numbers");
    if (words.empty()) throw InputError("a number is missing; write 0 for none");
    for (const std::string_view word : words) gradient.push_back(gradient_entry(word));
  }
  return gradient;
}

/// What follows the g = of a witness.
class WitnessList {
 public:
  explicit WitnessList(std::string_view text) : words_(gradient_words(text)) {}

  GradientList read(bool expects_vectors) && {
    GradientList list;
    do {
      if (!list.numbers.empty() && take("repeated")) break;
      const Gradient gradient = take("(") ? bracketed() : Gradient{gradient_entry(next())};
      std::int64_t times = 1;
      if (take("(")) {
        times = rule_values::positive_integer(next());
        expect({"times", ")"});
      }
      append_gradient(list, gradient, times);
    } while (take(","));
    if (at_ < words_.size())
      throw InputError(quote(next()) +
                       " follows the list; keep only the part that begins with g =");
    if (is_a_period_ || (list.steps() == 1 && !expects_vectors)) list.dimension = 1;
    return list;
  }

 private:
  /// (a, b, c), or (a in 5 coordinates), or (a, b, ..., b) in periods of 9 steps.
  Gradient bracketed() {
    Gradient numbers{gradient_entry(next())};
    const auto fill = [&] {
      const std::int64_t count = rule_values::positive_integer(next());
      require_room_for(count, 1, 0);
      numbers.resize(count, Number(numbers.back()));
    };
    if (take("in")) {
      fill();
      expect({"coordinates"});
    }
    while (take(",")) {
      if (take("...")) {
        expect({",", numbers.back().text(), ")", "in", "periods", "of"});
        fill();
        expect({"steps"});
        is_a_period_ = true;
        return numbers;
      }
      numbers.push_back(gradient_entry(next()));
    }
    expect({")"});
    return numbers;
  }

  std::string_view next() {
    if (at_ == words_.size()) throw InputError("the list is cut short");
    return words_[at_++];
  }
  bool take(std::string_view word) {
    return at_ < words_.size() && words_[at_] == word && ++at_ > 0;
  }
  void expect(std::initializer_list<std::string_view> words) {
    for (const std::string_view word : words) {
      if (!take(word))
        throw InputError(quote(next()) + " stands where " + quote(word) + " should come");
    }
  }

  std::vector<std::string_view> words_;
  std::size_t at_ = 0;
  bool is_a_period_ = false;
};

}  // namespace

GradientList read_gradients(const std::string& path, bool expects_vectors) {
  constexpr std::size_t longest_witness = 16 << 20;
  GradientList list;
  std::optional<std::string> witness;  // a report wraps it, so it runs to the end of the file
  for_each_line(*open_file(path), [&](const Line& line) {
    const std::string plain = plain_punctuation(line.text.substr(0, line.text.find('#')));
    const std::string_view text = trim(plain);
    if (text.empty()) return true;
    if (witness) {
      if (witness->append(" ").append(text).size() > longest_witness)
        throw InputError("the list is too long; write one gradient on each line, without g =");
    } else if (list.numbers.empty() && text[0] == 'g' && trim(text.substr(1)).starts_with('=')) {
      witness = text.substr(text.find('=') + 1);
    } else {
      append_gradient(list, gradient_on_a_line(text));
    }
    return true;
  });
  if (witness) return WitnessList(*witness).read(expects_vectors);
  if (list.numbers.empty()) throw InputError("the file has no gradients");
  return list;
}

}  // namespace truestep::io
