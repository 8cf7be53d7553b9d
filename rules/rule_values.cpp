#include "truestep/rules/rule_values.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "truestep/rules/error.h"
#include "truestep/rules/spellings.h"
#include "truestep/rules/text.h"

namespace truestep::rule_values {
namespace {

Number bound(std::string_view text) {
  const std::optional<double> value = parse_double(text);
  return value && std::isinf(*value) ? Number::binary(*value) : Number::decimal(text);
}

void validate(const Constraint& set) {
  const auto require = [](bool condition, const char* form) {
    if (!condition) throw InputError(std::string("write this set as ") + form);
  };
  const std::vector<Number>& n = set.numbers;
  const auto non_zero = [](const Number& number) { return number.value() != 0; };
  switch (set.kind) {
    case SetKind::box:
      require(n.size() == 2 && n[1].value() - n[0].value() >= 0, "box(low,high) with low <= high");
      break;
    case SetKind::ball:
      require(n.size() == 1 && n[0].value() > 0, "ball(radius) with radius > 0");
      break;
    case SetKind::half_space:
      require(n.size() >= 2 && std::any_of(n.begin(), n.end() - 1, non_zero),
              "halfspace(a1,...,ad,b), for a.x <= b with a non-zero");
      break;
    case SetKind::everything:
    case SetKind::simplex:
      require(n.empty(), "a bare word, without numbers");
      break;
  }
}

}  // namespace

std::size_t choice(std::string_view text, std::span<const std::string_view> words) {
  const auto found = std::ranges::find(words, lower_case(text));
  if (found != words.end()) return static_cast<std::size_t>(found - words.begin());
  const std::vector<std::string> names(words.begin(), words.end());
  throw InputError("unknown value " + quote(text) + "; did you mean " + nearest(text, names) +
                   "? The values are " + join(names, ", "));
}

bool boolean(std::string_view text) {
  if (text == "0" || text == "1") return text == "1";
  return choice(text, spellings::kBoolean) == 1;
}

std::int64_t positive_integer(std::string_view text) {
  std::int64_t value = 0;
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end || value < 1) {
    throw InputError(quote(text) + " is not a whole number of at least 1");
  }
  return value;
}

std::size_t axis_value(std::string_view text, const Axis& axis) {
  std::vector<std::string_view> names;
  for (const AxisValue& value : axis.values) {
    if (text == value.alias) return names.size();
    names.push_back(value.name);
  }
  return choice(text, names);
}

void resolve_alias(std::string& key, std::string& value) {
  // A long double keeps 18 digits, so the result is exact for a decimal of up to 17. After 1 - a,
  // those are 18 places from the point.
  const auto convert = [&](std::string plain, long double offset, long double factor) {
    std::istringstream text(Number::decimal(value).text());  // libc++ has no such from_chars
    text.imbue(std::locale::classic());
    long double number = 0;
    text >> number;
    number = offset + factor * number;
    if (offset != 0) number = std::round(number * 1e18L) / 1e18L;
    std::array<char, 48> digits{};
    const auto end =
        std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general, 18);
    value.assign(digits.begin(), end.ptr);
    key = std::move(plain);
  };
  if (key.starts_with('-')) return convert(key.substr(1), 0, -1);
  if (key.starts_with("1-")) return convert(key.substr(2), 1, -1);
  if (key.ends_with("/2")) return convert(key.substr(0, key.size() - 2), 0, 2);
}

std::vector<std::string> list(std::string_view text) {
  if ((text.starts_with('(') && text.ends_with(')')) ||
      (text.starts_with('[') && text.ends_with(']'))) {
    text = text.substr(1, text.size() - 2);
  }
  return split(text, ',');
}

Constraint constraint(std::string_view text) {
  const auto open = text.find('(');
  Constraint set;
  set.kind = static_cast<SetKind>(choice(text.substr(0, open), spellings::kSet));
  if (open != std::string_view::npos) {
    for (const std::string& item : list(text.substr(open))) {
      set.numbers.push_back(set.kind == SetKind::box ? bound(item) : Number::decimal(item));
    }
  }
  validate(set);
  return set;
}

}  // namespace truestep::rule_values
