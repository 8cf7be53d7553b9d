#include "truestep/rules/pasted_groups.h"

#include <algorithm>
#include <map>
#include <set>

#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep {
namespace {

using PastedGroup = std::map<std::string, std::string>;

constexpr std::string_view kOneRuleForEachGroup =
    " A rule has one value for each setting: write `params` there, and give one group's settings "
    "as "
    "arguments. If the groups only spare biases and norms from decay, write decay_min_rank=2 after "
    "the call. In Python, diff and watch take the optimizer itself, with all its groups";

std::optional<PastedGroup> group_in(const std::string& text) {
  PastedGroup group;
  if (const auto call = python_text::call_in(text); call && call->callee == "dict") {
    for (const auto& [key, value] : call->arguments) group[key] = value;
    return group.contains("") ? std::nullopt : std::optional(group);
  }
  const auto items = python_text::items_in(text, "{}");
  if (!items) return std::nullopt;
  for (const std::string_view item : *items) {
    const std::size_t colon = python_text::find_outside(item, ':');
    if (colon == std::string_view::npos) return std::nullopt;
    group[python_text::bare(trim(item.substr(0, colon)))] = trim(item.substr(colon + 1));
  }
  return group;
}

/// None if the text is plain parameters.
std::vector<PastedGroup> groups_in(const std::string& text) {
  std::vector<PastedGroup> groups;
  const auto items = python_text::items_in(text, text.starts_with('(') ? "()" : "[]");
  for (const std::string& item : items.value_or(std::vector<std::string>{})) {
    if (std::optional<PastedGroup> group = group_in(item)) groups.push_back(std::move(*group));
  }
  if (items && groups.size() == items->size()) return groups;
  for (const std::string_view sign : {"{", "dict(", "group", "decay"}) {
    if (lower_case(text).find(sign) == std::string::npos) continue;
    throw InputError(quote(text) + " seems to be parameter groups, whose settings cannot be read." +
                     std::string(kOneRuleForEachGroup));
  }
  return {};
}

/// N, for `[p for p in ... if p.ndim >= N]` with that `comparison`.
std::optional<double> rank_in(const std::string& list, const std::string& comparison) {
  const std::vector<std::string> tokens = python_text::tokens_of(list);
  if (tokens.size() < 4 || std::ranges::count(tokens, "if") != 1) return std::nullopt;
  const std::string test = join({std::ranges::find(tokens, "if") + 1, tokens.end()}, ""),
                    &limit = tokens[tokens.size() - 2];
  const auto is_of = [&](const char* rank) {
    return test == tokens[1] + rank + comparison + limit + "]";
  };
  return is_of(".ndim") || is_of(".dim()") ? python_text::number_in(limit) : std::nullopt;
}

/// Of two groups that part the tensors by rank, makes the undecayed one like the other.
std::string take_a_mask(std::vector<PastedGroup>& groups) {
  if (groups.size() != 2) return "";
  if (rank_in(groups[0]["params"], "<")) std::swap(groups[0], groups[1]);
  const std::optional<double> rank = rank_in(groups[0]["params"], ">=");
  if (!rank || rank != rank_in(groups[1]["params"], "<") || !groups[1].contains("weight_decay") ||
      python_text::number_in(groups[1]["weight_decay"]) != 0)
    return "";
  groups[1].erase("weight_decay");
  if (groups[0].contains("weight_decay")) groups[1]["weight_decay"] = groups[0]["weight_decay"];
  const std::vector<std::string> tokens = python_text::tokens_of(groups[0]["params"]);
  return ", decay_min_rank=" + tokens[tokens.size() - 2];
}

}  // namespace

std::string apply_groups(const std::string& parameters,
                         std::vector<python_text::Call::Argument>& arguments) {
  using python_text::Call;
  std::vector<PastedGroup> groups = groups_in(parameters);
  std::string mask = take_a_mask(groups);
  std::set<std::string> keys;
  for (const PastedGroup& group : groups) {
    for (const auto& entry : group) keys.insert(entry.first);
  }
  for (const std::string& key : keys) {
    if (key == "params" || key == "name") continue;
    const auto usual = std::ranges::find(arguments, key, &Call::Argument::keyword);
    const auto value_in = [&](const PastedGroup& group) {
      if (group.contains(key)) return group.at(key);
      return usual == arguments.end() ? std::string("the default") : usual->value;
    };
    const std::string first = value_in(groups[0]);
    for (const PastedGroup& group : groups) {
      const std::string own = value_in(group);
      if (python_text::tokens_of(own) == python_text::tokens_of(first) ||
          (python_text::number_in(own) &&
           python_text::number_in(own) == python_text::number_in(first)))
        continue;
      throw InputError("the parameter groups differ in " + quote(key) + ": " + printable(first) +
                       " and " + printable(own) + "." + std::string(kOneRuleForEachGroup));
    }
    if (usual != arguments.end()) arguments.erase(usual);
    arguments.push_back({key, first});
  }
  return mask;
}

}  // namespace truestep
