#include "truestep/oracle/compare/code.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "truestep/oracle/compare/code_arguments.h"
#include "truestep/oracle/compare/code_torch.h"
#include "truestep/rules/error.h"
#include "truestep/rules/python_text.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

/// A line that is too long is broken inside its widest brackets, with one item on a line.
std::string folded(const std::string& line, const std::string& indent = "") {
  constexpr std::size_t width = 96;
  constexpr std::string_view opening = "([{", closing = ")]}";
  std::size_t open = 0, inside = 0;
  for (std::size_t at = 0; (at = line.find_first_of(opening, at)) != std::string::npos;) {
    const std::size_t length =
        python_text::find_outside(line.substr(at + 1), closing[opening.find(line[at])]);
    if (length > inside) std::tie(open, inside) = std::pair(at, length);
    at += length + 2;
  }
  if (indent.size() + line.size() <= width || inside == 0) return indent + line + "\n";
  const auto items = python_text::items_in("(" + line.substr(open + 1, inside) + ")", "()")
                         .value_or(std::vector<std::string>{});
  const bool has_commas = items.size() > 1 || line[open + inside] == ',';
  std::string text = indent + line.substr(0, open + 1) + "\n";
  for (const std::string& item : items)
    text += folded(item + (has_commas ? "," : ""), indent + "    ");
  return text + indent + line.substr(open + 1 + inside) + "\n";
}

class CodeWriter {
 public:
  explicit CodeWriter(const std::vector<ParameterGroup>& groups)
      : groups_(groups), parts_(parts_of(groups)), constructor_(*parts_[0].constructor) {
    for (const CallParts& group : parts_) {
      if (group.clipping != parts_[0].clipping)
        throw Unsupported("no code is written for groups that are clipped differently");
    }
    const std::string& framework = constructor_.framework;
    for (const std::string& statement : constructor_.statements) after_ += statement + "\n";
    code.expression = framework == "torch"   ? for_torch()
                      : framework == "optax" ? for_optax()
                      : framework == "keras" ? for_keras()
                                             : for_another_library();
    write_the_setup();
  }

  Code code;

 private:
  using Role = Constructor::Argument::Role;
  using Arguments = std::vector<std::pair<std::string, std::string>>;

  static std::vector<CallParts> parts_of(const std::vector<ParameterGroup>& groups) {
    std::vector<CallParts> parts;
    parts.reserve(groups.size());
    for (const ParameterGroup& group : groups) parts.emplace_back(group.rule);
    return parts;
  }

  [[nodiscard]] std::string idiom(Idiom kind, const RuleWords& words) const {
    if (auto text = write_idiom(constructor_.framework, kind, words)) return std::move(*text);
    std::vector<std::string> keys;
    for (const auto& word : words) {
      if (word.first != "lr") keys.push_back(word.first);
    }
    throw Unsupported("no code is written for " + join(keys, " with ") + " in " +
                      constructor_.path);
  }

  /// For libraries that take a schedule in place of the rate.
  [[nodiscard]] Arguments scheduled(const CallParts& parts) const {
    Arguments arguments = parts.arguments;
    if (parts.schedule.empty()) return arguments;
    const std::string schedule = idiom(Idiom::schedule, parts.schedule);
    for (auto& [key, value] : arguments) {
      if (constructor_.argument_called(key)->meaning == "lr") value = schedule;
    }
    return arguments;
  }

  [[nodiscard]] bool ranks_tell_the_groups_apart() const {
    std::set<int> seen;
    return std::ranges::all_of(groups_, [&](const ParameterGroup& group) {
      return !group.ranks.empty() &&
             std::ranges::all_of(group.ranks, [&](int rank) { return seen.insert(rank).second; });
    });
  }

  /// A test of p that holds for group k alone. The first group has all that the others do not.
  [[nodiscard]] std::string rank_test(std::size_t k) const {
    std::vector<int> ranks;
    for (std::size_t other = 1; other < groups_.size(); ++other) {
      if (k == 0 || other == k)
        ranks.insert(ranks.end(), groups_[other].ranks.begin(), groups_[other].ranks.end());
    }
    if (ranks.size() == 1) return fmt::format("p.ndim {} {}", k == 0 ? "!=" : "==", ranks[0]);
    return fmt::format("p.ndim {} ({})", k == 0 ? "not in" : "in", fmt::join(ranks, ", "));
  }

  std::string for_torch() {
    std::string parameters = parts_[0].mask.empty() ? "params" : idiom(Idiom::mask, parts_[0].mask);
    if (groups_.size() > 1) {
      const bool by_rank = ranks_tell_the_groups_apart();
      std::vector<std::string> members;
      for (std::size_t k = 0; k < groups_.size(); ++k)
        members.push_back(by_rank ? "[p for p in ps if " + rank_test(k) + "]"
                                  : fmt::format("groups[{}]", k));
      parameters = torch_groups(parts_, members);
      if (by_rank) parameters = "(lambda ps: " + parameters + ")(list(params))";
      if (!by_rank) before_ = "# groups[k] is the list of the parameters of A's group k\n";
    }
    after_ += torch_statements(parts_);
    return call_text(constructor_.path, parameters, parts_[0].arguments);
  }

  [[nodiscard]] std::string optax_call(const CallParts& parts) const {
    Arguments arguments = scheduled(parts);
    if (!parts.mask.empty()) {
      const auto* const mask = constructor_.argument_for(Role::mask);
      if (mask == nullptr) throw Unsupported(constructor_.path + " has no mask for all its decay");
      arguments.emplace_back(mask->name, idiom(Idiom::mask, parts.mask));
    }
    return call_text(constructor_.path, "", arguments);
  }

  std::string optax_groups() {
    if (parts_[0].has_global_norm)
      throw Unsupported("in groups, " + constructor_.path +
                        " would take its norms over each alone");
    std::vector<std::string> members;
    std::string label;
    for (std::size_t k = 0; k < groups_.size(); ++k) {
      members.push_back(fmt::format("{}: {}", k, optax_call(parts_[k])));
      if (k > 0) label += fmt::format("{} if {} else ", k, rank_test(k));
    }
    const bool by_rank = ranks_tell_the_groups_apart();
    if (!by_rank)
      before_ = "# labels is a tree like the parameters', of their groups' numbers in A\n";
    return "optax.multi_transform({" + join(members, ", ") + "}, " +
           (by_rank ? "lambda params: jax.tree.map(lambda p: " + label + "0, params)" : "labels") +
           ")";
  }

  std::string for_optax() {
    std::vector<std::string> links;
    for (const auto& [key, limit] : parts_[0].clipping)
      links.push_back(idiom(Idiom::clipping, {{key, limit}}));
    links.push_back(groups_.size() == 1 ? optax_call(parts_[0]) : optax_groups());
    return links.size() == 1 ? links[0] : "optax.chain(" + join(links, ", ") + ")";
  }

  std::string for_keras() {
    if (groups_.size() > 1) throw Unsupported("a Keras optimizer has no parameter groups");
    const CallParts& parts = parts_[0];
    if (parts.clipping.size() > 1) throw Unsupported("Keras takes only one kind of clipping");
    Arguments arguments = scheduled(parts);
    for (const auto& [key, limit] : parts.clipping) {
      const auto own =
          std::ranges::find(constructor_.arguments, key, &Constructor::Argument::meaning);
      arguments.emplace_back(own->name, limit);
    }
    if (!parts.mask.empty()) {
      after_ +=
          "# params is model.trainable_variables. Keras does not save this exclusion with a model\n"
          "optimizer.exclude_from_weight_decay(var_list=[p for p in params if len(p.shape) < " +
          parts.mask.at("decay_min_rank") + "])\n";
    }
    return call_text(constructor_.path, "", arguments);
  }

  [[nodiscard]] std::string for_another_library() const {
    const CallParts& parts = parts_[0];
    if (groups_.size() > 1 || !parts.schedule.empty() || !parts.clipping.empty() ||
        !parts.mask.empty()) {
      throw Unsupported(
          "groups, schedules, clipping and masks are written only for PyTorch, Optax and Keras");
    }
    const auto* const parameters = constructor_.argument_for(Role::parameters);
    return call_text(constructor_.path, parameters == nullptr ? "" : parameters->name + "=params",
                     parts.arguments);
  }

  void write_the_setup() {
    const std::string module = constructor_.path.substr(0, constructor_.path.rfind('.')),
                      package = module.substr(0, module.find('.'));
    std::set<std::string> modules{package == constructor_.framework ? package : module};
    const std::vector<std::string> names = python_text::tokens_of(code.expression + " " + after_);
    for (const char* other : {"jax", "math", "torch"}) {
      if (std::ranges::count(names, other) > 0) modules.insert(other);
    }
    code.imports.assign(modules.begin(), modules.end());
    for (const std::string& name : modules) code.setup += "import " + name + "\n";
    code.setup += "\n" + before_ + folded("optimizer = " + code.expression) + after_;
  }

  const std::vector<ParameterGroup>& groups_;
  std::vector<CallParts> parts_;
  const Constructor& constructor_;
  std::string before_, after_;
};

}  // namespace

Code code_for(const std::vector<ParameterGroup>& groups) try {
  return CodeWriter(groups).code;
} catch (const Unsupported& reason) {
  return {.why_none = reason.what()};
}

}  // namespace truestep::oracle
