#include "honest_formula.h"

#include <algorithm>

#include "honest_codec.h"
#include "honest_expressions.h"
#include "honest_iteration.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/state.h"

namespace truestep::testing {
namespace {

std::vector<double> joined(const Tensors& tensors) {
  std::vector<double> all;
  for (const Tensor& tensor : tensors)
    all.insert(all.end(), tensor.values.begin(), tensor.values.end());
  return all;
}

bool has_a_norm(const formula::Expression& written) {
  return written.op == formula::Operator::norm || std::ranges::any_of(written.operands, has_a_norm);
}

/// The names of one step.
struct Scope {
  HonestExpressions& expressions;
  const std::vector<formula::Grid>& grids;
  HonestIteration iteration;
  std::map<std::string, Value*> now{}, old{};
  std::map<std::string, double> given{};  ///< the settings

  Value* value_of(const formula::Expression& written) {
    if (written.op == formula::Operator::number) return expressions.number(written.number.value());
    if (written.op == formula::Operator::name) return now.at(written.name);
    if (written.op == formula::Operator::old) return old.at(written.operands[0].name);
    if (written.op == formula::Operator::newton_schulz) return iterated(written.operands);
    std::vector<Value*> operands;
    for (const formula::Expression& operand : written.operands)
      operands.push_back(value_of(operand));
    return expressions.apply(written.op, operands, written.span);
  }

 private:
  using Numbers = std::vector<double>;

  /// An iteration has its own rules for how settings and numbers round.
  double exactly(const formula::Expression& written) {
    if (written.op == formula::Operator::number) return written.number.value();
    if (written.op == formula::Operator::negate) return -exactly(written.operands[0]);
    const auto found = given.find(written.name);
    return found == given.end() ? expressions.numbers_of(value_of(written)).at(0) : found->second;
  }

  Value* iterated(const std::vector<formula::Expression>& operands) {
    const formula::Expression& matrix = operands[0];
    const bool is_divided =
        matrix.op == formula::Operator::divide && has_a_norm(matrix.operands[1]);
    const Numbers direction =
        expressions.numbers_of(value_of(is_divided ? matrix.operands[0] : matrix));
    const auto setting = [&](std::size_t k) { return exactly(operands[k]); };
    std::vector<HonestIteration::Triple> triples;
    for (std::size_t n = 0; n < static_cast<std::size_t>(setting(1)); ++n) {
      const std::size_t k = std::min(2 + 3 * n, operands.size() - 3);
      triples.push_back({setting(k), setting(k + 1), setting(k + 2)});
    }
    Numbers all;
    for (const formula::Grid& grid : grids) {
      const std::span<const double> own = std::span(direction).subspan(all.size(), grid.size);
      Numbers x(own.begin(), own.end());
      if (is_divided && !x.empty()) {
        x = iteration.result(x);
        x = iteration.divided(x, divisor(matrix.operands[1], x));
      }
      for (const formula::MatrixView& view : grid.matrices()) iteration.iterate(x, view, triples);
      for (const double entry : x) all.push_back(expressions.machine.round(entry));
    }
    return expressions.given(std::move(all), formula::kElement);
  }

  /// In the iteration's format.
  double divisor(const formula::Expression& written, const Numbers& direction) {
    using formula::Operator;
    const Operator op = written.op;
    if (op == Operator::norm) return iteration.norm(direction);
    if (!has_a_norm(written) ||
        (op != Operator::add && op != Operator::multiply && op != Operator::max))
      return iteration.scalar(exactly(written));
    const double a = divisor(written.operands[0], direction);
    const double b = divisor(written.operands[1], direction);
    return iteration.result(op == Operator::add   ? a + b
                            : op == Operator::max ? std::max(a, b)
                                                  : a * b);
  }
};

class HonestFormula final : public Subject {
 public:
  HonestFormula(std::uint64_t seed, std::optional<Rule> in_its_place)
      : seed_(Dice(seed).bits()), in_its_place_(std::move(in_its_place)) {}

  [[nodiscard]] std::string name() const override { return "honest formula"; }
  [[nodiscard]] Capabilities capabilities() const override {
    return {.formats = {kFormats.begin(), kFormats.end()},
            .any_shape = true,
            .tensor_lists = true,
            .readable_state = !in_its_place_};
  }

  void start(const Rule& rule, Format format, const Tensors& params) override {
    rule_ = rule;
    if (in_its_place_) rule_.formula = in_its_place_->formula;
    format_ = format;
    grids_.clear();
    for (const Tensor& tensor : params) grids_.push_back(rule_.formula->grid_for(tensor.shape));
    state_ = {};
    master_ = joined(params);
  }

  void step(std::int64_t t, const Settings& settings, Tensors& params,
            const Tensors& grads) override {
    const Format compute = rule_.profile.compute_for(format_);
    HonestExpressions expressions(Machine(compute, seed_, rule_.profile.approximate),
                                  rule_.profile.scalars == Format::float64, grids_, format_);
    Scope scope{expressions, grids_, {rule_.profile, compute, seed_}};
    bind_names(t, settings, rule_.profile.master ? master_ : joined(params), joined(grads), scope);
    const std::vector<formula::Statement>& lines = rule_.formula->syntax.lines;
    for (auto line = lines.begin(); line != lines.end(); ++line) {
      Value* const value = scope.now[line->name] = scope.value_of(line->value);
      value->is_named = true;
      if (std::any_of(line + 1, lines.end(),
                      [&](const auto& later) { return later.name == line->name; }))
        continue;
      if (const std::optional<Slot> slot = rule_.formula->slot_named(line->name))
        scope.now[line->name] = keep(*slot, value, expressions);
      if (line->name == "x") scope.now["x"] = store(value, params, expressions);
    }
  }

  [[nodiscard]] Tensors state(Slot slot) const override {
    Tensors tensors;
    const formula::Extent extent = rule_.formula->state[slot].extent;
    std::size_t first = 0;
    for (const formula::Grid& grid : grids_) {
      Tensor& tensor = tensors.emplace_back(
          Tensor{grid.shape_of(extent), std::vector<double>(grid.count(extent))});
      for (std::size_t i = 0; i < grid.size; ++i) {
        tensor.values[grid.index(extent, i)] =
            state_[slot].empty()
                ? round_to(format_of(slot), starting_value(rule_, slot, master_[first + i]))
                : state_[slot][first + i];
      }
      first += grid.size;
    }
    return tensors;
  }

 private:
  static std::vector<double> rounded(Format format, std::vector<double> numbers) {
    for (double& number : numbers) number = round_to(format, number);
    return numbers;
  }

  static Value* loaded(std::vector<double> numbers, formula::Extent extent,
                       HonestExpressions& expressions) {
    for (double& number : numbers) number = expressions.machine.round(number);
    return expressions.given(std::move(numbers), extent);
  }

  void bind_names(std::int64_t t, const Settings& settings, const std::vector<double>& x,
                  const std::vector<double>& g, Scope& scope) {
    HonestExpressions& expressions = scope.expressions;
    (scope.now["x"] = loaded(x, formula::kElement, expressions))->is_x = true;
    scope.now["g"] = loaded(g, formula::kElement, expressions);
    const auto set = [&](const std::string& name, double number) {
      scope.given[name] = number;
      (scope.now[name] = expressions.number(number))->op = formula::Operator::name;
    };
    set("t", static_cast<double>(t));
    for (const Setting setting : kSettings) {
      if (uses(rule_, setting)) set(rule_.name_of(setting), settings[setting].value());
    }
    for (const auto& [name, on] : rule_.options) set(name, on ? 1 : 0);
    for (const formula::Statement& declared : rule_.formula->syntax.state) {
      const Slot slot = rule_.formula->slot_named(declared.name).value();
      if (state_[slot].empty())
        state_[slot] =
            rounded(format_of(slot), expressions.numbers_of(scope.value_of(declared.value)));
      scope.now[declared.name] =
          loaded(state_[slot], rule_.formula->state[slot].extent, expressions);
    }
    scope.old = scope.now;
  }

  [[nodiscard]] Format format_of(Slot slot) const {
    return rule_.profile.state[slot].value_or(format_);
  }

  Value* keep(Slot slot, Value* value, HonestExpressions& expressions) {
    const std::vector<double> computed = expressions.numbers_of(value);
    const formula::Extent extent = rule_.formula->state[slot].extent;
    state_[slot] = rounded(format_of(slot), computed);
    if (rule_.profile.codec) {
      std::span<double> rest = state_[slot];
      for (const formula::Grid& grid : grids_) {
        if (is_quantised(rule_, slot, grid.size))
          pass_through(*rule_.profile.codec, is_never_negative(rule_, slot), rest.first(grid.size),
                       expressions.machine.dice);
        rest = rest.subspan(grid.size);
      }
      return expressions.given(computed, extent);
    }
    return expressions.machine.dice.one_in(4) ? loaded(state_[slot], extent, expressions)
                                              : expressions.given(computed, extent);
  }

  Value* store(Value* value, Tensors& params, HonestExpressions& expressions) {
    const std::vector<double> computed = expressions.new_parameter(value);
    master_ = rounded(rule_.profile.master.value_or(format_), computed);
    auto next = master_.begin();
    for (Tensor& tensor : params) {
      for (double& x : tensor.values) x = round_to(format_, *next++);
    }
    return loaded(expressions.machine.dice.coin() ? master_ : computed, formula::kElement,
                  expressions);
  }

  std::uint64_t seed_;
  std::optional<Rule> in_its_place_;
  Rule rule_;
  Format format_ = Format::float32;
  std::vector<formula::Grid> grids_;
  PerSlot<std::vector<double>> state_;  ///< with a number for each element
  std::vector<double> master_;
};

}  // namespace

std::unique_ptr<Subject> make_honest_formula(std::uint64_t seed, std::optional<Rule> in_its_place) {
  return std::make_unique<HonestFormula>(seed, std::move(in_its_place));
}

}  // namespace truestep::testing
