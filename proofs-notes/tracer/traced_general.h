#pragma once

// The primitives without preconditions, under float32 compute. Only envelope.cpp may include this.
// A sum and a product are loops, so their first value, their steps and their end are traced.

#include "traced_stores.h"

namespace truestep::tracer::general {

using G = traced_oracle::GeneralEnvelope<traced_oracle::ScalarLanes>;
using L = traced_oracle::ScalarLanes;
using program::Op;
using program::Role;

inline const Kind kSummands{"Summands", "AnySummands", {"lo", "hi", "least", "most", "size"}};
inline const Kind kFactors{
    "Factors", "AnyFactors", {"lo", "hi", "whole", "apart", "negative", "positive"}};

/// A loop's state can be partly NaN. Coq has one word for all such states, so each must give the
/// same terms. Bit i is set if field i is still a number.
inline constexpr std::array kPartsOfSummands{0U, 0b01100U, 0b01111U};
inline constexpr std::array kPartsOfFactors{0b110000U, 0b111000U, 0b111100U, 0b110100U, 0b110111U};

inline std::vector<Real> partly_lost(std::vector<Real> fields, unsigned spared) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].is_nan() && ((spared >> i) & 1U) != 0) fields[i] = Real(Term("left_over"));
  }
  return fields;
}

inline Term loop_state(const Kind& kind, const std::vector<Real>& fields, const auto& parts) {
  unsigned spared = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) spared |= fields[i].is_nan() ? 0 : 1U << i;
  return std::ranges::count(parts, spared) != 0 ? Term(kind.anything) : written(kind, fields);
}

inline G::Terms summands(Run& r, unsigned spared) {
  const auto x = partly_lost(r.argument(0, kSummands), spared);
  return {{x[0], x[1]}, {x[2], x[3]}, x[4]};
}
inline Term state_of(const G::Terms& s) {
  return loop_state(kSummands, {s.exact.lo, s.exact.hi, s.signs.lo, s.signs.hi, s.size},
                    kPartsOfSummands);
}

/// A mask is a number, which is positive where it holds.
inline G::Factors factors(Run& r, unsigned spared) {
  const auto x = partly_lost(r.argument(0, kFactors), spared);
  return {{x[0], x[1]}, x[2], x[3], L::less(0, x[4]), L::less(0, x[5])};
}
inline Term state_of(const G::Factors& p) {
  return loop_state(kFactors,
                    {p.exact.lo, p.exact.hi, p.whole, p.apart, L::indicator(p.may_be_negative),
                     L::indicator(p.may_be_positive)},
                    kPartsOfFactors);
}

inline G ops(const Run& r) {
  static traced_oracle::Remark unread{};
  return {r.budgets, &unread};
}

inline std::string for_all_parts(const char* heading, const auto& parts, auto primitive) {
  std::string text;
  for (const unsigned spared : parts) {
    const std::string own = for_every_store(heading, [&](Run& r) { return primitive(r, spared); });
    if (!text.empty() && own != text)
      throw std::logic_error(fmt::format("{} depends on which numbers are NaN", heading));
    text = own;
  }
  return text;
}

/// Runner, in pass-inl.h, works out the errors of `sum`, `loosen` and `end_long_sum` like this.
inline Real error_of(const Run& r, Real roundings, Real plain) {
  return traced_oracle::slack(roundings, r.budgets.u, plain + 3);
}
inline Real beyond_four(const Run& r, Real roundings) {
  const Real u = r.budgets.arithmetic.scalar_unit();
  return traced_oracle::slack(roundings, u, 0) - roundings * traced_oracle::slack(4, u, 0) / 4;
}

inline std::string sums() {
  const Real k(Term("k"));
  const auto step = [](const char* heading, Role role) {
    return for_all_parts(heading, kPartsOfSummands, [&](Run& r, unsigned spared) {
      G::Terms sum = summands(r, spared);
      G::add_term(sum, r.interval(1), role);
      return state_of(sum);
    });
  };
  const auto end = [&](Run& r, unsigned spared) {
    return ops(r).sum(summands(r, spared), k, error_of(r, k, k));
  };
  return for_every_store("no_terms", [](Run& /*r*/) { return state_of(G::no_terms()); }) +
         step("add_term", Role::plain) + step("add_size", Role::size_only) +
         for_all_parts("sum k", kPartsOfSummands, end) +
         for_every_store("end_long_sum k", [&](Run& r) {
           return ops(r).end_long_sum(r.sum(0), k, beyond_four(r, k));
         });
}

inline std::string products() {
  const auto step = [](const char* heading, bool is_inverse, Role role) {
    return for_all_parts(heading, kPartsOfFactors, [&](Run& r, unsigned spared) {
      G::Factors p = factors(r, spared);
      ops(r).add_factor(p, r.interval(1), {0, is_inverse, role});
      return state_of(p);
    });
  };
  const auto end = [](Run& r, unsigned spared) {
    return ops(r).product(factors(r, spared), r.factor(1));
  };
  return for_every_store("first_factor",
                         [](Run& r) { return state_of(G::first_factor(r.factor(0))); }) +
         step("add_factor", false, Role::plain) + step("add_divisor", true, Role::plain) +
         step("add_root", false, Role::split_root) +
         step("add_root_divisor", true, Role::split_root) +
         step("add_radicand", false, Role::under_root) +
         step("add_radicand_divisor", true, Role::under_root) +
         for_all_parts("product", kPartsOfFactors, end);
}

inline std::string scalars() {
  const auto ready = [](program::Roundings roundings) {
    return for_every_store("product_factor t",
                           [&](Run& r) { return r.a.product_factor(r.scalar(0), roundings); });
  };
  if (ready({3, 5, 11}) != ready({3 + 2 * 5 + 2 * 11}))
    throw std::logic_error("a division or a root does not count as two roundings");
  const auto adopt = [](Run& r) {
    const O::I value = r.interval(0);
    return r.a.adopt({value.lo, value.hi});
  };
  return ready({Real::kAnyStep}) + for_every_store("adopt", adopt) +
         for_every_store("scalar_power",
                         [](Run& r) { return r.a.power(r.scalar(0), r.scalar(1)); });
}

inline std::string functions() {
  const Real k(Term("k"));
  const Real plain(Term("plain"));
  std::string text;
  const auto add = [&](const char* heading, auto code) { text += for_every_store(heading, code); };
  const auto unary = [&](const char* heading, Op op) {
    add(heading, [&](Run& r) { return ops(r).elementary({op}, r.interval(0), r.interval(0)); });
  };
  add("rounded", [](Run& r) { return r.o.rounded(r.interval(0)); });
  add("loosen k plain", [&](Run& r) { return G::loosen(r.interval(0), error_of(r, k, plain)); });
  add("abs", [](Run& r) { return G::abs(r.interval(0)); });
  add("whole_numbers", [](Run& r) { return G::whole_numbers(r.interval(0)); });
  add("less", [](Run& r) { return G::less(r.interval(0), r.interval(1)); });
  add("at_most", [](Run& r) { return G::at_most(r.interval(0), r.interval(1)); });
  add("equal", [](Run& r) { return G::equal(r.interval(0), r.interval(1)); });
  add("either", [](Run& r) { return G::either(r.interval(0), r.interval(1)); });
  add("select", [](Run& r) { return G::select(r.interval(0), r.interval(1), r.interval(2)); });
  unary("exponential", Op::exp);
  unary("logarithm", Op::log);
  unary("cosine", Op::cos);
  add("raise", [](Run& r) { return ops(r).elementary({Op::raise}, r.interval(0), r.interval(1)); });
  add("whole_power k", [&](Run& r) {
    const O::I result = ops(r).elementary({.op = Op::raise, .index = 1}, r.interval(0), {k, k});
    // One end alone is NaN on paths that cannot be taken. It is written as empty, so Coq must
    // agree.
    return result.lo.is_nan() == result.hi.is_nan() ? result : O::I{1, 0};
  });
  return text;
}

}  // namespace truestep::tracer::general
