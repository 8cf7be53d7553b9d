#pragma once

// The expressions of one step, over all elements of all tensors.

#include <deque>

#include "honest_machine.h"
#include "truestep/rules/formula/graph.h"

namespace truestep::testing {

struct Value {
  formula::Operator op = formula::Operator::number;
  std::vector<Value*> in{};
  formula::Span span = formula::Span::tensor;
  formula::Extent extent = formula::kUniform;
  bool is_named = false, is_x = false;
  std::vector<double> numbers{};  ///< one for each element; empty until it is needed

  [[nodiscard]] bool is_uniform() const { return extent == formula::kUniform; }
  [[nodiscard]] bool is_one() const {
    return op == formula::Operator::number && is_uniform() && numbers[0] == 1;
  }
};

class HonestExpressions {
 public:
  /// Without `wide_scalars`, the machine chooses whether to compute them in double.
  HonestExpressions(const Machine& given, bool wide_scalars, std::vector<formula::Grid> grids,
                    Format storage);

  Value* given(std::vector<double> numbers, formula::Extent extent);
  Value* number(double value);
  Value* apply(formula::Operator op, std::vector<Value*> operands,
               formula::Span span = formula::Span::tensor);

  /// As elements meet it.
  std::vector<double> numbers_of(Value* value);
  /// The same, where a product with a sum may be multiplied out.
  std::vector<double> new_parameter(Value* value);

  Machine machine;

 private:
  using Numbers = std::vector<double>;
  struct Product {
    bool is_negative = false;
    std::vector<std::pair<Value*, bool>> factors;  ///< and whether each divides
  };

  /// Every element makes the same choices, as in a kernel.
  template <class Work>
  Numbers each(const Work& work);
  const Numbers& evaluated(Value* value);
  Value* square(Value* base);
  Numbers scalar(Value* value);
  Numbers function(Value* value);
  Numbers reduction(Value* value);
  Numbers sum(const std::vector<Product>& terms);
  void add_factors(Value* value, bool divides, Product& product);
  void add_terms(Value* value, bool is_negative, std::vector<Product>& terms);
  void multiply_out(const Product& product, std::vector<Product>& terms);
  Value* other_form_of_average(Value* value);

  std::deque<Value> values_;
  std::vector<formula::Grid> grids_;
  std::vector<std::pair<std::size_t, std::size_t>> places_;  ///< each element's tensor and number
  Format storage_;
  bool scalars_in_double_;
};

}  // namespace truestep::testing
