#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "truestep/rules/rule.h"

namespace truestep {

/// One optimizer as one source defines it. The lists are words of the form key=value.
struct Dialect {
  std::string_view name;
  std::string_view summary;
  Axes axes;
  /// Every setting and option that it takes, with its default; `lr=` has none.
  std::string_view defaults;
  /// The source's own spellings: alias=canonical. An alias may stand for a pair (a,b), for -a, 1-a
  /// or a/2, or for options that it turns on by name (off|option|option).
  std::string_view aliases;
  /// The source's own names for its state: name=slot.
  std::string_view state_names;
  /// It stores -b for the momentum buffer b.
  bool negates_buffer = false;
  /// It is a document's own statement, or a test runs it against its library.
  bool tested = true;
  /// The formula that this describes, unless it is on the axes.
  const formula::Formula* typed = nullptr;
  /// The words of the profile that it has unless a rule string gives others.
  std::string_view profile;

  [[nodiscard]] std::string_view source() const { return name.substr(0, name.find('.')); }
  /// A step with momentum 0 leaves the buffer alone and ignores dampening.
  [[nodiscard]] bool skips_zero_momentum() const {
    return source() == "torch" || source() == "mlx" || name == "burn.rmsprop" ||
           name == "timm.rmsproptf";
  }

  /// It is of the documents, or of a library that most users will know.
  [[nodiscard]] bool is_common() const {
    return source() == "paper" || source() == "torch" || source() == "optax" ||
           source() == "keras" || source() == "sklearn";
  }

  /// State that is narrower than the parameter meets its decay factor in its own format.
  [[nodiscard]] bool multiplies_in_state_format() const { return source() == "optax"; }

  /// What a report must add about this row; empty if it is tested.
  [[nodiscard]] std::string caveat() const;

  [[nodiscard]] bool takes(std::string_view canonical_key) const;
  /// The canonical spelling of `key`, which is `key` itself unless it is one of the aliases.
  [[nodiscard]] std::string canonical(std::string_view key) const;
  /// What `key` stands for as an alias, even where it is a canonical name too.
  [[nodiscard]] std::optional<std::string> alias_target(std::string_view key) const;
  /// The state that a canonical name, or one of the source's own, stands for.
  [[nodiscard]] std::optional<Slot> slot_named(std::string_view state_name) const;
};

/// Those that are points on the axes, which the kernels and the claims take.
const std::vector<Dialect>& axes_dialects();
/// Points on the axes whose profiles have a codec.
const std::vector<Dialect>& quantised_dialects();

/// Both, and the library's formulas.
const std::vector<Dialect>& all_dialects();

/// Throws InputError with the nearest name if there is no such dialect.
const Dialect& find_dialect(std::string_view name);

/// The named rule's, or that which a typed rule's declarations make.
const Dialect& dialect_of(const Rule& rule);

struct Assignment {
  std::string key;
  std::string value;
};

/// The words of one of a dialect's lists.
std::vector<Assignment> entries(std::string_view list);

/// Moves the axis that a true-or-false option controls. Returns false if there is no such option.
bool apply_option(Axes& axes, std::string_view option, bool on);

/// The dialect's axes under the rule's options, before any `axis.` override.
Axes dialect_axes(const Rule& rule);

/// Whether the setting may be given: the dialect has it, or overridden axes read it.
bool accepts(const Rule& rule, Setting setting);

}  // namespace truestep
