#include "truestep/oracle/compare/diff_lines.h"

#include <algorithm>
#include <cmath>

#include "truestep/oracle/variants/equivalence.h"
#include "truestep/oracle/variants/slips.h"
#include "truestep/rules/formula/specialization.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

using formula::Expression;
using formula::Operator;
using formula::Statement;
using Statements = std::vector<Statement>;

const std::vector<std::vector<std::size_t>> kMatrices{{5, 4}, {4, 6}};

/// The expression with each name for which there is one replaced by another.
template <class Lookup>
Expression with_names(Expression e, const Lookup& other_for) {
  if (e.op == Operator::name) return other_for(e.name).value_or(e);
  for (Expression& part : e.operands) part = with_names(std::move(part), other_for);
  return e;
}

/// A rule's lines with the branches that its options and settings take, and a matrix if it
/// orthogonalises, and without those that x then does not need.
class TakenLines {
 public:
  explicit TakenLines(const Rule& rule) : rule_(rule) {
    for (Statement line : rule.formula->syntax.lines) {
      line.value = taken(line.value);
      if (line.value.op != Operator::name || line.value.name != line.name) lines.push_back(line);
    }
    std::set<std::string> needed{"x"};
    for (std::size_t known = 0; known < needed.size();) {
      known = needed.size();
      for (const Statement& line : lines) {
        if (!needed.contains(line.name)) continue;
        for (const Expression* part : sites_of(line.value)) needed.insert(part->name);
      }
    }
    std::erase_if(lines, [&](const Statement& line) { return !needed.contains(line.name); });
  }

  Statements lines;
  std::set<std::string> shape_conditions;

  /// The one line that gives this name a value.
  [[nodiscard]] const Statement* line_for(const std::string& name) const {
    if (std::ranges::count(lines, name, &Statement::name) != 1) return nullptr;
    return &*std::ranges::find(lines, name, &Statement::name);
  }

  /// Writes out the values for which the other has no name.
  void keep_the_names_of(const TakenLines& other) {
    const auto is_own = [&](const std::string& name) {
      return name != "x" && name != "g" && line_for(name) != nullptr &&
             other.line_for(name) == nullptr && !rule_.formula->slot_named(name);
    };
    Statements kept;
    for (Statement& line : lines) {
      line.value = with_names(line.value, [&](const std::string& name) {
        return is_own(name) ? std::optional(line_for(name)->value) : std::nullopt;
      });
      if (!is_own(line.name)) kept.push_back(line);
    }
    lines = std::move(kept);
  }

  [[nodiscard]] std::string with_numbers(const Statement& line) const {
    const auto number_for = [&](const std::string& name) -> std::optional<Expression> {
      const double value = given(name);
      if (std::isnan(value)) return std::nullopt;
      return Expression{.op = Operator::name, .name = "(" + text_of(name) + ")"};
    };
    return to_string(Statement{line.name, with_names(line.value, number_for)}) + "\n";
  }

 private:
  [[nodiscard]] std::optional<Setting> setting_named(const std::string& name) const {
    for (const Setting setting : kSettings) {
      if (rule_.name_of(setting) == name) return setting;
    }
    return std::nullopt;
  }

  [[nodiscard]] double given(const std::string& name) const {
    for (const auto& [option, on] : rule_.options) {
      if (option == name) return on ? 1 : 0;
    }
    const std::optional<Setting> setting = setting_named(name);
    return setting ? rule_[*setting] : NAN;
  }

  [[nodiscard]] std::string text_of(const std::string& name) const {
    const std::optional<Setting> setting = setting_named(name);
    return setting ? rule_.settings[*setting].text() : given(name) == 0 ? "0" : "1";
  }

  /// NaN unless it is the same at every step and for every element.
  double constant(const Expression& e, bool& reads_the_shape) const {
    if (e.op == Operator::number) return e.number.value();
    if (e.op == Operator::name) {
      const Statement* const line = line_for(e.name);
      const bool is_plain =
          line != nullptr && e.name != "g" && e.name != "x" && !rule_.formula->slot_named(e.name);
      return is_plain ? constant(line->value, reads_the_shape) : given(e.name);
    }
    if (e.op >= Operator::size && e.op <= Operator::rank) {
      if (!rule_.orthogonalises() || e.operands[0].name != "x") return NAN;
      reads_the_shape = true;
      const int index = e.op == Operator::axis_size
                            ? static_cast<int>(constant(e.operands[1], reads_the_shape))
                            : formula::kElement;
      return formula::measure(e.op, e.span, index, {rule_.formula->grid_for(kMatrices[0])});
    }
    if (e.op >= Operator::old) return NAN;
    std::array<double, 3> in{};
    for (std::size_t k = 0; k < e.operands.size(); ++k)
      in.at(k) = constant(e.operands[k], reads_the_shape);
    return std::isnan(in[0] + in[1] + in[2]) ? NAN : formula::computed(e.op, in[0], in[1], in[2]);
  }

  Expression taken(Expression e) {
    bool reads_the_shape = false;
    const double condition =
        e.op == Operator::where ? constant(e.operands[0], reads_the_shape) : NAN;
    if (std::isnan(condition)) {
      for (Expression& part : e.operands) part = taken(std::move(part));
      return e;
    }
    if (reads_the_shape) shape_conditions.insert("`" + to_string(written_out(e.operands[0])) + "`");
    return taken(e.operands[condition != 0 ? 1 : 2]);
  }

  [[nodiscard]] Expression written_out(const Expression& e) const {
    return with_names(e, [&](const std::string& name) {
      const Statement* const line = name == "x" ? nullptr : line_for(name);
      return line == nullptr ? std::nullopt : std::optional(written_out(line->value));
    });
  }

  const Rule& rule_;
};

std::string other_tensors(const Rule& rule, const TakenLines& own) {
  if (!own.shape_conditions.empty())
    return "other lines, as " +
           join({own.shape_conditions.begin(), own.shape_conditions.end()}, " and ") + " chooses";
  const std::vector<ShapePattern>& shapes = rule.formula->syntax.shapes;
  return shapes.empty() ? "the same lines" : "it takes only " + in_words(shapes);
}

}  // namespace

std::vector<Difference> differing_lines(const Rule& first, const Rule& second,
                                        const std::vector<std::int64_t>& thresholds) try {
  TakenLines ours(first), theirs(second);
  const TakenLines as_written = ours;
  ours.keep_the_names_of(theirs);
  theirs.keep_the_names_of(as_written);
  const auto moves_of = [&](const Rule& rule) {
    return first.orthogonalises() ? ExactMoves(rule, thresholds, kMatrices)
                                  : ExactMoves(rule, thresholds);
  };
  const auto moves_with_theirs_for = [&](const std::set<std::string>& names) {
    std::string text;
    for (const Statement& state : first.formula->syntax.state) {
      if (std::ranges::count(ours.lines, state.name, &Statement::name) > 0)
        text += "state " + ours.with_numbers(state);
    }
    for (const Statement& line : ours.lines)
      text += names.contains(line.name) ? theirs.with_numbers(*theirs.line_for(line.name))
                                        : ours.with_numbers(line);
    return moves_of(parse_rule("{" + text + "}"));
  };
  const ExactMoves own = moves_of(first);
  std::vector<Difference> found;
  std::set<std::string> names;
  for (const Statement& line : ours.lines) {
    const Statement* const other = theirs.line_for(line.name);
    if (other == nullptr || ours.line_for(line.name) == nullptr) continue;
    const std::optional<ExactMoves::Gap> gap = own.gap_to(moves_with_theirs_for({line.name}));
    if (!gap) continue;
    names.insert(line.name);
    found.push_back(
        {"line for " + line.name, "`" + to_string(line) + "`", "`" + to_string(*other) + "`",
         "see the example, in which A has B's line and keeps its others", gap->witness});
  }
  if (moves_with_theirs_for(names).gap_to(moves_of(second))) return {};
  if (!ours.shape_conditions.empty() || !theirs.shape_conditions.empty())
    found.push_back({"other tensors", other_tensors(first, ours), other_tensors(second, theirs),
                     "for what is not a matrix, or is a thin one; those lines were not compared"});
  return found;
} catch (const InputError&) {
  return {};  // one's line reads what the other does not have
}

}  // namespace truestep::oracle
