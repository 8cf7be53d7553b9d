#include "truestep/oracle/variants/mutations.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "truestep/oracle/variants/slips.h"
#include "truestep/rules/spellings.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

/// The settings keep their kinds, whatever the slip does to their uses.
std::string text_with(const formula::Formula& original, const Slip& slip) {
  std::vector<std::string> lines = split(original.text, '\n');
  for (const auto& [index, text] : slip.statements) {
    const formula::Statement& old = original.syntax.lines[index];
    std::fill(lines.begin() + old.place.line, lines.begin() + old.last_line, "");
    lines[old.place.line - 1] = text;
  }
  std::string kinds;
  for (const formula::SettingUse& use : original.settings.values) {
    if (!use.name.empty())
      kinds +=
          fmt::format(" {}={}", use.name, spellings::kKind[static_cast<std::size_t>(use.kind)]);
  }
  return join(lines, "\n") + (kinds.empty() ? "" : "kind" + kinds + "\n");
}

std::vector<std::string> new_lines_of(const Slip& slip) {
  std::vector<std::string> lines;
  for (const auto& entry : slip.statements)
    std::ranges::copy(split(entry.second, '\n'), std::back_inserter(lines));
  if (lines.size() > 1) std::erase(lines, "g = g");  // what is left where a decay has moved from
  return lines;
}

/// Without a formula if the slip leaves none, or one whose state has other shapes.
Mutation checked(const formula::Formula& original, const Slip& slip) {
  Mutation mutation = slip.mutation;
  mutation.new_lines = new_lines_of(slip);
  mutation.rewritten = "`" + join(mutation.new_lines, "`, `") + "`";
  try {
    auto changed = std::make_shared<const formula::Formula>("formula", text_with(original, slip));
    const auto is_no_wider = [&](Slot slot) {
      const formula::Extent was = original.state[slot].extent, is = changed->state[slot].extent;
      return was == is || (formula::is_scalar(was) && formula::is_scalar(is));
    };
    if (std::ranges::all_of(kSlots, is_no_wider)) mutation.formula = std::move(changed);
  } catch (const InputError&) {  // such as a name that has no value yet
    return mutation;
  }
  return mutation;
}

std::vector<Mutation> all_mutations(const formula::Formula& original) {
  // Where two are one function, the first is named.
  constexpr std::array<std::string_view, 9> likeliest{
      "stale-value",    "early-value",  "eps",        "eps-scale", "branch",
      "missing-factor", "missing-term", "step-count", "decay"};
  std::vector<Slip> slips = slips_in(original);
  std::ranges::stable_sort(slips, {}, [&](const Slip& slip) {
    return std::pair(!slip.mutation.is_a_rival, std::ranges::find(likeliest, slip.mutation.id));
  });
  slips.resize(std::min(slips.size(), kMostMutations));
  std::vector<Mutation> mutations;
  std::set<std::map<std::size_t, std::string>> seen;
  for (const Slip& slip : slips) {
    if (!seen.insert(slip.statements).second) continue;
    if (Mutation mutation = checked(original, slip); mutation.formula)
      mutations.push_back(std::move(mutation));
  }
  return mutations;
}

}  // namespace

Rule Mutation::applied_to(Rule rule) const {
  rule.formula = formula;
  rule.dialect = formula->name;
  return rule;
}

std::shared_ptr<const std::vector<Mutation>> mutations_of(const formula::Formula& original) {
  constexpr std::size_t most_remembered = 4;
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<const std::vector<Mutation>>> by_text;
  const std::scoped_lock lock(mutex);
  if (const auto found = by_text.find(original.text); found != by_text.end()) return found->second;
  if (by_text.size() == most_remembered) by_text.clear();
  return by_text[original.text] =
             std::make_shared<const std::vector<Mutation>>(all_mutations(original));
}

const formula::Statement& statement_at(const formula::Formula& original, int line) {
  return *std::ranges::find(original.syntax.lines, line,
                            [](const formula::Statement& one) { return one.place.line; });
}

std::optional<Mutation> counterpart_in(const formula::Formula& other, const Mutation& mutation,
                                       const formula::Formula& original) {
  // With amsgrad, the divisor's line reads vmax where it read v.
  const auto change = [](const formula::Formula& in, int line, std::vector<std::string> lines) {
    lines.push_back(to_string(statement_at(in, line)));
    std::string text = join(lines, "\n");
    for (std::size_t at = 0; (at = text.find("vmax", at)) != std::string::npos;)
      text.replace(at, 4, "v");
    return text;
  };
  const std::string wanted = change(original, mutation.line, mutation.new_lines);
  for (const Slip& slip : slips_in(other)) {
    if (change(other, slip.mutation.line, new_lines_of(slip)) != wanted) continue;
    if (Mutation same = checked(other, slip); same.formula) return same;
  }
  return std::nullopt;
}

std::vector<Literal> literals_of(const formula::Formula& original) {
  std::vector<Literal> literals;
  for (std::size_t index = 0; index < original.syntax.lines.size(); ++index) {
    const std::vector<const formula::Expression*> sites =
        sites_of(original.syntax.lines[index].value);
    for (std::size_t site = 0; site < sites.size(); ++site) {
      const Number& number = sites[site]->number;
      // The 1 of 1 - beta and the 2 of a square are the shape of a line, and no constants.
      const bool is_shape =
          number.value() == 1 ||
          (number.value() == 2 && site >= 2 && sites[site - 2]->op == formula::Operator::power);
      if (sites[site]->op != formula::Operator::number || number.value() == 0 ||
          std::isinf(number.value()) || is_shape)
        continue;
      literals.push_back({number.value(), [&original, &number, index, site](const Number& other) {
                            Slip slip = slip_at(original, index, site, {.number = other});
                            slip.mutation.id = "constant";
                            slip.mutation.text =
                                fmt::format("line {} has {} in place of {}", slip.mutation.line,
                                            other.text(), number.text());
                            return checked(original, slip);
                          }});
    }
  }
  return literals;
}

}  // namespace truestep::oracle
