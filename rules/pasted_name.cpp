#include "truestep/rules/pasted_name.h"

#include <array>

#include "truestep/rules/constructors.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/error.h"
#include "truestep/rules/rule_words.h"
#include "truestep/rules/text.h"

namespace truestep {
namespace {

/// How libraries are usually imported. Each is tried in turn, on what those before it left.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kUsualImports{{
    {"tensorflow.", "tf."},
    {"tf.keras.", "keras."},
    {"tf.optimizers.", "keras.optimizers."},
    {"optimizers.", "keras.optimizers."},
    {"optim.", "torch.optim."},
    {"th.", "torch."},
    {"bnb.", "bitsandbytes."},
    {"bitsandbytes.optim.paged", "bitsandbytes.optim."},  // paging changes no value
    {"mx.", "mlx."},
}};

std::string class_in(std::string_view path) { return lower_case(path.substr(path.rfind('.') + 1)); }

[[noreturn]] void refuse_a_bare_name(std::string_view callee) {
  std::vector<std::string> paths;
  for (const auto& [rule, constructor] : constructors()) {
    if (class_in(constructor.path) == class_in(callee))
      paths.insert(
          constructor.framework == rule.substr(0, rule.find('.')) ? paths.begin() : paths.end(),
          constructor.path);
  }
  throw InputError(quote(callee) +
                   " is ambiguous: libraries give one name to optimizers that differ. Write the "
                   "library's name before it" +
                   (paths.empty() ? "; `truestep rules` lists those that have rules"
                                  : ": " + join(paths, ", ")));
}

}  // namespace

std::string full_path_of(std::string_view callee) {
  std::string path = lower_case(callee);
  for (const auto& [imported, meant] : kUsualImports) {
    if (path.starts_with(imported)) path.replace(0, imported.size(), meant);
  }
  return path;
}

std::string rule_built_by(std::string_view callee) {
  if (callee.find('.') == std::string_view::npos) refuse_a_bare_name(callee);
  std::string path = full_path_of(callee);
  if (path.starts_with("bitsandbytes.") && path.ends_with("32bit")) path.resize(path.size() - 5);
  const std::string library = path.substr(0, path.find('.') + 1);
  // Keras 2's legacy classes have the names of today's, and other steps.
  if (path.find(".legacy.") == std::string::npos) {
    for (const auto& [rule, constructor] : constructors()) {
      if (rule.starts_with(library) && class_in(constructor.path) == class_in(path)) return rule;
    }
  }
  return std::string(find_dialect(rule_words(path)[0]).name);
}

}  // namespace truestep
