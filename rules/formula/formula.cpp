#include "truestep/rules/formula/formula.h"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>

#include "truestep/rules/formula/cursor.h"
#include "truestep/rules/text.h"

namespace truestep::formula {
namespace {

/// The state whose old values the roots depend on, now or through later steps.
SlotSet read_by(const Graph& graph, std::vector<Id> roots) {
  for (SlotSet read = 0;;) {
    const SlotSet before = read;
    for (const Id id : graph.cone(roots)) {
      if (graph[id].op != Operator::state || has(read, graph[id].index)) continue;
      read |= bit(graph[id].index);
      roots.push_back(graph.new_state[static_cast<Slot>(graph[id].index)]);
    }
    if (read == before) return read;
  }
}

void list_reductions(Formula& formula) {
  Graph& graph = formula.graph;
  std::vector<std::size_t> stages(graph.size());
  std::vector<Id> nodes;
  for (Id id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    for (const Id operand : node.in) {
      if (operand != kNone) stages[id] = std::max(stages[id], stages[operand]);
    }
    if (!node.is_reduction()) continue;
    graph.set_index(id, static_cast<int>(nodes.size()));
    formula.reductions.push_back({id, node.op == Operator::mean, graph[node.in[0]].extent,
                                  node.extent, stages[id]++, node.op == Operator::newton_schulz});
    nodes.push_back(id);
  }
  const SlotSet reduced = read_by(graph, nodes);
  for (const Slot slot : kSlots) formula.is_reduced[slot] = has(reduced, slot);
}

void list_plain_conditions(Formula& formula) {
  const Graph& graph = formula.graph;
  const auto is_plain = [&](Id id) {
    const Node& part = graph[id];
    return part.is_uniform() &&
           (part.in[0] == kNone || part.is_sum() || part.op == Operator::multiply ||
            part.op == Operator::negate || (part.op == Operator::mod && part.is_whole));
  };
  for (Id id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.op != Operator::option &&
        !(node.is_comparison() && std::ranges::all_of(graph.cone(node.in), is_plain)))
      continue;
    if (formula.plain_conditions.size() == kMostPlainConditions) {
      throw error_at(node.place, "a formula may have " + std::to_string(kMostPlainConditions) +
                                     " options and comparisons of counts at most");
    }
    formula.plain_conditions.push_back({id, graph.cone({&id, 1})});
  }
}

/// A remainder has no envelope, so it may stand only where it is computed exactly.
void require_plain_remainders(const Formula& formula) {
  const Graph& graph = formula.graph;
  std::vector<Id> remainder_in(graph.size(), kNone);
  for (Id id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    for (const Id part : node.in) {
      if (part != kNone) remainder_in[id] = std::max(remainder_in[id], remainder_in[part]);
    }
    if (node.op == Operator::mod) remainder_in[id] = id;
    if (std::ranges::count(formula.plain_conditions, id, &PlainCondition::node) > 0 &&
        graph[node.in[0] == kNone ? id : node.in[0]].is_whole &&
        graph[node.in[1] == kNone ? id : node.in[1]].is_whole)
      remainder_in[id] = kNone;
    if (node.op == Operator::kept && remainder_in[id] != kNone) {
      throw error_at(graph[remainder_in[id]].place,
                     "mod is for comparisons of t, whole numbers and counts, as in mod(t, k) == 0");
    }
  }
}

void append_word(std::string& list, const std::string& key, const std::string& value) {
  list += (list.empty() ? "" : " ") + key + "=" + value;
}

}  // namespace

Formula::Formula(std::string given_name, std::string_view given_text, Origin given_origin)
    : name(std::move(given_name)), origin(given_origin) {
  static std::atomic<std::uint64_t> made = 0;
  serial_number = ++made;
  try {
    text = plain_lines(given_text);
    syntax = parse(text);
    check(*this);
    list_reductions(*this);
    list_plain_conditions(*this);
    require_plain_remainders(*this);
  } catch (const InputError& error) {
    throw InputError("in " + (origin == Origin::text ? "the formula" : quote(name)) + ", " +
                     error.what());
  }
  const SlotSet needed = read_by(graph, {graph.new_x});
  for (const Slot slot : kSlots)
    state[slot].is_output = !state[slot].name.empty() && !has(needed, slot);
  describe_as_a_dialect();
}

void Formula::describe_as_a_dialect() {
  for (const auto& setting : syntax.settings)
    append_word(defaults_, setting.name, setting.value ? setting.value->text() : "");
  for (const auto& option : syntax.options)
    append_word(defaults_, option.name, option.value ? "true" : "false");
  for (const auto& alias : syntax.aliases)
    append_word(slot_named(alias.value[0]) ? state_names_ : aliases_, alias.name,
                join(alias.value, ","));
  for (const std::string& word : split(syntax.profile, ' ')) {
    if (!word.empty()) profile_ += (profile_.empty() ? "" : " ") + word;
  }
  // PyTorch's optimizers take their betas as one tuple.
  std::vector<std::string> betas;
  while (setting_named("beta" + std::to_string(betas.size() + 1)))
    betas.push_back("beta" + std::to_string(betas.size() + 1));
  const bool is_taken =
      setting_named("betas") ||
      std::ranges::count(syntax.aliases, "betas", &Declared<std::vector<std::string>>::name) > 0;
  if (betas.size() > 1 && !is_taken) append_word(aliases_, "betas", join(betas, ","));
  dialect = {"formula",    syntax.summary,        {},   defaults_, aliases_,
             state_names_, syntax.negates_buffer, true, this,      profile_};
  if (origin == Origin::named) dialect.name = name;
}

std::optional<Setting> Formula::setting_named(std::string_view wanted) const {
  const auto* const found = std::ranges::find(settings.values, wanted, &SettingUse::name);
  if (wanted.empty() || found == settings.values.end()) return std::nullopt;
  return static_cast<Setting>(found - settings.values.begin());
}

std::optional<Slot> Formula::slot_named(std::string_view wanted) const {
  const auto* const found = std::ranges::find(state.values, wanted, &StateUse::name);
  if (wanted.empty() || found == state.values.end()) return std::nullopt;
  return static_cast<Slot>(found - state.values.begin());
}

bool Formula::has_global_reduction() const {
  return std::ranges::any_of(
      reductions, [&](const Reduction& one) { return graph[one.node].span == Span::global; });
}

bool Formula::reads_the_shape() const {
  for (Id id = 0; id < graph.size(); ++id) {
    if (graph[id].reads_the_shape()) return true;
  }
  return false;
}

SlotSet Formula::kept_in(const Specialization& run) const {
  const std::scoped_lock lock(mutex_);
  const auto [found, is_new] = kept_.try_emplace(run);
  if (!is_new) return found->second;
  const SpecialGraph special = specialize(*this, run);
  std::vector<Id> roots{special.graph.new_x};
  for (const Slot slot : kSlots) {
    if (!state[slot].is_output) continue;
    found->second |= bit(slot);
    roots.push_back(special.graph.new_state[slot]);
  }
  // Another tensor may need this one's terms.
  for (const Id id : special.reductions) {
    if (special.graph[id].span == Span::global) roots.push_back(id);
  }
  return found->second |= read_by(special.graph, roots);
}

std::shared_ptr<const Formula> read_file(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error))
    throw InputError("there is no formula file " + quote(path));
  std::ifstream file(path, std::ios::binary);
  std::string text(kMostBytes + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) throw InputError("cannot read " + quote(path));
  text.resize(file.gcount());
  return std::make_shared<const Formula>(path, text, Origin::file);
}

}  // namespace truestep::formula
