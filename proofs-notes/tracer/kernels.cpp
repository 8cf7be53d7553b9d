#include "kernels.h"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "element.h"
#include "truestep/fast/scalar.h"

namespace truestep::tracer {
namespace {

using fast::Body;
using fast::Branches;
using fast::Coefficients;
using fast::Exponent;

Term op(const std::string& name, std::vector<Term> arguments) {
  return Term("Op." + name + " o", std::move(arguments));
}

Term integer(const std::string& text) { return op("integer", {Term("(" + text + ")%Z")}); }

/// m 2^e, as `Op.dyadic b m e`.
Term dyadic(double value) {
  int exponent = 0;
  auto whole = static_cast<std::int64_t>(std::ldexp(std::frexp(value, &exponent), 53));
  for (exponent -= 53; whole != 0 && whole % 2 == 0; ++exponent) whole /= 2;
  return Term(fmt::format("Op.dyadic b ({}) ({})", whole, exponent));
}

/// In the order of Op.coefficients.
template <class T>
auto coefficient_fields() {
  using K = Coefficients<T>;
  return std::to_array<std::pair<const char*, T K::*>>({{"unscale", &K::unscale},
                                                        {"decay", &K::decay},
                                                        {"step", &K::step},
                                                        {"keep", &K::keep},
                                                        {"beta1", &K::beta1},
                                                        {"rest1", &K::rest1},
                                                        {"beta2", &K::beta2},
                                                        {"rest2", &K::rest2},
                                                        {"root_scale", &K::root_scale},
                                                        {"eps_inside", &K::eps_inside},
                                                        {"eps_outside", &K::eps_outside},
                                                        {"gamma", &K::gamma},
                                                        {"momentum", &K::momentum},
                                                        {"feed", &K::feed},
                                                        {"low", &K::low},
                                                        {"high", &K::high}});
}

Coefficients<Term> symbolic_coefficients(const Branches& branches) {
  Coefficients<Term> k{branches};
  for (const auto& [name, member] : coefficient_fields<Term>()) {
    k.*member = field(std::string("Op.") + name, "k");
  }
  return k;
}

/// The bodies' operations, for a back end whose lanes are T.
template <class T>
struct BodyOps {
  using Lane = T;

  static Term splat(Term a) { return a; }
  static Term constant(double a) {
    if (a == fast::Constants<T>::kSmallestNormal) return op("smallest_normal", {});
    if (std::abs(a) <= 1 && a == std::trunc(a)) return integer(fmt::format("{}", a));
    return dyadic(static_cast<T>(a));
  }
  static Term neg(Term a) { return op("neg", {a}); }
  static Term add(Term a, Term b) { return op("add", {a, b}); }
  static Term sub(Term a, Term b) { return op("sub", {a, b}); }
  static Term mul(Term a, Term b) { return op("mul", {a, b}); }
  static Term div(Term a, Term b) { return op("div", {a, b}); }
  static Term fma(Term a, Term b, Term c) { return op("fma", {a, b, c}); }
  static Term sqrt(Term a) { return op("sqrt", {a}); }
  static Term if_less(Term a, Term b, Term yes, Term no) { return op("if_less", {a, b, yes, no}); }
  static Term exponent_into_fraction(Term a) { return Term("Op.exponent_into_fraction b", {a}); }
  static Term fraction_into_exponent(Term a) { return Term("Op.fraction_into_exponent b", {a}); }

  /// A primitive: argument-dependent lookup prefers it to the kernels' template.
  friend Term general_power(BodyOps /*o*/, Term h, Term gamma) { return op("power", {h, gamma}); }
};

template <class T, std::size_t kBody = 0>
Term trace_body_for(const Branches& branches) {
  if constexpr (kBody + 1 < fast::kBodyCount) {
    if (branches.body != Body{kBody}) return trace_body_for<T, kBody + 1>(branches);
  }
  constexpr fast::States states = fast::states_of(Body{kBody});
  Element e;
  Term unused;
  const auto state = [&](std::size_t i) -> Term& {
    return i < states.count ? e.state[states.slots.at(i)] : unused;
  };
  fast::scalar::update<Body{kBody}>(BodyOps<T>{}, symbolic_coefficients(branches), Term("g"), e.x,
                                    state(0), state(1), state(2));
  return e.term();
}

/// The coefficients' code computes in double, so here each double is the name of a term. Any
/// arithmetic that bypasses the operations makes a double without a term, which is refused.
class Handles {
 public:
  explicit Handles(double size) : size_(size) {}

  void name(double value, Term term) { terms_.try_emplace(value, term); }

  double fresh(Term term) {
    const double handle = size_ * std::sqrt(static_cast<double>(terms_.size()));
    name(handle, term);
    return handle;
  }

  [[nodiscard]] Term operator[](double value) const {
    const auto found = terms_.find(value);
    if (found == terms_.end()) {
      throw std::logic_error(fmt::format(
          "a coefficient uses {}, which is no setting and no operation's result", value));
    }
    return found->second;
  }

 private:
  double size_;
  std::map<double, Term> terms_{{-1, integer("-1")}, {0, integer("0")}, {1, integer("1")}};
};

struct RecipeOps {
  Handles* handles;
  std::int64_t t;

  template <class... Doubles>
  double apply(const char* name, Doubles... arguments) const {
    return handles->fresh(op(name, {(*handles)[arguments]...}));
  }
  [[nodiscard]] double neg(double a) const { return apply("neg", a); }
  [[nodiscard]] double add(double a, double b) const { return apply("add", a, b); }
  [[nodiscard]] double sub(double a, double b) const { return apply("sub", a, b); }
  [[nodiscard]] double mul(double a, double b) const { return apply("mul", a, b); }
  [[nodiscard]] double div(double a, double b) const { return apply("div", a, b); }
  [[nodiscard]] double sqrt(double a) const { return apply("sqrt", a); }

  /// Op.correction stands for the loop, as Op.power does for general_power.
  friend double correction(RecipeOps o, double beta, std::int64_t steps) {
    if (steps != o.t) throw std::logic_error("a correction is not that of step t");
    return o.handles->fresh(op("correction", {(*o.handles)[beta], field("t_of", "s")}));
  }
};

}  // namespace

Term trace_body(const Branches& branches) {
  const Term term = trace_body_for<float>(branches);
  if (term != trace_body_for<double>(branches)) {
    throw std::logic_error(body_name(branches) + " differs between float and double");
  }
  return term;
}

std::string body_name(const Branches& branches) {
  static constexpr std::array kBodies{
      "sgd",      "momentum",          "adagrad",  "adagrad_scalar", "rmsprop", "rmsprop_momentum",
      "centered", "centered_momentum", "averaged", "lion",           "adam",    "amsgrad",
      "adamix",   "adamix_max"};
  static_assert(kBodies.size() == fast::kBodyCount);
  static constexpr std::array kExponents{"_zero", "_quarter", "_half", "_three_quarters", ""};
  return fmt::format("{}{}{}{}{}", kBodies.at(static_cast<std::size_t>(branches.body)),
                     kExponents.at(static_cast<std::size_t>(branches.exponent)),
                     branches.nesterov ? "_nesterov" : "", branches.adds_decay ? "_l2" : "",
                     branches.boxed ? "_box" : "");
}

std::vector<Branches> all_branches() {
  std::vector<Branches> all;
  for (std::size_t body = 0; body < fast::kBodyCount; ++body) {
    for (int exponent = static_cast<int>(Exponent::general); exponent >= 0; --exponent) {
      for (unsigned flags = 0; flags < 8; ++flags) {
        all.push_back({.body = static_cast<Body>(body),
                       .exponent = static_cast<Exponent>(exponent),
                       .adds_decay = (flags & 1) != 0,
                       .nesterov = (flags & 2) != 0,
                       .boxed = (flags & 4) != 0});
      }
    }
  }
  return all;
}

Term trace_add_square() {
  return fast::scalar::add_square(BodyOps<float>{}, symbolic_coefficients({}), Term("sum"),
                                  Term("g"));
}

Term trace_general_power() {
  return fast::scalar::general_power(BodyOps<float>{}, Term("h"), Term("gamma"));
}

Term trace_recipe(const Variant& variant, const StandIns& numbers) {
  const fast::Recipe recipe = variant.recipe(numbers);
  Handles handles(numbers.result);
  for (const auto& [setting, value] : numbers.settings) {
    handles.name(value, field(to_string(setting), "s"));
  }
  for (const auto& [setting, value] : variant.fixed) {
    handles.name(value, field(to_string(setting), "s"));
  }
  handles.name(numbers.low, field("low", "s"));
  handles.name(numbers.high, field("high", "s"));
  handles.name(numbers.grad_scale, field("grad_scale", "s"));
  handles.name(static_cast<double>(numbers.t), integer("Z.of_nat (t_of s)"));
  handles.name(static_cast<double>(numbers.t - 1), integer("Z.of_nat (t_of s) - 1"));
  handles.name(static_cast<double>(numbers.horizon), integer("Z.of_nat (horizon s)"));

  const auto k = fast::scalar::coefficients<double>(RecipeOps{&handles, recipe.t}, recipe);
  std::vector<Term> fields;
  for (const auto& [name, member] : coefficient_fields<double>())
    fields.push_back(handles[k.*member]);
  return Term("Op.Coefficients", fields);
}

Term trace_correction(std::int64_t t) {
  Handles handles(stand_ins()[0].result);
  const double beta = handles.fresh(Term("beta"));
  return handles[fast::scalar::correction(RecipeOps{&handles, t}, beta, t)];
}

}  // namespace truestep::tracer
