#pragma once

#include <memory>
#include <vector>

#include "truestep/reference/method.h"
#include "truestep/rules/rule.h"

namespace truestep::reference {

// In each factory S is Real or double, and `step_sizes`, unless empty, gives lr at each step.

/// Whether one of the documents states this rule: a `paper.` name with nothing added to it.
bool is_written(const Rule& rule);

/// The documents' own algorithm. Throws Unsupported unless is_written(rule).
template <class S>
std::unique_ptr<Method<S>> as_written(const Rule& rule, const Vector<S>& x1,
                                      const std::vector<Number>& step_sizes = {});

/// The exact meaning of its formula, for any rule.
template <class S>
std::unique_ptr<Method<S>> from_template(const Rule& rule, const Vector<S>& x1,
                                         const std::vector<Number>& step_sizes = {});

/// The documents' algorithm if there is one, and otherwise the formula.
template <class S>
std::unique_ptr<Method<S>> make_method(const Rule& rule, const Vector<S>& x1,
                                       const std::vector<Number>& step_sizes = {}) {
  return is_written(rule) ? as_written(rule, x1, step_sizes) : from_template(rule, x1, step_sizes);
}

/// lr at step t, from the list if there is one. Throws InputError beyond its end.
const Number& step_size_at(std::int64_t t, const Rule& rule, const std::vector<Number>& step_sizes);

}  // namespace truestep::reference
