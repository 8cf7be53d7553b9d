#pragma once

// From a formula's graph to primitives. Sums and products are written out through the names of
// their parts, so that a line break changes nothing. Stored state ends that, as it is a number in
// memory. Each primitive with a precondition is taken only where the graph's analysis shows it.

#include <map>

#include "truestep/program/program.h"

namespace truestep::program {

using formula::Id;
using formula::kNone;
using formula::Node;
using formula::Operator;

/// A factor or a divisor; a term that is added or subtracted.
struct Part {
  Id node = kNone;
  bool is_inverse = false;

  bool operator==(const Part&) const = default;
};

struct Product {
  bool is_negative = false;
  std::vector<Part> factors;
  std::size_t ones = 0;  ///< factors of 1, which are left out

  [[nodiscard]] bool is_just(Id node) const {
    return !is_negative && factors == std::vector<Part>{{node}};
  }
};

/// beta old + (1 - beta) fresh, in two terms of a sum. beta is `weight`, or else 1 - `weight`.
struct Average {
  std::size_t one_term = 0, other_term = 0;
  Product weight;
  bool weight_is_on_fresh = false;
  Product old, fresh;
};

class Lowering {
 public:
  Lowering(const formula::Formula& formula, const formula::Specialization& how);

  Program finish() &&;

 private:
  // lowering.cpp
  [[nodiscard]] const Node& at(Id id) const { return graph_[id]; }
  void require_few(std::size_t operands, Id id) const;
  Register emit(Instruction instruction);
  Register emit(Op op, std::initializer_list<Register> operands = {}, int index = 0);
  Register value(Id id);
  Register uniform_value(Id id);
  Register computed(Id id);
  Register exact(double number);
  Register maximum(Register a, Register b, bool is_minimum);
  Register clamp(const Node& node, Register inner);
  Register power(const Node& node);
  Register loosened(Register a, Roundings roundings);
  std::vector<Register> dropped_from(Id written, Id left);
  [[nodiscard]] bool hides_a_lost_term(Id written, Id left, formula::Operator input) const;
  void add_terms_of_reductions();
  [[nodiscard]] std::vector<Register> code_for(const std::vector<Register>& roots) const;

  // lower_scalars.cpp
  [[nodiscard]] bool is_scalar(Id id) const { return at(id).is_uniform() && at(id).limits.lo >= 0; }
  [[nodiscard]] bool is_fraction(Id id) const { return is_scalar(id) && at(id).limits.hi <= 1; }
  [[nodiscard]] bool is_complement(Id id) const;
  [[nodiscard]] bool has_a_scalar_primitive(Id id) const;
  Register scalar(Id id);
  Register scalar_product(const std::vector<Part>& factors, const std::vector<Register>& more = {});
  std::optional<Register> bare_scalar(Id id);

  // lower_products.cpp
  [[nodiscard]] Product product_of(Id id, bool is_negative = false) const;
  void add_factors(Id id, bool is_inverse, Product& product) const;
  Register product(const Product& factors, std::vector<Register> more_scalars = {});
  Register general_product(Register scalars, const std::vector<Part>& factors,
                           std::vector<Operand> operands);
  Register root(Id id, bool may_be_split);
  [[nodiscard]] bool is_variance(Id id) const;
  [[nodiscard]] Id correction_in(Id divisor) const;
  Register corrected_divisor(Id id, Id correction);

  // lower_sums.cpp
  [[nodiscard]] std::vector<Part> terms_of(Id id, bool is_inverse = false) const;
  [[nodiscard]] std::optional<Average> average_among(const std::vector<Part>& terms) const;
  [[nodiscard]] std::optional<Average> weighted_pair(const Product& with_beta,
                                                     const Product& with_rest) const;
  [[nodiscard]] std::optional<Average> interpolation(const Product& start,
                                                     const Product& move) const;
  [[nodiscard]] bool is_old(const Product& product) const;
  Register sum(Id id);
  Register sum_with(const Average& average, std::vector<Part> terms);
  Register pair(const Part& a, const Part& b);
  Register term(const Part& part);

  // lower_iterations.cpp
  [[nodiscard]] std::optional<Given> given(Id id) const;
  [[nodiscard]] std::optional<Iteration::Divisor> divisor_of(Id quotient) const;
  [[nodiscard]] bool is_one_term_of_x(Id id) const;
  void add_iteration(Id id, Term& term);

  // lower_parameter.cpp
  Register unstored(Id id);
  void find_sums_from_x();
  [[nodiscard]] bool starts_at_x(Id id) const { return starts_at_x_[id]; }
  void write_out(Product product, bool through_averages, std::vector<Product>& terms,
                 bool& met_an_average) const;
  std::optional<Register> parameter_sum(Id id, bool through_averages, bool& met_an_average);

  const formula::Formula& formula_;
  formula::SpecialGraph special_;
  const formula::Graph& graph_;
  std::vector<Id> cone_;
  std::vector<int> uses_;
  formula::SettingSet zero_;
  std::vector<bool> starts_at_x_;
  Program program_;
  std::map<decltype(Instruction().identity()), Register> emitted_;
  std::map<std::pair<Id, bool>, Register> values_, scalars_;
  std::map<Id, Register> unstored_;
  bool is_uniform_ = false;
  bool has_branches_ = false;
  bool is_an_average_of_x_ = false;
  int line_ = 0;
};

}  // namespace truestep::program
