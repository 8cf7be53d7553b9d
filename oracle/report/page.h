#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "truestep/rules/text.h"

namespace truestep::oracle {

/// A report for a terminal: labels on the left, and text beside them.
class Page {
 public:
  explicit Page(std::size_t margin = 15) : margin_(margin) {}

  /// Text is folded to 100 columns. Text under the same label leaves it empty.
  void add(std::string_view label, std::string_view text) {
    constexpr std::size_t width = 100;
    std::string line(label);
    if (line.size() < margin_) line.resize(margin_ - 1, ' ');
    for (const std::string& word : split(printable(text), ' ')) {
      if (line.size() >= margin_ && line.size() + 1 + word.size() > width) {
        text_ += std::exchange(line, std::string(margin_ - 1, ' ')) + "\n";
      }
      line += " " + word;
    }
    text_ += line + "\n";
  }
  /// One line, however long, so that it can be counted on and copied.
  void add_unfolded(std::string label, std::string_view text) {
    label.resize(std::max(margin_ - 1, label.size()), ' ');
    text_ += label + " " + printable(text) + "\n";
  }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::size_t margin_;
  std::string text_;
};

}  // namespace truestep::oracle
