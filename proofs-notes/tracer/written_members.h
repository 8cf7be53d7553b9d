#pragma once

// The private members of the classes in reference/algorithms/. It needs -fno-access-control.

#include <array>

#include "traced_algorithms.h"

namespace truestep::tracer::classes {

namespace product = traced_reference;
using Eigen::Index;
using product::vector_from;
using Method = product::Method<Symbol>;
using Vector = product::Vector<Symbol>;
using Matrix = product::Matrix<Symbol>;
using Input = product::Input<Symbol>;
using Full = product::Full<Symbol>;

/// An object's members, as the fields of Coq's record `object`.
class Members {
 public:
  explicit Members(Method& method)
      : method_(dynamic_cast<product::AdaptiveMethod<Symbol>&>(method)), d_(method.x().size()) {
    bind(kX, method_.x_);
    bind(kSum, method_.sum_);
    bind(kWeightedSum, method_.weighted_sum_);
    using namespace product;
    bind_any_of<AdaGradScalar<Symbol>, AdaGrad<Symbol>, RmsProp<Symbol>, Adam<Symbol>,
                AmsGrad<Symbol>, Adamix<Symbol>, AdaGrad<Symbol, Full>, RmsProp<Symbol, Full>,
                Adam<Symbol, Full>, AmsGrad<Symbol, Full>>();
    if (auto* full = dynamic_cast<AdaGradFull<Symbol>*>(&method)) whole_q_ = &full->q_;
  }

  /// Makes it the object `o`, after this many steps.
  void assume(std::int64_t steps) {
    if (whole_q_ != nullptr) fill(*whole_q_, "Q");
    for (const auto& [field, matrix] : matrices_) fill(*matrix, field == kV ? "Q" : "Q_hat");
    for (std::size_t field = 0; field < kFields.size(); ++field) {
      // Backwards, so that one number for all coordinates is the first one's.
      for (std::size_t i = places_[field].size(); i > 0; --i) {
        *places_[field][i - 1] = Symbol(given(field, i - 1));
      }
    }
    method_.total_weight_ = Symbol(Term("total_weight o"));
    method_.steps_ = steps;
  }

  /// A field that the class lacks is 0 in a new object, and otherwise stays as it is in `o`.
  [[nodiscard]] Term term(std::int64_t steps) const {
    if (method_.steps() != steps) throw std::logic_error("a class miscounts its steps");
    std::vector<Term> fields;
    for (std::size_t field = 0; field < kFields.size(); ++field) {
      std::vector<Term> entries;
      for (const Symbol* place : places_[field]) entries.push_back(place->term());
      for (Index i = 0; places_[field].empty() && i < d_; ++i) {
        entries.push_back(steps == 0 ? Term(0) : given(field, i));
      }
      fields.push_back(coq_list(entries));
    }
    fields.push_back(method_.total_weight_.term());
    const Term object("object_of", fields);
    return whole_q_ == nullptr ? object : Term("pair", {object, product::coq_rows(*whole_q_)});
  }

 private:
  enum Field : std::uint8_t { kX, kM, kV, kVmax, kSum, kWeightedSum };
  static constexpr std::array kFields{"iterate o", "first o",     "second o",
                                      "largest o", "plain_sum o", "weighted_sum o"};

  static Term given(std::size_t field, std::size_t i) {
    return Term(kFields.at(field) + (" " + std::to_string(i + 1)) + "%nat");
  }

  /// By a copy, since a move would leave `places_` dangling.
  static void fill(Matrix& q, const char* name) {
    const Matrix variables = product::matrix_from(Term(name), q.rows());
    q = variables;
  }

  void bind(Field field, Symbol& shared) { places_[field].assign(d_, &shared); }
  void bind(Field field, Vector& v) {
    for (Index i = 0; i < v.size(); ++i) places_[field].push_back(&v[i]);
  }
  void bind(Field field, Matrix& q) {
    matrices_.emplace_back(field, &q);
    for (Index i = 0; i < q.rows(); ++i) places_[field].push_back(&q(i, i));
  }

  template <class Algorithm, class... Others>
  void bind_any_of() {
    if (auto* a = dynamic_cast<Algorithm*>(&method_)) {
      if constexpr (requires { a->m_; }) bind(kM, a->m_);
      if constexpr (requires { a->q_; }) bind(kV, a->q_);
      if constexpr (requires { a->v_; }) bind(kV, a->v_);
      if constexpr (requires { a->q_hat_; }) bind(kVmax, a->q_hat_);
    } else if constexpr (sizeof...(Others) > 0) {
      bind_any_of<Others...>();
    }
  }

  product::AdaptiveMethod<Symbol>& method_;
  Index d_;
  std::array<std::vector<Symbol*>, kFields.size()> places_;  ///< a step may move them
  std::vector<std::pair<Field, Matrix*>> matrices_;
  Matrix* whole_q_ = nullptr;
};

}  // namespace truestep::tracer::classes
