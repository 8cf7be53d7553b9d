// The reference's primitives branch on data, so each is run once for every path through it.

#include "truestep/reference/exact.h"

#include <fmt/format.h>

#include <functional>

#include "real.h"
#include "reference.h"

/// A setting's exact value is the variable `a`.
template <>
truestep::tracer::Real truestep::reference::to_scalar(const Number& /*number*/) {
  return tracer::Real(tracer::Term("a"));
}

namespace truestep::tracer {

// Argument-dependent lookup finds these from the reference's code.
Real sqrt(Real a) { return call("sqrt", std::sqrt, a); }
Real pow(Real a, Real b) { return call("power", std::pow, a, b); }

namespace {

Term every_path(const std::function<Real()>& primitive) {
  return on_every_path([&] {
    try {
      return primitive().term();
    } catch (const InputError&) {
      return Term("undefined");
    }
  });
}

}  // namespace

std::vector<std::string> trace_exact_primitives() {
  using A = reference::ExactAlgebra<Real>;
  using O = reference::ExactOps<Real>;
  constexpr int kT = Real::kAnyStep;
  const Real a(Term("a"));
  const Real b(Term("b"));
  const Real c(Term("c"));
  const std::vector<std::pair<const char*, std::function<Real()>>> primitives{
      {"one :=", A::one},
      {"constant a :=", [] { return A::constant({}); }},
      {"count n := let t := IZR n in", [] { return A::step_count(kT, 0); }},
      {"plus a b :=", [&] { return A::plus(a, b); }},
      {"complement a :=", [&] { return A::complement(a); }},
      {"times a b :=", [&] { return A::times(a, b); }},
      {"over a b :=", [&] { return A::over(a, b); }},
      {"scalar_root a :=", [&] { return A::root(a); }},
      {"correction a n := let t := INR n in", [&] { return A::correction(a, kT, 0); }},
      {"cancelling a :=", [&] { return A::cancelling(a); }},
      {"addend a b :=", [&] { return A::addend(a, b); }},
      {"weight a :=", [&] { return A::weight(a); }},
      {"factor a :=", [&] { return A::factor(a); }},
      {"ratio_factor a :=", [&] { return A::ratio_factor(a); }},
      {"spread a :=", [&] { return O::spread(a); }},
      {"negate a :=", [&] { return O::negate(a); }},
      {"add a b :=", [&] { return O::add(a, b); }},
      {"mix a b :=", [&] { return O::mix(a, b); }},
      {"add_norm a b :=", [&] { return O::add_norm(a, b); }},
      {"scale a b :=", [&] { return O::scale(a, b); }},
      {"square a :=", [&] { return O::square(a); }},
      {"ema a b c :=", [&] { return O::ema(a, b, c); }},
      {"max a b :=", [&] { return O::max(a, b); }},
      {"root a :=", [&] { return O::root(a); }},
      {"power a b :=", [&] { return O::power(a, b); }},
      {"ratio a b c :=", [&] { return O::ratio(a, b, c); }},
      {"sign a :=", [&] { return O::sign(a); }},
      {"clamp a b c :=", [&] { return O::clamp(a, b, c); }},
      {"begin_sum a :=", [&] { return O::begin_sum(a); }},
      {"subtract a b :=", [&] { return O::subtract(a, b); }},
      {"subtract_decay a b :=", [&] { return O::subtract_decay(a, b); }},
      {"end_sum a :=", [&] { return O::end_sum(a); }},
      {"keep a :=", [&] { return O::keep(a); }},
      {"store_param a :=", [&] { return O::store_param(a); }}};

  const auto require_same = [](const char* name, const std::function<Real()>& primitive,
                               Real same) {
    if (every_path(primitive) != same.term()) throw_unlike_its_twin(name);
  };
  require_same(
      "setting", [] { return A::setting({}, {}); }, A::constant({}));
  require_same(
      "whole", [] { return A::whole(kT); }, A::step_count(kT, 0));

  std::vector<std::string> fields;
  fields.reserve(primitives.size());
  for (const auto& [heading, primitive] : primitives) {
    fields.push_back(fmt::format("Prim.{} {}", heading, every_path(primitive).text()));
  }
  return fields;
}

}  // namespace truestep::tracer
