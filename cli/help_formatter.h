#pragma once

#include <CLI/CLI.hpp>

#include "truestep/rules/text.h"

namespace truestep::cli {

/// Lists an option as `--seed SEED`, with its text wrapped and its default at the end.
class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() { column_width(kNames); }

  std::string make_option_opts(const CLI::Option* option) const override {
    if (option->get_positional() || option->get_expected_min() == 0) return "";
    std::string value = option->get_single_name();
    for (char& letter : value) letter = static_cast<char>(std::toupper(letter));
    return " " + value;
  }

  std::string make_option_desc(const CLI::Option* option) const override {
    std::string text = option->get_description();
    if (!option->get_default_str().empty()) text += " (default: " + option->get_default_str() + ")";
    if (option->get_required()) text += " (required)";
    std::vector<std::string> lines;
    for (const std::string& word : split(text, ' ')) {
      if (lines.empty() || kNames + lines.back().size() + word.size() >= kWidth) {
        lines.push_back(word);
      } else {
        lines.back() += " " + word;
      }
    }
    return join(lines, "\n");
  }

 private:
  static constexpr std::size_t kNames = 30, kWidth = 100;
};

}  // namespace truestep::cli
