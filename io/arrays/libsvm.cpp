#include "truestep/io/arrays/libsvm.h"

#include <fmt/core.h>

#include <algorithm>

#include "truestep/io/text/escape.h"
#include "truestep/io/text/text_lines.h"
#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

constexpr auto kNowhere = std::string_view::npos;
// The iterate is dense, and each of its entries and the file's becomes a number of many digits.
constexpr std::int64_t kLargestIndex = 100'000;
constexpr std::uint64_t kMostMebibytes = 64;
constexpr std::size_t kMostHeldMebibytes = 640;
constexpr std::size_t kLongestEntry = 2000;  // a double, written out in full, is shorter

std::string shown(std::string_view word) {
  constexpr std::size_t longest = 60;
  return quote(well_formed(word.substr(0, longest)) + (word.size() > longest ? "..." : ""));
}

/// Removes the next word from `line`.
std::string_view take_word(std::string_view& line) {
  line = trim(line);
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line.remove_prefix(word.size());
  return word;
}

bool is_count(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == kNowhere;
}

/// `what` and `word` say where it stands.
Number decimal_in(std::string_view text, std::string_view what, std::string_view word) {
  if (text.size() > kLongestEntry) {
    throw InputError(fmt::format("{} {} has more than {} characters; round it", what, shown(word),
                                 kLongestEntry));
  }
  try {
    return Number::decimal(text);
  } catch (const InputError&) {
    const char* remedy = text.find(',') != kNowhere
                             ? "write a decimal point, and separate the entries with spaces"
                         : parse_double(text) ? "fill in the value, or drop the row"
                                              : "write a number like 1, -0.5 or 2.5e-3";
    throw InputError(fmt::format("{} {} is not a finite decimal in the range of a double; {}", what,
                                 shown(word), remedy));
  }
}

Number label_from(std::string_view word, std::string_view line) {
  if (line.find_first_of(",;") != kNowhere && line.find(':') == kNowhere) {
    throw InputError(
        "it looks like CSV, or like several labels; write each row as 'label index:value ...', "
        "as scikit-learn's dump_svmlight_file does");
  }
  if (word.find(':') != kNowhere) {
    throw InputError("it starts with " + shown(word) + "; put the row's label first");
  }
  if (word.find(',') != kNowhere) {
    throw InputError(shown(word) +
                     " is several labels; give each row one, with a point for any decimals");
  }
  return decimal_in(word, "the label", word);
}

/// Its column is still the file's index.
Feature feature_from(std::string_view word) {
  const auto colon = word.find(':');
  if (colon == kNowhere) {
    throw InputError(shown(word) + " is not index:value; write each entry like 3:0.5");
  }
  const std::string_view digits = word.substr(0, colon);
  if (!is_count(digits)) {
    throw InputError("the index in " + shown(word) +
                     " is not a whole number; number the features from 0 or from 1");
  }
  const std::optional<double> index = parse_double(digits);
  if (!index || *index > kLargestIndex) {
    throw InputError(
        fmt::format("the index in {} is above {}; renumber the features, or keep fewer",
                    shown(word), kLargestIndex));
  }
  return {static_cast<std::int64_t>(*index),
          decimal_in(word.substr(colon + 1), "the value in", word)};
}

Example example_from(std::string_view line, std::size_t number) {
  std::string_view rest = line;
  Example row{.label = label_from(take_word(rest), line), .line = number};
  for (auto word = take_word(rest); !word.empty(); word = take_word(rest)) {
    if (word.starts_with("qid:") && is_count(word.substr(4))) continue;
    row.features.push_back(feature_from(word));
    if (std::ssize(row.features) > kLargestIndex + 1) break;  // some index appears twice
  }
  row.features.shrink_to_fit();
  std::ranges::sort(row.features, {}, &Feature::column);
  const auto twice = std::ranges::adjacent_find(row.features, {}, &Feature::column);
  if (twice != row.features.end()) {
    throw InputError(
        fmt::format("the index {} appears twice; keep one value, or their sum", twice->column));
  }
  return row;
}

void number_columns(Dataset& data) {
  std::int64_t largest = -1;
  for (const Example& row : data.rows) {
    if (row.features.empty()) continue;
    data.first_index = std::min(data.first_index, row.features.front().column);
    largest = std::max(largest, row.features.back().column);
  }
  if (largest < 0) {
    throw InputError("no row has a feature; write each row as 'label index:value ...'");
  }
  data.columns = largest + 1 - data.first_index;
  for (Example& row : data.rows) {
    for (Feature& feature : row.features) feature.column -= data.first_index;
  }
}

Dataset dataset_in(const std::shared_ptr<const Bytes>& file) {
  if (file->size() > kMostMebibytes << 20) {
    refuse_containers(file->text(0, 32));
    throw InputError(fmt::format(
        "it is larger than {} MiB, too much for exact arithmetic; keep some of its rows, with head",
        kMostMebibytes));
  }
  Dataset data;
  std::size_t held = 0;
  for_each_line(*file, [&](const Line& line) {
    const std::string row = plain_punctuation(line.text.substr(0, line.text.find('#')));
    if (trim(row).empty()) return true;
    held += data.rows.emplace_back(example_from(trim(row), line.number)).bytes();
    if (held <= kMostHeldMebibytes << 20) return true;
    throw InputError(
        fmt::format("the numbers so far take more than {} MiB of memory, too much for exact "
                    "arithmetic; keep fewer rows, with head",
                    kMostHeldMebibytes));
  });
  if (data.rows.empty()) {
    throw InputError("it has no rows; write one 'label index:value ...' on each line");
  }
  number_columns(data);
  return data;
}

}  // namespace

Dataset parse_libsvm(std::string_view text) {
  const auto bytes = std::as_bytes(std::span(text));
  return dataset_in(in_memory({bytes.begin(), bytes.end()}));
}

Dataset read_libsvm(const std::filesystem::path& path) { return dataset_in(open_file(path)); }

}  // namespace truestep::io
