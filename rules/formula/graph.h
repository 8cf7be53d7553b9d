#pragma once

// A formula with its names resolved: each value once, after the values that it is made of.

#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <span>
#include <tuple>

#include "truestep/rules/formula/grid.h"
#include "truestep/rules/formula/syntax.h"
#include "truestep/rules/slots.h"

namespace truestep::formula {

using Id = int;
inline constexpr Id kNone = -1;

/// What is known of the exact value.
struct Limits {
  double lo = -HUGE_VAL, hi = HUGE_VAL;
};

/// A `newton_schulz` has a matrix, its number of iterations, and a `list` of its first three
/// coefficients and any further such list.
struct Node {
  Operator op = Operator::number;
  std::array<Id, 3> in{kNone, kNone, kNone};
  /// The setting, option or slot. For `kept` it is kNone where x is kept. For `size`, the extent of
  /// what is counted, and for `axis_size` the axis. For a reduction, its number in the formula.
  int index = kNone;
  Span span = Span::tensor;
  Number number;
  Place place;

  // Graph::add works these out, except for the leaves that are given them.
  Extent extent = kUniform;
  Limits limits;
  bool is_boolean = false;
  /// It is a whole number, and so is each rounding of it.
  bool is_whole = false;
  /// No honest evaluation makes it NaN or infinite while x and g are finite.
  bool is_tame = false;
  /// It is a product with a setting that is 0, and with no factor that is not tame but `wild`.
  bool is_zero = false;
  Id wild = kNone;
  /// Its zero is a momentum that is 0 in the whole run, so there is no buffer to be wild.
  bool is_absent = false;
  std::size_t terms = 1, factors = 1;  ///< at most, once it is written out

  [[nodiscard]] bool is(double value) const {
    return op == Operator::number && number.value() == value;
  }
  [[nodiscard]] bool is_uniform() const { return extent == kUniform; }
  /// It needs other elements than its own.
  [[nodiscard]] bool is_reduction() const {
    return op == Operator::sum || op == Operator::mean || op == Operator::newton_schulz;
  }
  [[nodiscard]] bool reads_the_shape() const {
    return op == Operator::size || op == Operator::axis_size || op == Operator::rank;
  }
  [[nodiscard]] bool is_comparison() const {
    return op == Operator::less || op == Operator::at_most || op == Operator::equal;
  }
  [[nodiscard]] bool is_sum() const { return op == Operator::add || op == Operator::subtract; }
};

/// The extent of a reduction of such a value.
Extent reduced(Extent extent, Span span);

class Graph {
 public:
  Graph() { new_state.values.fill(kNone); }

  Id new_x = kNone;
  PerSlot<Id> new_state;

  /// The node, or a simpler one for the same value.
  Id add(const Node& node);
  Id add(Operator op, Place place, Id a, Id b = kNone, Id c = kNone) {
    return add({.op = op, .in = {a, b, c}, .place = place});
  }
  Id number(double value) { return add({.number = Number::binary(value)}); }

  [[nodiscard]] const Node& operator[](Id id) const { return nodes_[static_cast<std::size_t>(id)]; }
  [[nodiscard]] Id size() const { return static_cast<Id>(nodes_.size()); }
  void set_index(Id id, int index) { nodes_[static_cast<std::size_t>(id)].index = index; }

  /// The roots and all that they are made of, in order.
  [[nodiscard]] std::vector<Id> cone(std::span<const Id> roots) const;

  /// Whether the value depends on such a node, now or through the state of earlier steps.
  [[nodiscard]] bool reads(Id id, Operator op) const;

  /// Whether it is 1 - beta^(t + k), for a setting or a number from 0 to 1.
  [[nodiscard]] bool is_correction(Id id) const;
  /// k, if it is t + k for a whole k, and never negative.
  [[nodiscard]] std::optional<int> step_offset(Id id) const;

  /// The values of a cone without reductions, by id and in doubles. `leaf` gives those of the nodes
  /// that have no operands and are no numbers.
  void evaluate(std::span<const Id> cone, const std::function<double(const Node&)>& leaf,
                std::vector<double>& values) const;

 private:
  [[nodiscard]] Id simpler_arithmetic(const Node& node);
  [[nodiscard]] Id simpler_power(const Node& node);
  [[nodiscard]] Id simpler_logic(const Node& node);
  [[nodiscard]] bool vanishes_beside(Id term, Id other) const;

  std::vector<Node> nodes_;
  std::map<std::tuple<Operator, std::array<Id, 3>, int, Span, double, std::string>, Id> known_;
};

/// In doubles; NaN for what is no function of its operands' values.
double computed(Operator op, double a, double b, double c);

/// Fills in what Graph::add works out.
void analyse(const Graph& graph, Node& node);

}  // namespace truestep::formula
