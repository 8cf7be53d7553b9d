#include "truestep/rules/unknown_dialect.h"

#include <algorithm>
#include <array>

#include "truestep/rules/dialects.h"
#include "truestep/rules/library.h"
#include "truestep/rules/rule_to_solve.h"
#include "truestep/rules/text.h"

namespace truestep {
namespace {

/// Algorithms that are an option of another rule.
constexpr std::array<std::pair<std::string_view, std::string_view>, 2> kRulesByOption{{
    {"torch.amsgrad", "torch.adam amsgrad=true"},
    {"keras.amsgrad", "keras.adam amsgrad=true"},
}};

std::string_view algorithm_of(std::string_view name) { return name.substr(name.rfind('.') + 1); }

std::string without_punctuation(std::string_view text) {
  std::string letters(text);
  std::erase_if(letters,
                [](char c) { return std::string_view(".-_:/").find(c) != std::string_view::npos; });
  return letters;
}

/// New optimizers are named by adding a letter to an old name, or by changing one of a short name:
/// RAdam, AdamP, Adan. So a slip is only a letter dropped, doubled or swapped with the next, or
/// one that is wrong or extra inside a long name.
bool is_slip_for(std::string_view typed, std::string_view name) {
  if (typed == name) return false;
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(typed, name).in1 - typed.begin());
  const bool is_long = name.size() > 6;
  if (typed.size() + 1 == name.size()) return typed.substr(at) == name.substr(at + 1);
  if (typed.size() == name.size() + 1) {
    return typed.substr(at + 1) == name.substr(at) && at > 0 &&
           (typed[at] == typed[at - 1] || (is_long && at < name.size()));
  }
  if (typed.size() != name.size()) return false;
  if (typed.substr(at + 1) == name.substr(at + 1)) return is_long;
  return typed[at] == name[at + 1] && typed[at + 1] == name[at] &&
         typed.substr(at + 2) == name.substr(at + 2);
}

/// The last of the parts that names a library of ours, as in tf.keras.optimizers.
std::string_view library_among(const std::vector<std::string>& parts) {
  for (std::size_t k = parts.size(); k-- > 0;) {
    for (const Dialect& dialect : all_dialects()) {
      if (parts[k] == dialect.source() || is_slip_for(parts[k], dialect.source()))
        return dialect.source();
    }
  }
  return {};
}

template <class Condition>
std::vector<std::string> dialects_where(const Condition& holds) {
  std::vector<std::string> names;
  for (const Dialect& dialect : all_dialects()) {
    if (holds(dialect)) names.emplace_back(dialect.name);
  }
  return names;
}

bool is_known(const std::string& algorithm) {
  return std::ranges::any_of(all_dialects(), [&](const Dialect& dialect) {
    return without_punctuation(algorithm_of(dialect.name)) == algorithm;
  });
}

/// The rules for this algorithm in the library; without one, those of the common libraries, or else
/// any.
std::vector<std::string> rules_for(const std::string& algorithm, std::string_view library) {
  const bool is_spelt_right = is_known(algorithm);
  const auto is_meant = [&](const Dialect& dialect) {
    if (!library.empty() && dialect.source() != library) return false;
    const std::string name = without_punctuation(algorithm_of(dialect.name));
    return is_spelt_right ? algorithm == name : is_slip_for(algorithm, name);
  };
  const auto common =
      dialects_where([&](const Dialect& d) { return d.is_common() && is_meant(d); });
  return common.empty() ? dialects_where(is_meant) : common;
}

std::string advice_for(const std::string& name) {
  const auto ask = [](const std::vector<std::string>& names) {
    return "; did you mean " + join(names, " or ") + "?";
  };
  const auto respelt = dialects_where([&](const Dialect& dialect) {
    return without_punctuation(dialect.name) == without_punctuation(name);
  });
  if (!respelt.empty()) return ask(respelt);
  if (without_punctuation(algorithm_of(name)) == without_punctuation(algorithm_of(kFullAdaGrad)))
    return ask({std::string(kFullAdaGrad)});

  std::vector<std::string> path = split(name, '.');
  const std::string algorithm = without_punctuation(path.back());
  path.pop_back();
  const std::string library(library_among(path));
  for (const auto& [other_name, rule] : kRulesByOption) {
    if (other_name == library + "." + algorithm) return ask({std::string(rule)});
  }
  const std::vector<std::string> meant = rules_for(algorithm, library);
  if (!meant.empty() && (path.empty() || !library.empty())) return ask(meant);

  std::string advice = ": there is no rule for that.";
  if (is_known(algorithm)) {
    return advice +
           " Other libraries' versions, which may differ: " + join(rules_for(algorithm, ""), ", ") +
           ".";
  }
  std::vector<std::string> own;
  for (const Dialect& dialect : all_dialects()) {
    if (dialect.source() == library) own.emplace_back(algorithm_of(dialect.name));
  }
  if (!own.empty()) advice += " For " + library + " there are only " + join(own, ", ") + ".";
  return advice;
}

}  // namespace

std::string unknown_dialect_message(std::string_view name) {
  if (name == kFullAdaGrad)
    return "only `solve` takes " + quote(name) +
           ": its H is a full matrix, which formulas, the oracle and the kernels do not have";
  if (const auto reason = why_not_modelled(name))
    return "there is no rule for " + quote(name) + ", since " + *reason;
  return "unknown rule " + quote(name) + advice_for(lower_case(name)) +
         " `truestep rules` lists them all";
}

}  // namespace truestep
