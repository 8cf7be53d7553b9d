#include "truestep/properties/refutation/circuit.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include "truestep/reference/exact.h"
#include "truestep/rules/state.h"

namespace truestep::properties {
namespace {

/// A value, as the tree that computes it.
class Wire {
 public:
  struct Part {
    Gate gate = Gate::number;
    std::vector<Wire> in;
    double number = 0;
    Slot slot = Slot::m;
  };

  template <class Value = double>
  requires std::is_arithmetic_v<Value> Wire(Value number = 0)  // NOLINT: as a number does
      : Wire(Part{.number = static_cast<double>(number)}) {}
  explicit Wire(Part part) : part_(std::make_shared<const Part>(std::move(part))) {}
  Wire(Gate gate, std::vector<Wire> in) : Wire(Part{gate, std::move(in)}) {}

  [[nodiscard]] const Part* operator->() const { return part_.get(); }
  [[nodiscard]] bool is(double value) const {
    return part_->gate == Gate::number && part_->number == value;
  }

  friend Wire operator+(const Wire& a, const Wire& b) {
    return a.is(0) ? b : b.is(0) ? a : Wire(Gate::add, {a, b});
  }
  friend Wire operator-(const Wire& a, const Wire& b) {
    return b.is(0) ? a : Wire(Gate::subtract, {a, b});
  }
  friend Wire operator*(const Wire& a, const Wire& b) {
    return a.is(1) ? b : b.is(1) ? a : Wire(Gate::multiply, {a, b});
  }
  friend Wire operator/(const Wire& a, const Wire& b) {
    return b.is(1) ? a : Wire(Gate::divide, {a, b});
  }
  friend Wire operator-(const Wire& a) { return {Gate::negate, {a}}; }
  friend Wire sqrt(const Wire& a) { return {Gate::sqrt, {a}}; }

  /// A whole power is a product, so its base may be negative.
  friend Wire pow(const Wire& base, const Wire& exponent) {
    if (base.is(1)) return base;
    const double n = std::abs(exponent->number);
    if (exponent->gate != Gate::number || n != std::floor(n) || n > 64)
      return exponent.is(0.5) ? sqrt(base) : Wire(Gate::power, {base, exponent});
    Wire product = 1;
    for (int k = 0; k < static_cast<int>(n); ++k) product = product * base;
    return exponent->number < 0 ? 1 / product : product;
  }

 private:
  std::shared_ptr<const Part> part_;
};

struct WireAlgebra : reference::ExactAlgebra<Wire> {
  static Wire constant(const Number& number) { return number.value(); }
  static Wire setting(Setting /*name*/, const Number& number) { return number.value(); }
  static Wire step_count(std::int64_t /*t*/, int offset) { return Wire(Gate::step, {}) + offset; }
  static Wire correction(const Wire& beta, std::int64_t t, int offset) {
    return 1 - pow(beta, step_count(t, offset));
  }
};

struct WireOps : reference::ExactOps<Wire> {
  static Wire max(const Wire& a, const Wire& b) { return {Gate::max, {a, b}}; }
  static Wire root(const Wire& a) { return sqrt(a); }
  static Wire ratio(const Wire& factor, const Wire& n, const Wire& h) { return factor * n / h; }
  static Wire clamp(const Wire& x, const Wire& low, const Wire& high) {
    return -max(-max(x, low), -high);
  }
  static Wire if_less(const Wire& a, const Wire& b, const Wire& yes, const Wire& no) {
    if (a->gate != Gate::number || b->gate != Gate::number) return {Gate::if_less, {a, b, yes, no}};
    return a->number < b->number ? yes : no;
  }
  static Wire sign(const Wire& a) { return if_less(a, 0, -1, if_less(0, a, 1, 0)); }
  static Wire exponential(const Wire& a) { return {Gate::exp, {a}}; }
  static Wire logarithm(const Wire& a) { return {Gate::log, {a}}; }
  static Wire cosine(const Wire& a) { return {Gate::cos, {a}}; }
  static Wire raise(const Wire& a, const Wire& exponent) { return pow(a, exponent); }

  // No wire is undefined while it is laid.
  static bool is_true(const Wire& /*condition*/) { return true; }
  static void require_a_root(const Wire& /*a*/) {}
};

/// Lists a tree's parts, each once, and then those of the state that they read.
class Layout {
 public:
  Layout(const Rule& rule, const Wire& new_x, const PerSlot<Wire>& new_state) {
    circuit.new_x = line_of(new_x);
    for (std::size_t k = 0; k < slots_.size(); ++k) {  // NOLINT(modernize-loop-convert): it grows
      const Slot slot = slots_[k];
      circuit.state.push_back({rule.name_of(slot), initial_value(rule, rule.settings, slot).value(),
                               line_of(new_state[slot])});
    }
  }

  Circuit circuit;

 private:
  std::size_t line_of(const Wire& wire) {
    if (const auto found = laid_.find(wire.operator->()); found != laid_.end())
      return found->second;
    Line line{wire->gate, {}, wire->number};
    line.depends = line.gate == Gate::step                                    ? Depends::on_the_step
                   : line.gate >= Gate::parameter && line.gate <= Gate::state ? Depends::on_data
                                                                              : Depends::on_nothing;
    for (const Wire& operand : wire->in) {
      line.in.push_back(line_of(operand));
      line.depends = std::max(line.depends, circuit.lines[line.in.back()].depends);
    }
    if (line.gate == Gate::state) {
      line.state = std::ranges::find(slots_, wire->slot) - slots_.begin();
      if (line.state == slots_.size()) slots_.push_back(wire->slot);
    }
    const auto [same, is_new] =
        known_.try_emplace({line.gate, line.in, line.number, line.state}, circuit.lines.size());
    if (is_new) circuit.lines.push_back(line);
    return laid_[wire.operator->()] = same->second;
  }

  std::vector<Slot> slots_;
  std::map<const Wire::Part*, std::size_t> laid_;
  std::map<std::tuple<Gate, std::vector<std::size_t>, double, std::size_t>, std::size_t> known_;
};

void require_a_circuit(const Rule& rule, const formula::Formula& formula,
                       const formula::Specialization& run) {
  if (rule.orthogonalises())
    throw Unsupported("the search is in one dimension, where a matrix iteration has no meaning");
  const formula::Graph graph = specialize(formula, run).graph;
  std::vector<formula::Id> results{graph.new_x};
  std::ranges::copy_if(graph.new_state.values, std::back_inserter(results),
                       [](formula::Id id) { return id != formula::kNone; });
  for (const formula::Id id : graph.cone(results)) {
    if (graph[id].op == formula::Operator::mod)
      throw Unsupported("the search does not take a rule whose steps differ by mod(t, k)");
  }
}

}  // namespace

bool Circuit::reads_x() const {
  const auto is_x = [&](std::size_t k) { return lines[k].gate == Gate::parameter; };
  std::ptrdiff_t uses = 0;
  for (const Line& line : lines) uses += std::ranges::count_if(line.in, is_x);
  return uses > 1;
}

bool Circuit::uses_t_plainly() const {
  const auto is_a_count = [&](std::size_t k) {
    const Line& line = lines[k];
    if (line.gate != Gate::add && line.gate != Gate::subtract) return line.gate == Gate::step;
    return lines[line.in[0]].gate == Gate::step && lines[line.in[1]].gate == Gate::number;
  };
  for (std::size_t k = 0; k < lines.size(); ++k) {
    const Line& line = lines[k];
    if (is_a_count(k) || std::ranges::none_of(line.in, is_a_count)) continue;
    const Line& first = lines[line.in.front()];
    const bool is_a_decay = line.gate == Gate::power && first.gate == Gate::number &&
                            first.number >= 0 && first.number <= 1;
    const bool is_a_test = line.gate == Gate::if_less && !is_a_count(line.in[2]) &&
                           !is_a_count(line.in[3]) &&
                           (first.gate == Gate::number || lines[line.in[1]].gate == Gate::number);
    if (!is_a_decay && !is_a_test) return false;
  }
  return !is_a_count(new_x) &&
         std::ranges::none_of(state, [&](const State& one) { return is_a_count(one.next); });
}

Circuit circuit_of(const Rule& rule) {
  const auto formula = formula::formula_of(rule);
  const formula::TensorFacts one{formula->grid_for({1})};
  const formula::Specialization run = for_a_run(*formula, rule, rule.settings, 0, &one);
  require_a_circuit(rule, *formula, run);

  program::Interpreter<WireAlgebra, WireOps, Wire> interpreter;
  interpreter.begin_step(program::program_for(*formula, run), {rule.settings, 1, one});
  const program::Program& program = interpreter.program();
  std::vector<Wire> sums(formula->reductions.size());  // each has one term
  const auto read = [&](program::Op op, int index) {
    if (op > program::Op::state) return sums[index];
    if (op == program::Op::state) return Wire({.gate = Gate::state, .slot = Slot(index)});
    return Wire(op == program::Op::gradient ? Gate::gradient : Gate::parameter, {});
  };
  for (const program::Stage& stage : program.stages) {
    interpreter.run(stage.code, read);
    for (const program::Term& term : stage.terms)
      sums[term.reduction] = interpreter.result(term.value);
  }
  interpreter.run(program.update, read);
  PerSlot<Wire> new_state;
  for (const Slot slot : kSlots) {
    const auto result = program.new_state[slot];
    new_state[slot] =
        result ? interpreter.result(*result) : read(program::Op::state, static_cast<int>(slot));
  }
  return Layout(rule, interpreter.result(program.new_x), new_state).circuit;
}

}  // namespace truestep::properties
