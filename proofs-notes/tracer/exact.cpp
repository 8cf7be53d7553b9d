// The reference's primitives branch on data, so each is run once for every path through it.

#include "truestep/reference/template/exact.h"

#include <fmt/format.h>

#include <functional>

#include "reference.h"

namespace truestep::tracer {
namespace {

struct Test {
  const char* chooser;
  Term a, b;
};

/// The answers that a run is to be given, and the first question beyond them.
struct Path {
  std::vector<bool> answers;
  std::size_t asked = 0;
  std::optional<Test> open{};

  bool answer(const Test& test) {
    if (asked < answers.size()) return answers[asked++];
    if (!open) open = test;
    return false;
  }
};

Path& current_path() {
  static Path path;
  return path;
}

/// The step count that stands for t.
constexpr std::int64_t kAnyStep = 1000003;

/// A real number, known by its formula.
struct Symbol {
  Term term;

  explicit Symbol(Term formula) : term(formula) {}
  Symbol(std::int64_t n)  // NOLINT(google-explicit-constructor): as in `1 - beta`
      : term(n == kAnyStep ? Term("INR t") : Term(static_cast<int>(n))) {}

  static Symbol of(const char* function, const Symbol& a, const Symbol& b) {
    return Symbol(Term(function, {a.term, b.term}));
  }
  friend Symbol operator+(const Symbol& a, const Symbol& b) { return of("Rplus", a, b); }
  friend Symbol operator-(const Symbol& a, const Symbol& b) { return of("Rminus", a, b); }
  friend Symbol operator*(const Symbol& a, const Symbol& b) { return of("Rmult", a, b); }
  friend Symbol operator/(const Symbol& a, const Symbol& b) { return of("Rdiv", a, b); }
  friend Symbol pow(const Symbol& a, const Symbol& b) { return of("power", a, b); }
  friend Symbol operator-(const Symbol& a) { return Symbol(Term("Ropp", {a.term})); }
  friend Symbol sqrt(const Symbol& a) { return Symbol(Term("sqrt", {a.term})); }
  Symbol& operator-=(const Symbol& b) { return *this = *this - b; }

  friend bool operator<(const Symbol& a, const Symbol& b) {
    return current_path().answer({"if_less", a.term, b.term});
  }
  friend bool operator==(const Symbol& a, const Symbol& b) {
    return current_path().answer({"if_equal", a.term, b.term});
  }
};

Term every_path(const std::function<Symbol()>& primitive, std::vector<bool> answers = {}) {
  current_path() = {answers};
  Term result("undefined");
  try {
    result = primitive().term;
  } catch (const InputError&) {
  }
  const std::optional<Test> test = current_path().open;
  if (!test) return result;
  answers.push_back(true);
  const Term yes = every_path(primitive, answers);
  answers.back() = false;
  return Term(test->chooser, {test->a, test->b, yes, every_path(primitive, answers)});
}

}  // namespace

std::vector<std::string> trace_exact_primitives() {
  using A = reference::ExactAlgebra<Symbol>;
  using O = reference::ExactOps<Symbol>;
  const Symbol a(Term("a"));
  const Symbol b(Term("b"));
  const Symbol c(Term("c"));
  const auto in_place = [&](auto subtract) {
    Symbol sum = a;
    subtract(sum, b);
    return sum;
  };
  const std::vector<std::pair<const char*, std::function<Symbol()>>> primitives{
      {"one", A::one},
      {"plus a b", [&] { return A::plus(a, b); }},
      {"complement a", [&] { return A::complement(a); }},
      {"times a b", [&] { return A::times(a, b); }},
      {"over a b", [&] { return A::over(a, b); }},
      {"scalar_root a", [&] { return A::root(a); }},
      {"correction a t", [&] { return A::correction(a, kAnyStep, 0); }},
      {"cancelling a", [&] { return A::cancelling(a); }},
      {"addend a b", [&] { return A::addend(a, b); }},
      {"weight a", [&] { return A::weight(a); }},
      {"factor a", [&] { return A::factor(a); }},
      {"ratio_factor a", [&] { return A::ratio_factor(a); }},
      {"spread a", [&] { return O::spread(a); }},
      {"negate a", [&] { return O::negate(a); }},
      {"add a b", [&] { return O::add(a, b); }},
      {"mix a b", [&] { return O::mix(a, b); }},
      {"add_norm a b", [&] { return O::add_norm(a, b); }},
      {"scale a b", [&] { return O::scale(a, b); }},
      {"square a", [&] { return O::square(a); }},
      {"ema a b c", [&] { return O::ema(a, b, c); }},
      {"max a b", [&] { return O::max(a, b); }},
      {"root a", [&] { return O::root(a); }},
      {"power a b", [&] { return O::power(a, b); }},
      {"ratio a b c", [&] { return O::ratio(a, b, c); }},
      {"sign a", [&] { return O::sign(a, SignOfZero::zero); }},
      {"clamp a b c", [&] { return O::clamp(a, b, c); }},
      {"begin_sum a", [&] { return O::begin_sum(a); }},
      {"subtract a b", [&] { return in_place(O::subtract); }},
      {"subtract_decay a b", [&] { return in_place(O::subtract_decay); }},
      {"end_sum a", [&] { return O::end_sum(a); }},
      {"keep a",
       [&] {
         PerSlot<Symbol> state{{b, b, b, b, b, b, b}};
         O::keep(state, Slot::m, a);
         return state[Slot::m];
       }},
      {"store_param a", [&] { return O::store_param(a); }}};

  std::vector<std::string> fields;
  fields.reserve(primitives.size());
  for (const auto& [heading, primitive] : primitives) {
    fields.push_back(fmt::format("Prim.{} := {}", heading, every_path(primitive).text()));
  }
  return fields;
}

}  // namespace truestep::tracer
