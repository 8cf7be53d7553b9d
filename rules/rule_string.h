#pragma once

#include <string>
#include <string_view>

#include "truestep/rules/rule.h"

namespace truestep {

/// Reads a rule such as "torch.adamw lr=1e-3 weight_decay=0.1". Throws InputError, with the
/// nearest valid spelling, for an unknown name, key or value.
/// A name that ends in .rule is the path of a formula. A formula's text may also stand in braces,
/// after such a name or none: "{settings lr=1\nx = x - lr * g} lr=0.1".
Rule parse_rule(std::string_view text);

/// The same for a string that came in a file or a message, and so must not make us open a file.
/// `formula` is the text that came with it, if any did.
Rule parse_carried_rule(std::string_view text, std::optional<std::string_view> formula = {});

/// The complete rule string, defaults included. parse_rule reads it back as the same rule.
std::string to_string(const Rule& rule);
/// The same, with a formula's text even if it is from a file.
std::string to_self_contained_string(const Rule& rule);
/// The same, with a formula's name alone. This is what reports show.
std::string to_short_string(const Rule& rule);

std::string to_string(const Constraint& set);

/// The words for its options, axes, schedules and set, each after a blank.
std::string words_of_choices(const Rule& rule);

/// Each after a blank.
std::string words_of(const Codec& codec);

}  // namespace truestep
