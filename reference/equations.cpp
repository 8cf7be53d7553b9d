#include "truestep/reference/equations.h"

#include "truestep/reference/template/factored.h"
#include "truestep/reference/template/update.h"
#include "truestep/rules/rule_string.h"

namespace truestep::reference {
namespace {

enum class Binding : std::uint8_t { sum, product, atom };

struct Formula {
  std::string text = "1";
  Binding binding = Binding::atom;

  [[nodiscard]] bool is_one() const { return text == "1"; }
  [[nodiscard]] std::string within(Binding context) const {
    return binding < context ? "(" + text + ")" : text;
  }
};

/// Both halves of the template's primitives, as text.
class Printer {
 public:
  using Scalar = Formula;
  using Factor = Formula;
  using Weight = Formula;
  using F = const Formula&;

  std::vector<std::string> lines;

  Formula let(const std::string& name, F a) {
    lines.push_back(name + " = " + a.text);
    return {name};
  }
  Formula named(const char* name, F a) { return a.binding == Binding::atom ? a : let(name, a); }
  Formula let_divisor(F h) { return let("h", h); }
  Formula keep(PerSlot<Formula>& /*state*/, Slot slot, F a) { return let(to_string(slot), a); }
  Formula store_param(F x) { return let("x", x); }

  static Formula one() { return {}; }
  static Formula constant(const Number& number) { return {number.text()}; }
  static Formula setting(Setting name, const Number& /*number*/) { return {to_string(name)}; }
  static Formula horizon(std::int64_t /*steps*/) { return {"horizon"}; }
  static Formula step_count(std::int64_t /*t*/, int offset) {
    if (offset == 0) return {"t"};
    return {offset < 0 ? "t - 1" : "t + 1", Binding::sum};
  }

  static Formula plus(F a, F b) {
    if (b.text.starts_with('-')) return {a.text + " - " + b.text.substr(1), Binding::sum};
    return {a.text + " + " + b.text, Binding::sum};
  }
  static Formula negate(F a) { return {"-" + a.within(Binding::product), Binding::sum}; }
  static Formula complement(F a) { return plus(one(), negate(a)); }
  static Formula times(F a, F b) {
    if (a.is_one() || b.is_one()) return a.is_one() ? b : a;
    if (a.text.starts_with("1 / ") && !b.text.starts_with("1 / ")) return times(b, a);
    const std::string right = b.within(Binding::product);
    return {
        a.within(Binding::product) + (right.starts_with("1 / ") ? right.substr(1) : " * " + right),
        Binding::product};
  }
  static Formula over(F a, F b) {
    if (b.is_one()) return a;
    return {a.within(Binding::product) + " / " + b.within(Binding::atom), Binding::product};
  }
  static Formula root(F a) { return {"sqrt(" + a.text + ")"}; }
  static Formula power(F a, F b) {
    return {a.within(Binding::atom) + "^" + b.within(Binding::atom)};
  }
  static Formula correction(F beta, std::int64_t t, int offset) {
    return complement(power(beta, step_count(t, offset)));
  }
  static Formula least(F a, F b) { return {"min(" + a.text + ", " + b.text + ")"}; }
  static Formula greatest(F a, F b) { return max(a, b); }
  static Formula scalar(F a) { return a; }
  static Formula mean(const std::string& over, const std::vector<Formula>& terms) {
    return {"mean" + over + "(" + terms.at(0).text + ")"};
  }
  static Formula square_for_the_mean(F d, F /*g*/) { return square(d); }
  static Formula cancelling(F /*factor*/) { return one(); }
  static Formula addend(F a, F /*folded*/) { return a; }
  static Formula weight(F a) { return a; }
  static Formula factor(F a) { return a; }
  static Formula ratio_factor(F a) { return a; }

  static Formula spread(F a) { return a; }
  static Formula rounded(F a) { return a; }
  static Formula add(F a, F b) { return plus(a, b); }
  static Formula mix(F a, F b) { return plus(a, b); }
  static Formula add_norm(F v, F norm2) { return plus(v, norm2); }
  static Formula scale(F factor, F a) { return times(factor, a); }
  static Formula ratio(F factor, F n, F h) { return over(times(factor, n), h); }
  static Formula square(F a) { return power(a, {"2"}); }
  static Formula ema(F beta, F s, F z) { return plus(times(beta, s), times(complement(beta), z)); }
  static Formula max(F a, F b) { return {"max(" + a.text + ", " + b.text + ")"}; }
  static Formula sign(F a, SignOfZero /*of_zero*/) { return {"sign(" + a.text + ")"}; }
  static Formula clamp(F x, F low, F high) {
    return {"clamp(" + x.text + ", " + low.text + ", " + high.text + ")"};
  }
  static Formula begin_sum(F first) { return first; }
  static void subtract(Formula& sum, F term) { sum = plus(sum, negate(term)); }
  static void subtract_decay(Formula& sum, F term) { subtract(sum, term); }
  static Formula end_sum(F sum) { return sum; }
};

// What the traced step, a typical one, cannot show.
void add_special_cases(const Rule& rule, const Plan& plan, std::vector<std::string>& lines) {
  const Axes& axes = plan.axes;
  if (rule.set.kind != SetKind::everything && !plan.boxed) {
    lines.push_back("x = the point of " + to_string(rule.set) + " nearest x, in the metric " +
                    (axes.accumulator == Accumulator::none ? "I" : "diag(h)"));
  }
  if (axes.numerator == Numerator::sign) {
    lines.push_back(std::string("with sign(0) = ") + (axes.sign_of_zero == SignOfZero::plus ? "1"
                                                      : axes.sign_of_zero == SignOfZero::minus
                                                          ? "-1"
                                                          : "0"));
  }
  if (axes.correction == Correction::lagged && (axes.corrects_m() || axes.corrects_v())) {
    lines.emplace_back("with no correction at t = 1");
  }
  if (plan.has_dampening && axes.momentum != Momentum::none && axes.first_step == FirstStep::seed) {
    lines.emplace_back("with no dampening at t = 1, or where momentum = 0");
  }
}

std::vector<std::string> factored_equations(const Rule& rule) {
  Printer printer;
  PerSlot<std::vector<Formula>> state;
  for (const Slot slot : kSlots) state[slot] = {{to_string(slot)}};
  std::vector<Formula> x{{"x"}};
  const bool factors = rule.axes.factoring != Factoring::none;
  FactoredPlan plan = plan_factored(rule, rule.settings, 2, Format::float32, {});
  plan.axes = rule.axes;
  plan.clips = true;
  if (factors) plan.factors = FactoredAxes();
  FactoredStep(printer, printer, plan, state).take(x, {{"g"}});
  if (factors) {
    printer.lines.emplace_back(
        rule.axes.factoring == Factoring::largest
            ? "where a row runs along the largest axis, and a column along the second"
            : "where a row runs along the last axis, and a column along the one before");
    printer.lines.emplace_back(
        std::string("with V the plain average v of q for a vector") +
        (rule.axes.factoring == Factoring::largest ? ", or for an axis below min_factored" : ""));
  }
  return printer.lines;
}

}  // namespace

std::vector<std::string> equations(const Rule& rule) {
  if (rule.axes.factored) return factored_equations(rule);
  const Dialect& dialect = find_dialect(rule.dialect);
  const auto shown = [&](Setting setting) {
    return dialect.takes(to_string(setting)) || rule[setting] != 0;
  };
  const Plan plan{.axes = rule.axes,
                  .t = 2,
                  .has_eps_root = shown(Setting::eps_root),
                  .has_lr_decay = shown(Setting::lr_decay),
                  .has_dampening = shown(Setting::dampening),
                  .has_post_decay = shown(Setting::post_decay),
                  .boxed = rule.set.kind == SetKind::box};
  Printer printer;
  PerSlot<Formula> state;
  for (const Slot slot : kSlots) state[slot] = {to_string(slot)};
  const auto k = coefficients(printer, rule, rule.settings, plan);
  update(printer, k, Formula{"x"}, Formula{"g"}, Formula{"|g|^2"}, state);
  add_special_cases(rule, plan, printer.lines);
  return printer.lines;
}

}  // namespace truestep::reference
