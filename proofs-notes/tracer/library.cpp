// Each rule of the library is lowered at its defaults, for a matrix, at a first and a later step.

#include "library.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "term.h"
#include "truestep/program/checked.h"
#include "truestep/program/coq_term.h"
#include "truestep/rules/library.h"
#include "truestep/rules/rule_string.h"

namespace truestep::tracer {

std::string trace_library() {
  Definitions formulas("nat -> formula", "t");
  std::vector<std::string> left_out;
  for (std::string name : library_names()) {
    Rule rule = parse_rule(name);
    if (!rule.has_lr()) rule = parse_rule(name + " lr=0.001");
    if (rule.orthogonalises()) {
      left_out.push_back(name);
      continue;
    }
    const formula::TensorFacts tensor{rule.formula->grid_for({256, 192}), Format::float32};
    std::ranges::replace_if(
        name, [](char c) { return std::isalnum(c) == 0; }, '_');
    for (const int t : {1, 1200}) {
      const auto program = program::program_at(rule, rule.settings, t, tensor);
      if (!is_checked(*program, rule)) throw std::logic_error(name + " fails the checks in C++");
      formulas.add(fmt::format("{}_at_{}", name, t), Term(coq_term(*program, rule)));
    }
  }
  return fmt::format(
      "{}\nDefinition all : list (nat -> formula) := {}.\n"
      "\n(* Left out, for a Newton-Schulz iteration: {}. *)\n",
      formulas.text(), list_of(formulas.names()), fmt::join(left_out, ", "));
}

}  // namespace truestep::tracer
