// The family for a rule with a Newton-Schulz iteration.

#include <cmath>

#include "truestep/oracle/diagnosis/catalogue.h"
#include "truestep/oracle/probe/families.h"
#include "truestep/oracle/probe/patterns.h"

namespace truestep::oracle {
namespace {

class MatrixScripts {
 public:
  explicit MatrixScripts(const ProbeContext& context) : context_(context) {}

  Scripts all() && {
    add_ladders();
    add_small_norms();
    add_sums();
    add_borders();
    return std::move(scripts_);
  }

 private:
  Script& add(const std::string& name, const char* condition, const Rule& rule,
              const io::Shape& shape, std::size_t steps, Pattern pattern = Pattern::monomial,
              Data data = Data::ladder) {
    return scripts_.emplace_back(context_.maker.with(pattern).script("matrices/" + name, condition,
                                                                     rule, data, {shape}, steps));
  }

  void add_if_taken(const std::string& name, const char* condition, const Rule& rule,
                    const io::Shape& shape) {
    if (context_.maker.takes(shape)) {
      add(name, condition, rule, shape, 4);
    } else {
      scripts_.push_back(not_run("matrices/" + name, context_.maker.only_its_shapes()));
    }
  }

  // Small entries meet a nearly linear map, and large ones the higher powers.
  void add_ladders() {
    for (const Rule* rule : {&context_.rule, &context_.loud}) {
      add_if_taken("tall", "a matrix is tall", *rule, {37, 12});
      add_if_taken("wide", "a matrix is wide", *rule, {12, 37});
    }
    add_if_taken("odd", "a matrix has odd sides", context_.rule, {65, 67});
    add_if_taken("square", "a matrix is square", context_.rule, {16, 16});
    add_if_taken("three-axes", "a tensor has three axes", context_.rule, {7, 3, 4});
    add_if_taken("four-axes", "a tensor has four axes", context_.rule, {6, 2, 3, 5});
    add_if_taken("four-axes", "a tensor has four axes", context_.rule, {19, 2, 2, 3});
  }

  // A guard may be a number in a line, so the norms go through all that one could be.
  void add_small_norms() {
    const Format format = context_.maker.format();
    const auto scaled = [&](const Rule& rule, int exponent) {
      Script& script = add("small-norm", "a matrix's norm is near eps", rule, {12, 37}, 3,
                           Pattern::monomial, Data::realistic);
      for (Script::Step& step : script.steps) {
        for (double& g : step.grads[0].values) g = round_to(format, std::ldexp(g, exponent));
      }
      std::ranges::fill(script.start[0].values, 0);
    };
    for (int exponent = -3; exponent >= (format == Format::float16 ? -9 : -27); exponent -= 3)
      scaled(context_.rule, exponent);
    for (const int exponent : {0, -2, -4}) scaled(context_.loud, exponent);
  }

  // A monomial matrix cannot tell A A from A * A. The bounds are tightest after one iteration, or
  // for a pair so small that only the last iterations bend it.
  void add_sums() {
    Rule once = context_.rule;
    for (const Setting setting : kSettings) {
      if (once.kind_of(setting) == Kind::iterations && !context_.can.fixed.contains(setting))
        once.settings[setting] = Number::binary(1);
    }
    for (const Rule& rule : {once, context_.rule}) {
      for (const auto& [side, data] :
           {std::pair<std::size_t, Data>{4, Data::realistic}, {18, Data::ladder}}) {
        for (const io::Shape& shape : {io::Shape{side, side + 1}, {side + 1, side}})
          add("pairs", "entries share a row or a column", rule, shape, 2, Pattern::pairs, data)
              .rivals = {hypotheses::squaring_entries()};
      }
    }
    for (const io::Shape& shape : {io::Shape{5, 7}, {7, 5}})
      add("dense", "a matrix is dense", once, shape, 2, Pattern::dense, Data::realistic);
  }

  // Where libraries turn to another optimizer.
  void add_borders() {
    for (const io::Shape& shape :
         std::vector<io::Shape>{{1, 9}, {9, 1}, {3, 9}, {4, 512}, {4, 513}, {6, 1, 3, 3}}) {
      if (context_.maker.takes(shape) && !context_.can.compiles_each_shape)
        add("thin", "a tensor is thin", context_.rule, shape, 2);
    }
  }

  const ProbeContext& context_;
  Scripts scripts_;
};

}  // namespace

Scripts matrices_family(const ProbeContext& context) {
  return context.rule.orthogonalises() ? MatrixScripts(context).all() : Scripts();
}

}  // namespace truestep::oracle
