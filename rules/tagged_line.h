#pragma once

#include <algorithm>

#include "truestep/rules/text.h"

namespace truestep {

/// A line of a file in rules/library. One that begins with [torch optax.lamb] is for those alone.
struct TaggedLine {
  explicit TaggedLine(std::string_view line) : text(line) {
    if (!line.starts_with('[')) return;
    const std::size_t end = line.find(']');
    tags = split(line.substr(1, end - 1), ' ');
    text = trim(line.substr(end + 1));
  }

  [[nodiscard]] bool belongs_to(std::string_view name) const {
    return tags.empty() || std::ranges::count(tags, name) > 0 ||
           std::ranges::count(tags, name.substr(0, name.find('.'))) > 0;
  }

  std::vector<std::string> tags;
  std::string text;
};

}  // namespace truestep
