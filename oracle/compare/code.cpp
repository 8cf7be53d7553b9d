#include "truestep/oracle/compare/code.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "truestep/oracle/compare/code_arguments.h"
#include "truestep/oracle/compare/code_keras.h"
#include "truestep/oracle/compare/code_torch.h"
#include "truestep/rules/error.h"
#include "truestep/rules/python_text.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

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

  static std::vector<CallParts> parts_of(const std::vector<ParameterGroup>& groups) {
    std::vector<CallParts> parts;
    parts.reserve(groups.size());
    for (const ParameterGroup& group : groups) parts.emplace_back(group.rule);
    return parts;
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
    std::string parameters =
        parts_[0].mask.empty() ? "params" : parts_[0].idiom(Idiom::mask, parts_[0].mask);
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

  static std::string chain_of(const std::vector<std::string>& links) {
    return links.size() == 1 ? links[0] : "optax.chain(" + join(links, ", ") + ")";
  }

  /// The optimizer, after any decay through the gradient.
  [[nodiscard]] std::vector<std::string> optax_links(const CallParts& parts) const {
    std::vector<std::string> links;
    if (!parts.coupled_decay.empty()) {
      Arguments decay{{"weight_decay", parts.coupled_decay}};
      if (!parts.coupled_min_rank.empty())
        decay.emplace_back("mask",
                           parts.idiom(Idiom::mask, {{"decay_min_rank", parts.coupled_min_rank}}));
      links.push_back(call_text("optax.add_decayed_weights", "", decay));
    }
    Arguments arguments = parts.scheduled();
    if (!parts.mask.empty()) {
      const auto* const mask = constructor_.argument_for(Role::mask);
      if (mask == nullptr) throw Unsupported(constructor_.path + " has no mask for all its decay");
      arguments.emplace_back(mask->name, parts.idiom(Idiom::mask, parts.mask));
    }
    links.push_back(call_text(constructor_.path, "", arguments));
    return links;
  }

  std::string optax_groups() {
    if (parts_[0].has_global_norm)
      throw Unsupported("in groups, " + constructor_.path +
                        " would take its norms over each alone");
    std::vector<std::string> members;
    std::string label;
    for (std::size_t k = 0; k < groups_.size(); ++k) {
      members.push_back(fmt::format("{}: {}", k, chain_of(optax_links(parts_[k]))));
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
      links.push_back(parts_[0].idiom(Idiom::clipping, {{key, limit}}));
    std::ranges::move(groups_.size() == 1 ? optax_links(parts_[0]) : std::vector{optax_groups()},
                      std::back_inserter(links));
    return chain_of(links);
  }

  std::string for_keras() {
    if (groups_.size() > 1) throw Unsupported("a Keras optimizer has no parameter groups");
    KerasCode own = keras_code(parts_[0]);
    before_ = std::move(own.classes);
    in_the_setup_ = std::move(own.call);
    return own.expression;
  }

  [[nodiscard]] std::string for_another_library() const {
    const CallParts& parts = parts_[0];
    if (groups_.size() > 1 || !parts.schedule.empty() || !parts.clipping.empty() ||
        !parts.mask.empty() || !parts.coupled_decay.empty()) {
      throw Unsupported(
          "groups, schedules, clipping, masks and coupled_decay are written only for PyTorch, "
          "Optax and Keras");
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
    code.setup +=
        "\n" + before_ +
        folded("optimizer = " + (in_the_setup_.empty() ? code.expression : in_the_setup_)) + after_;
  }

  const std::vector<ParameterGroup>& groups_;
  std::vector<CallParts> parts_;
  const Constructor& constructor_;
  std::string before_, after_;
  /// What the script has in place of the expression, if it defines classes.
  std::string in_the_setup_;
};

}  // namespace

Code code_for(const std::vector<ParameterGroup>& groups) try {
  return CodeWriter(groups).code;
} catch (const Unsupported& reason) {
  return {.why_none = reason.what()};
}

}  // namespace truestep::oracle
