#include "reference.h"

#include <fmt/format.h>

#include <stdexcept>

#include "element.h"
#include "truestep/program/interpreter.h"

namespace truestep::tracer {
namespace {

Term prim(const std::string& name, std::vector<Term> arguments = {}) {
  return Term("Prim." + name + " p", std::move(arguments));
}

[[noreturn]] void refuse(const std::string& what) {
  throw Unsupported("a rule uses " + what + ", which Base/Prim.v lacks");
}

struct TracingAlgebra {
  const StandIns* numbers = nullptr;

  static Term one() { return prim("one"); }
  [[nodiscard]] Term constant(const Number& end) const {
    if (end.value() != numbers->low && end.value() != numbers->high)
      refuse("the constant " + end.text());
    return field(end.value() == numbers->low ? "low" : "high", "s");
  }
  static Term setting(Setting name, const Number& /*value*/) { return field(to_string(name), "s"); }
  static Term step_count(std::int64_t /*t*/, int offset) {
    if (offset > 0) refuse("a later step");
    return count(offset == 0 ? "t_of s)" : fmt::format("t_of s) - {}", -offset));
  }
  [[nodiscard]] Term whole(std::int64_t number) const {
    if (number != numbers->horizon) refuse("the constant " + std::to_string(number));
    return count("horizon s)");
  }
  static Term adopt(Term /*s*/) { refuse("a scalar that may be negative"); }

  static Term plus(Term a, Term b) { return prim("plus", {a, b}); }
  static Term complement(Term s) { return prim("complement", {s}); }
  static Term times(Term a, Term b) { return prim("times", {a, b}); }
  static Term over(Term a, Term b) { return prim("over", {a, b}); }
  static Term root(Term s) { return prim("scalar_root", {s}); }
  static Term power(Term /*s*/, Term /*exponent*/) { refuse("a scalar's power"); }
  static Term correction(Term beta, std::int64_t /*t*/, int offset) {
    if (offset != 0) refuse("another step's correction");
    return prim("correction", {beta, field("t_of", "s")});
  }
  static Term cancelling(Term factor) { return prim("cancelling", {factor}); }
  static Term addend(Term s, Term folded) { return prim("addend", {s, folded}); }
  static Term weight(Term beta) { return prim("weight", {beta}); }
  static Term factor(Term s) { return prim("factor", {s}); }
  static Term ratio_factor(Term s) { return prim("ratio_factor", {s}); }
  static Term product_factor(Term /*s*/, program::Roundings /*roundings*/) {
    refuse("a product of elements");
  }

 private:
  static Term count(const std::string& rest) {
    return prim("count", {Term("(Z.of_nat (" + rest + ")%Z")});
  }
};

struct TracingOps {
  Term numerator = spread(prim("one")), radicand = numerator;

  static Term keep(Term a) { return prim("keep", {a}); }
  static Term store_param(Term x) { return prim("store_param", {x}); }
  static Term spread(Term scalar) { return prim("spread", {scalar}); }
  static Term rounded(Term /*a*/) { refuse("decay after the step"); }

  static Term negate(Term a) { return prim("negate", {a}); }
  static Term add(Term a, Term b) { return prim("add", {a, b}); }
  static Term mix(Term a, Term b) { return prim("mix", {a, b}); }
  static Term add_norm(Term v, Term norm2) { return prim("add_norm", {v, norm2}); }
  static Term scale(Term factor, Term a) { return prim("scale", {factor, a}); }
  static Term square(Term a) { return prim("square", {a}); }
  static Term ema(Term beta, Term s, Term z) { return prim("ema", {beta, s, z}); }
  static Term max(Term a, Term b) { return prim("max", {a, b}); }
  Term root(Term a) { return prim("root", {radicand = a}); }
  static Term power(Term a, Term gamma) { return prim("power", {a, gamma}); }
  static Term clamp(Term x, Term low, Term high) { return prim("clamp", {x, low, high}); }
  Term ratio(Term factor, Term n, Term h) { return prim("ratio", {factor, numerator = n, h}); }
  static Term sign(Term a) { return prim("sign", {a}); }

  static Term begin_sum(Term first) { return prim("begin_sum", {first}); }
  static Term subtract(Term sum, Term term) { return prim("subtract", {sum, term}); }
  static Term subtract_decay(Term sum, Term term) { return prim("subtract_decay", {sum, term}); }
  static Term end_sum(Term sum) { return prim("end_sum", {sum}); }
};

using Interpreter = program::Interpreter<TracingAlgebra, TracingOps, Term>;

/// The program that the oracle and the reference run in this case.
Interpreter begun(const Variant& variant, const StandIns& numbers) {
  const Rule rule = variant.rule(numbers);
  const formula::TensorFacts tensor{formula::Grid({2}, formula::RowAxes::last)};
  const std::int64_t t = variant.t(numbers);
  const auto written = formula::formula_of(rule, variant.seeding != Seeding::earlier);
  const bool has_a_buffer = variant.idle.buffer || active_axes(rule).momentum != Momentum::none;
  const formula::SettingSet constant =
      has_a_buffer ? 0 : formula::bit(Setting::momentum) | formula::bit(Setting::dampening);
  const formula::Specialization run = for_a_run(*written, rule, rule.settings, ~constant, &tensor);
  Interpreter interpreter;
  interpreter.begin_step(
      program::program_for(*written, for_a_step(*written, rule, run, rule.settings, t, tensor)),
      {rule.settings, t, tensor}, {&numbers});
  return interpreter;
}

Term read(program::Op op, int index) {
  if (op == program::Op::gradient) return Term("g");
  if (op == program::Op::total) return Term("norm2");
  if (op == program::Op::reduction) refuse("a reduction");
  return op == program::Op::state ? Element().state[static_cast<Slot>(index)] : Element().x;
}

}  // namespace

void throw_unlike_its_twin(const std::string& primitive) {
  throw std::logic_error(primitive + " does something that Base/Prim.v has no primitive for");
}

Term trace_template(const Variant& variant, const StandIns& numbers) {
  Interpreter interpreter = begun(variant, numbers);
  const program::Program& program = interpreter.program();
  interpreter.run(program.update, read);
  Element e;
  e.x = interpreter.result(program.new_x);
  for (const Slot slot : kElementSlots) {
    if (const auto& result = program.new_state[slot]) e.state[slot] = interpreter.result(*result);
  }
  const Term divisor =
      program.divisor ? interpreter.result(*program.divisor) : TracingOps::spread(prim("one"));
  return Term("Prim.Outcome",
              {e.term(), interpreter.ops.numerator, interpreter.ops.radicand, divisor});
}

Term trace_norm_term(const Variant& variant, const StandIns& numbers) {
  Interpreter interpreter = begun(variant, numbers);
  const program::Stage& stage = interpreter.program().stages.at(0);
  interpreter.run(stage.code, read);
  return interpreter.result(stage.terms.at(0).value);
}

}  // namespace truestep::tracer
