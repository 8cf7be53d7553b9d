#include "reference.h"

#include <fmt/format.h>

#include <stdexcept>

#include "element.h"
#include "truestep/reference/template/update.h"

namespace truestep::tracer {
namespace {

Term prim(const std::string& name, std::vector<Term> arguments = {}) {
  return Term("Prim." + name + " p", std::move(arguments));
}

[[noreturn]] void refuse(const std::string& what) {
  throw Unsupported("a rule uses " + what + ", which Base/Prim.v lacks");
}

struct TracingAlgebra {
  using Scalar = Term;
  using Factor = Term;
  using Weight = Term;

  const StandIns* numbers;

  static Term one() { return prim("one"); }
  [[nodiscard]] Term constant(const Number& end) const {
    if (end.value() != numbers->low && end.value() != numbers->high) refuse("a constant");
    return field(end.value() == numbers->low ? "low" : "high", "s");
  }
  static Term setting(Setting name, const Number& /*value*/) { return field(to_string(name), "s"); }
  static Term step_count(std::int64_t /*t*/, int offset) {
    if (offset > 0) refuse("a later step");
    return count(offset == 0 ? "t_of s)" : fmt::format("t_of s) - {}", -offset));
  }
  static Term horizon(std::int64_t /*steps*/) { return count("horizon s)"); }
  static Term named(const char* /*name*/, Term s) { return s; }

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

 private:
  static Term count(const std::string& rest) {
    return prim("count", {Term("(Z.of_nat (" + rest + ")%Z")});
  }
};

struct TracingOps {
  Term numerator = spread(prim("one")), radicand = numerator, divisor = numerator;

  static Term let(const char* /*name*/, Term a) { return a; }
  Term let_divisor(Term h) { return divisor = h; }
  static Term keep(PerSlot<Term>& state, Slot slot, Term a) {
    return state[slot] = prim("keep", {a});
  }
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
  static Term sign(Term a, SignOfZero of_zero) {
    if (of_zero != SignOfZero::zero) refuse("a sign of zero that is not zero");
    return prim("sign", {a});
  }

  static Term begin_sum(Term first) { return prim("begin_sum", {first}); }
  static void subtract(Term& sum, Term term) { sum = prim("subtract", {sum, term}); }
  static void subtract_decay(Term& sum, Term term) { sum = prim("subtract_decay", {sum, term}); }
  static Term end_sum(Term sum) { return prim("end_sum", {sum}); }
};

reference::Coefficients<TracingAlgebra> coefficients(const Variant& variant,
                                                     const StandIns& numbers) {
  const Rule rule = variant.rule(numbers);
  Axes axes = active_axes(rule);
  if (variant.idle.buffer) axes.momentum = rule.axes.momentum;
  const reference::Plan plan = reference::plan_step(rule, axes, rule.settings, variant.t(numbers),
                                                    variant.seeding != Seeding::earlier);
  TracingAlgebra algebra{&numbers};
  return reference::coefficients(algebra, rule, rule.settings, plan);
}

}  // namespace

void throw_unlike_its_twin(const std::string& primitive) {
  throw std::logic_error(primitive + " does something that Base/Prim.v has no primitive for");
}

Term trace_template(const Variant& variant, const StandIns& numbers) {
  TracingOps o;
  Element e;
  e.x =
      reference::update(o, coefficients(variant, numbers), e.x, Term("g"), Term("norm2"), e.state);
  return Term("Prim.Outcome", {e.term(), o.numerator, o.radicand, o.divisor});
}

Term trace_norm_term(const Variant& variant, const StandIns& numbers) {
  TracingOps o;
  return reference::norm_term(o, coefficients(variant, numbers), Element().x, Term("g"));
}

}  // namespace truestep::tracer
