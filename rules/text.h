#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace truestep {

/// `text` made safe for a terminal: control characters, bidirectional ones too, and bytes that are
/// not UTF-8 are written as \xNN or \uNNNN.
std::string printable(std::string_view text);

/// `text` made printable, shortened if very long, and put in single quotes.
std::string quote(std::string_view text);

/// `text` with a word processor's spaces, minus signs and quotes as ASCII's, and no invisible
/// marks.
std::string plain_punctuation(std::string_view text);

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);

/// The trimmed pieces between separators; empty pieces are kept.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// The candidate at the least edit distance from `word`. There must be at least one.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace truestep
