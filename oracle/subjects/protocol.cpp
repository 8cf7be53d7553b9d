#include "truestep/oracle/subjects/protocol.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "truestep/io/text/json_line.h"
#include "truestep/oracle/subjects/external.h"
#include "truestep/rules/text.h"

namespace truestep::oracle::protocol {
namespace {

using nlohmann::json;

// Those that a process can declare.
constexpr auto kDeclarable =
    std::span(kAbilityNames).first<static_cast<std::size_t>(Ability::processes)>();

// A whole number keeps its ".0", so that a reader which infers types sees floats.
void append_number(double value, std::string& text) {
  if (!std::isfinite(value)) {
    text += std::isnan(value) ? R"("NaN")" : value > 0 ? R"("Infinity")" : R"("-Infinity")";
    return;
  }
  std::array<char, 32> digits{};
  const std::string_view shortest(digits.data(),
                                  std::to_chars(digits.begin(), digits.end(), value).ptr);
  text += shortest;
  if (shortest.find_first_of(".e") == std::string_view::npos) text += ".0";
}

/// Puts quotes around NaN and the infinities, as Python or printf writes them.
std::string with_words_quoted(std::string_view line) {
  std::string text;
  bool in_string = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (in_string && line[i] == '\\' && i + 1 < line.size()) {
      text += line[i++];
    } else if (line[i] == '"') {
      in_string = !in_string;
    } else if (!in_string && std::string_view("-NnIi").find(line[i]) != std::string_view::npos) {
      const std::string_view near = line.substr(i, 16);  // no spelling of them is longer
      const std::string_view word = near.substr(0, near.find_first_of(",]} "));
      if (const auto value = parse_double(word); value && !std::isfinite(*value)) {
        append_number(*value, text);
        i += word.size() - 1;
        continue;
      }
    }
    text += line[i];
  }
  return text;
}

}  // namespace

std::string& Writer::begin(std::string_view key) {
  return members_.append(members_.empty() ? "\"" : ", \"").append(key).append("\": ");
}

Writer& Writer::add(std::string_view key, const json& value) {
  begin(key) += io::on_one_line(value);
  return *this;
}

Writer& Writer::add_numbers(std::string_view key, std::span<const double> values) {
  std::string& text = begin(key) += '[';
  for (const double value : values) {
    if (text.back() != '[') text += ',';
    append_number(value, text);
  }
  text += ']';
  return *this;
}

Writer& Writer::add_objects(std::string_view key, const std::vector<Writer>& objects) {
  std::string& text = begin(key) += '[';
  for (const Writer& object : objects) text.append(text.back() == '[' ? "" : ", ") += object.text();
  text += ']';
  return *this;
}

Writer& Writer::add_object(std::string_view key, const Writer& object) {
  begin(key) += object.text();
  return *this;
}

Writer& Writer::merge(const Writer& other) {
  members_.append(members_.empty() ? "" : ", ") += other.members_;
  return *this;
}

json parse(std::string_view line) {
  json object = json::parse(line, nullptr, false);
  if (object.is_discarded()) object = json::parse(with_words_quoted(line), nullptr, false);
  if (!object.is_object()) throw InputError("it is not a JSON object");
  return object;
}

std::vector<double> numbers(const json& object, const std::string& key, std::size_t count) {
  const auto list = object.find(key);
  if (list == object.end()) throw InputError("it has no " + quote(key));
  if (!list->is_array() || list->size() != count) {
    throw InputError(fmt::format("{} is not a flat list of {} numbers", quote(key), count));
  }
  std::vector<double> values;
  values.reserve(count);
  for (const json& entry : *list) {
    std::optional<double> value;
    if (entry.is_string()) value = parse_double(entry.get_ref<const std::string&>());
    if (value && std::isfinite(*value)) value.reset();
    if (entry.is_number()) value = entry.get<double>();
    if (!value)
      throw InputError(fmt::format("entry {} of {} is not a number", values.size(), quote(key)));
    values.push_back(*value);
  }
  return values;
}

std::vector<std::string> words_for(const Capabilities& capabilities) {
  std::vector<std::string> words;
  if (capabilities.tensor_lists) words.emplace_back("tensor_lists");
  if (capabilities.settable_state) words.emplace_back("loads_state");
  for (std::size_t k = 0; k < kDeclarable.size(); ++k) {
    if (capabilities.has(static_cast<Ability>(k))) words.emplace_back(kDeclarable[k]);
  }
  return words;
}

// A word that is not known is left alone: it may be a later version's.
void opt_in(const json& words, Capabilities& capabilities) {
  if (!words.is_array() && !words.is_object())
    throw InputError("'capabilities' is not a list of words");
  const auto has = [&](std::string_view word) {
    if (words.is_object()) return words.contains(word) && words[std::string(word)] == true;
    return std::ranges::any_of(words, [&](const json& entry) {
      return entry.is_string() && entry.get_ref<const std::string&>() == word;
    });
  };
  capabilities.tensor_lists = has("tensor_lists");
  capabilities.settable_state = has("loads_state");
  for (std::size_t k = 0; k < kDeclarable.size(); ++k) {
    if (has(kDeclarable[k])) capabilities.abilities.insert(static_cast<Ability>(k));
  }
}

}  // namespace truestep::oracle::protocol
