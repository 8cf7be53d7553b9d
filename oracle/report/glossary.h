#pragma once

// What the words of a report mean, for the HTML page to say in place.

#include <set>
#include <string>
#include <string_view>

namespace truestep::oracle {

/// What a row with this label tells, or nothing if that is plain.
std::string_view meaning_of_label(std::string_view label);

/// What the cases of a probe's family try.
std::string_view meaning_of_family(std::string_view family);

/// Escapes text for HTML, and gives each term its meaning where the page first uses it.
class Glossary {
 public:
  std::string explained(std::string_view text);

 private:
  std::set<std::string_view> used_;
};

}  // namespace truestep::oracle
