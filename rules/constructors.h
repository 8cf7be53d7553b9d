#pragma once

// The Python call that builds each named rule, from rules/library/constructors.txt.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace truestep {

struct Constructor {
  struct Argument {
    enum class Role : std::uint8_t {
      word,        ///< it is a word of the rule string
      parameters,  ///< the tensors, or groups of them
      mask,        ///< which tensors are decayed
      idle,        ///< no value of it changes the rule
      fixed,       ///< the rule holds only at one of `values`
    };

    std::string name;
    Role role = Role::word;
    /// What a word sets, as the target of an alias does: "lr", "beta1,beta2", "-beta2_power".
    std::string meaning;
    /// Of an idle argument, the value that written code gives it, if it needs one.
    std::vector<std::string> values;
    bool is_positional = true;
    bool zero_is_none = false;
  };

  std::string rule;  ///< torch.adamw
  std::string path;  ///< torch.optim.AdamW
  /// Whose schedules and clipping go with it: torch, optax, keras, or none.
  std::string framework;
  std::vector<Argument> arguments;
  /// Each is conditions, such as `nesterov` and `momentum=0`, that the library refuses together.
  std::vector<std::vector<std::string>> refusals;
  /// Statements that must follow the call.
  std::vector<std::string> statements;

  [[nodiscard]] const Argument* argument_called(std::string_view name) const;
  [[nodiscard]] const Argument* argument_for(Argument::Role role) const;
};

/// By their rules' names.
const std::map<std::string, Constructor, std::less<>>& constructors();

/// Null for a rule that no Python call builds.
const Constructor* constructor_of(std::string_view rule);

}  // namespace truestep
