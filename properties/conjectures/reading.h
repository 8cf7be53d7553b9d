#pragma once

// Whether a condition holds at one step and element, and how nearly it fails.

#include <cmath>
#include <tuple>

#include "truestep/properties/conjectures/machine.h"

namespace truestep::properties::conjectures {

/// `and` takes the last of these that it finds, and `or` the first.
enum class Truth : std::uint8_t {
  holds,
  tied,  ///< it is strict, and its sides can be shown neither to differ nor to be equal
  unknown,
  fails,
};

/// The comparison that decides a condition, written with <, <=, == or !=.
struct Reading {
  Truth truth = Truth::unknown;
  /// What the search raises. It is from -2 to 1, rises with lhs/rhs, and is 0 at equality.
  double score = -2;
  Operator relation = Operator::at_most;
  double lhs = 0, rhs = 0;
  Id left = kNone, right = kNone;
};

/// (a - b)/(|a| + |b|), less the error. That is flat where the signs differ, so the gap takes over.
inline double score_of(double a, double b, double error) {
  const double gap = a - b - error;
  if (!std::isfinite(gap) || (a == 0 && b == 0)) return -2;
  if ((a > 0 && b > 0) || (a < 0 && b < 0)) return std::max(-1.0, gap / std::abs(a + b));
  return gap > 0 ? 1 : -1 + gap / (1 - gap);
}

template <class S>
class Reader {
 public:
  Reader(const formula::Graph& graph, const Machine<S>& machine)
      : graph_(graph), machine_(machine), known_(2 * static_cast<std::size_t>(graph.size())) {}

  /// Call before the conditions of another step or element.
  void move_to(std::size_t element) {
    element_ = element;
    ++visit_;
  }

  /// A tie holds if equality would: no violation could be confirmed there.
  Reading read(Id id, bool is_negated = false) {
    const formula::Node& node = graph_[id];
    if (node.op == Operator::invert) return read(node.in[0], !is_negated);
    if (node.is_comparison()) return compared(node, is_negated);
    if (node.op != Operator::both && node.op != Operator::either) {  // an option, 0 or 1
      const bool is_on = !machine_.at(id, element_).is_zero();
      return {is_on != is_negated ? Truth::holds : Truth::fails, is_on != is_negated ? -2.0 : 1.0,
              Operator::equal, is_on ? 1.0 : 0.0, is_negated ? 0.0 : 1.0};
    }
    auto& [visit, reading] = known_[2 * id + (is_negated ? 1 : 0)];
    if (visit == visit_) return reading;
    const Reading a = read(node.in[0], is_negated), b = read(node.in[1], is_negated);
    const bool is_worse = std::tie(a.truth, a.score) > std::tie(b.truth, b.score);
    const bool needs_both = (node.op == Operator::both) != is_negated;
    visit = visit_;
    return reading = is_worse == needs_both ? a : b;
  }

 private:
  [[nodiscard]] Reading compared(const formula::Node& node, bool is_negated) const {
    const bool is_an_order = node.op != Operator::equal, swaps = is_negated && is_an_order;
    const Id left = node.in[swaps ? 1 : 0], right = node.in[swaps ? 0 : 1];
    const S &a = machine_.at(left, element_), &b = machine_.at(right, element_);
    const Order order = order_of(a, b);
    if (order == Order::unknown) return {};
    const bool is_strict = (node.op == Operator::less) != is_negated;
    Reading reading{.relation = is_an_order ? (is_strict ? Operator::less : Operator::at_most)
                                            : (is_strict ? Operator::unequal : Operator::equal),
                    .lhs = a.value(),
                    .rhs = b.value(),
                    .left = left,
                    .right = right};
    const double error = a.error() + b.error();
    reading.score = score_of(reading.lhs, reading.rhs, error);
    if (!is_an_order) {
      const double back = score_of(reading.rhs, reading.lhs, error);
      reading.score = is_strict ? std::min(reading.score, back) : std::max(reading.score, back);
    }
    const bool holds = order == Order::equal || order == Order::tied ? !is_strict
                       : is_an_order                                 ? order == Order::less
                                                                     : is_strict;
    reading.truth = holds ? Truth::holds : order == Order::tied ? Truth::tied : Truth::fails;
    return reading;
  }

  const formula::Graph& graph_;
  const Machine<S>& machine_;
  std::size_t element_ = 0, visit_ = 0;
  std::vector<std::pair<std::size_t, Reading>> known_;
};

}  // namespace truestep::properties::conjectures
