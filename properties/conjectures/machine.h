#pragma once

// A question's graph, stepped on one tensor in the arithmetic S, which is Rough or Sure. It keeps
// every value of a step, since a claim may read any of them.

#include <algorithm>
#include <span>

#include "truestep/properties/conjectures/order.h"
#include "truestep/properties/conjectures/question.h"

namespace truestep::properties::conjectures {

template <class S>
class Machine {
 public:
  Machine(const Question& question, const Shape& shape)
      : question_(question),
        graph_(question.graph),
        facts_{question.formula->grid_for(shape)},
        size_(facts_.grid.size),
        values_(graph_.size() * size_) {
    std::vector<bool> varies(graph_.size());
    for (const Id id : question.cone()) {
      const formula::Node& node = graph_[id];
      const bool is_carried =
          node.op == Operator::parameter || node.op == Operator::state || node.op == Operator::old;
      varies[id] = is_carried || node.op == Operator::gradient || node.op == Operator::step ||
                   std::ranges::any_of(node.in, [&](Id in) { return in != kNone && varies[in]; });
      (is_carried ? carried_ : varies[id] ? each_step_ : once_).push_back(id);
      if (varies[id]) work_ += node.op == Operator::newton_schulz ? 60 * size_ : count(node);
    }
  }

  /// About how many operations a step takes.
  [[nodiscard]] std::size_t work() const { return work_; }
  [[nodiscard]] const formula::Grid& grid() const { return facts_.grid; }
  [[nodiscard]] const S& at(Id id, std::size_t element) const {
    return values_[id * size_ + element];
  }

  /// The instance must outlive the run.
  void begin(const Instance& instance) {
    instance_ = &instance;
    t_ = 0;
    for (const Id id : once_) compute(id);
  }

  /// False if the new x or state is undefined.
  bool step() {
    next_.clear();
    for (const Id id : carried_) {
      for (std::size_t i = 0; i < size_; ++i) next_.push_back(carried(graph_[id], i));
    }
    for (std::size_t k = 0; k < carried_.size(); ++k)
      std::copy_n(&next_[k * size_], size_, &values_[carried_[k] * size_]);
    ++t_;
    for (const Id id : each_step_) compute(id);
    return is_defined(graph_.new_x) && std::ranges::all_of(graph_.new_state.values, [&](Id id) {
             return id == kNone || is_defined(id);
           });
  }

 private:
  [[nodiscard]] std::size_t count(const formula::Node& node) const {
    return formula::is_scalar(node.extent) ? 1 : size_;
  }

  [[nodiscard]] bool is_defined(Id id) const {
    return std::all_of(&at(id, 0), &at(id, 0) + size_, [](const S& s) { return s.is_defined(); });
  }

  [[nodiscard]] S setting(Setting name) const {
    const Number& own = question_.rule.settings[name];
    return instance_->settings[name] == own.value() ? S(own) : S(instance_->settings[name]);
  }

  [[nodiscard]] S carried(const formula::Node& node, std::size_t i) const {
    if (node.op == Operator::old) return t_ == 0 ? S() : at(node.in[0], i);
    if (node.op == Operator::parameter)
      return t_ == 0 ? S(instance_->start[i]) : at(graph_.new_x, i);
    const auto slot = static_cast<Slot>(node.index);
    if (t_ > 0) return at(graph_.new_state[slot], i);
    const formula::StateUse& use = question_.formula->state[slot];
    return use.starts_at_setting ? setting(*use.starts_at_setting) : S(use.starts_at);
  }

  void compute(Id id) {
    const formula::Node& node = graph_[id];
    S* const own = &values_[id * size_];
    if (node.op == Operator::newton_schulz) return iterate(node, own);
    const std::size_t different = count(node);
    for (std::size_t i = 0; i < size_; ++i) own[i] = i < different ? value(id, node, i) : own[0];
  }

  /// One of three values, by how a compares with b.
  static S by_order(const S& a, const S& b, double less, double equal, double greater) {
    const Order order = order_of(a, b);
    if (order == Order::unknown || (order == Order::tied && !S::kGuesses)) return {};
    return S(order == Order::less ? less : order == Order::greater ? greater : equal);
  }

  static S smaller(const S& a, const S& b) {
    const Order order = order_of(a, b);
    return order > Order::greater ? -larger(-a, -b) : order == Order::greater ? b : a;
  }

  [[nodiscard]] bool is_infinite(Id id) const {
    const formula::Node& node = graph_[id];
    return node.op == Operator::negate ? is_infinite(node.in[0]) : node.is(HUGE_VAL);
  }

  [[nodiscard]] S value(Id id, const formula::Node& node, std::size_t i) const {
    const auto in = [&](std::size_t k) -> const S& { return at(node.in[k], i); };
    // clang-format off
    switch (node.op) {
      case Operator::number: return S(node.number);
      case Operator::gradient: return S(instance_->gradients[(t_ - 1) * size_ + i]);
      case Operator::step: return S(static_cast<double>(t_));
      case Operator::setting: return setting(static_cast<Setting>(node.index));
      case Operator::option:
        return S(question_.rule.options.at(question_.formula->syntax.options[node.index].name) ? 1.0 : 0.0);
      case Operator::size: case Operator::axis_size: case Operator::rank: case Operator::epsilon:
        return S(Number::binary(measure(node.op, node.span, node.index, facts_)));
      case Operator::kept: return in(0);
      case Operator::negate: return -in(0);
      case Operator::add: return in(0) + in(1);
      case Operator::subtract: return in(0) - in(1);
      case Operator::multiply: case Operator::both: return in(0) * in(1);
      case Operator::square: return in(0) * in(0);
      case Operator::divide:  // a step takes 0/0 to be 0, as the reference does; a claim does not
        return id < question_.end_of_the_step && in(1).is_zero() && in(0).is_zero() ? in(0) : in(0) / in(1);
      case Operator::power: return raised(in(0), in(1));
      case Operator::sqrt: return root(in(0));
      case Operator::exp: case Operator::log: case Operator::cos: return function_of(node.op, in(0));
      case Operator::mod: return modulo(in(0), in(1));
      case Operator::abs: return larger(in(0), -in(0));
      case Operator::max: case Operator::either: return larger(in(0), in(1));
      case Operator::min: return smaller(in(0), in(1));
      case Operator::clamp: {
        const S floored = is_infinite(node.in[1]) ? in(0) : larger(in(0), in(1));
        return is_infinite(node.in[2]) ? floored : smaller(floored, in(2));
      }
      case Operator::sign: return by_order(in(0), S(0.0), -1, 0, 1);
      case Operator::less: return by_order(in(0), in(1), 1, 0, 0);
      case Operator::at_most: return by_order(in(0), in(1), 1, 1, 0);
      case Operator::equal: return by_order(in(0), in(1), 0, 1, 0);
      case Operator::invert: return S(1.0) - in(0);
      case Operator::where: return in(0).is_defined() ? in(in(0).is_zero() ? 2 : 1) : S();
      case Operator::sum: case Operator::mean: return reduced(node, i);
      default: return {};  // a list, whose entries `iterate` reads
    }
    // clang-format on
  }

  [[nodiscard]] S reduced(const formula::Node& node, std::size_t i) const {
    const formula::Grid& grid = facts_.grid;
    S sum(0.0);
    double terms = 0;
    for (std::size_t j = 0; j < size_; ++j) {
      if (!grid.leads(graph_[node.in[0]].extent, j) ||
          grid.index(node.extent, j) != grid.index(node.extent, i))
        continue;
      sum = sum + at(node.in[0], j);
      ++terms;
    }
    return node.op == Operator::mean ? sum / S(terms) : sum;
  }

  /// X <- a X + A (b X + c A X), where A = X X^T.
  void iterate(const formula::Node& node, S* x) const {
    std::copy_n(&at(node.in[0], 0), size_, x);
    for (const formula::MatrixView& view : facts_.grid.matrices()) {
      const std::size_t rows = view.rows(), cols = view.cols();
      std::vector<S> gram(rows * rows), inner(rows * cols);
      const auto for_each = [&](std::size_t width, const auto& visit) {
        for (std::size_t k = 0; k < rows * width; ++k) visit(k / width, k % width);
      };
      const auto total = [](std::size_t terms, const auto& term) {
        S sum = term(0);
        for (std::size_t k = 1; k < terms; ++k) sum = sum + term(k);
        return sum;
      };
      Id list = node.in[2];
      for (auto left = static_cast<int>(at(node.in[1], 0).value()); left > 0; --left) {
        const std::array<Id, 3> abc = graph_[graph_[list].in[0]].in;
        if (graph_[list].in[1] != kNone) list = graph_[list].in[1];
        for_each(rows, [&](std::size_t i, std::size_t j) {
          gram[i * rows + j] =
              total(cols, [&](std::size_t k) { return x[view.at(i, k)] * x[view.at(j, k)]; });
        });
        for_each(cols, [&](std::size_t i, std::size_t j) {
          const S product =
              total(rows, [&](std::size_t k) { return gram[i * rows + k] * x[view.at(k, j)]; });
          inner[i * cols + j] = at(abc[1], 0) * x[view.at(i, j)] + at(abc[2], 0) * product;
        });
        for_each(cols, [&](std::size_t i, std::size_t j) {
          x[view.at(i, j)] = at(abc[0], 0) * x[view.at(i, j)] + total(rows, [&](std::size_t k) {
                               return gram[i * rows + k] * inner[k * cols + j];
                             });
        });
      }
    }
  }

  const Question& question_;
  const formula::Graph& graph_;
  formula::TensorFacts facts_;
  std::size_t size_, work_ = 0, t_ = 0;
  std::vector<S> values_, next_;  ///< a node has one for each element, even where they are the same
  std::vector<Id> once_, carried_, each_step_;
  const Instance* instance_ = nullptr;
};

}  // namespace truestep::properties::conjectures
