// Each primitive is run on every path, for each choice of the arguments that are NaN.

#include "envelope.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reference.h"
#include "traced_oracle.h"

namespace truestep::tracer {
namespace {

using traced_oracle::Arithmetic;
using traced_oracle::Budgets;
using traced_oracle::kNaN;
using A = traced_oracle::ScalarEnvelope;
using O = traced_oracle::Envelope<traced_oracle::ScalarLanes>;

/// A type of Envelope/Intervals.v: `known` with its numbers, or `anything` where they are NaN.
struct Kind {
  const char* known;
  const char* anything;
  std::vector<const char*> numbers;
  /// What else `known` holds. It is never NaN, and must not matter once the numbers are.
  const char* extra = nullptr;
};

const Kind kInterval{"Between", "Anything", {"lo", "hi"}};
const Kind kScalar{"Product", "AnyScalar", {"lo", "hi", "growth"}, "operations"};
const Kind kFactor{"Factor", "AnyFactor", {"lo", "hi", "underflow", "headroom"}, "is_one"};
const Kind kWeight{"Weight", "AnyWeight", {"beta", "rest", "on_state", "on_input"}};
const Kind kSum{"Terms", "AnySum", {"lo", "hi", "magnitude"}, "error"};

Term written(const Kind& kind, const std::vector<Real>& fields) {
  const auto lost = static_cast<std::size_t>(std::ranges::count_if(fields, &Real::is_nan));
  if (lost == kind.numbers.size()) return Term(kind.anything);
  std::vector<Term> terms(fields.size());
  std::ranges::transform(fields, terms.begin(), &Real::term);
  return Term(kind.known, terms);
}

Term written(const O::I& a) { return written(kInterval, {a.lo, a.hi}); }
Term written(const A::Scalar& s) { return written(kScalar, {s.lo, s.hi, s.growth, s.operations}); }
Term written(const A::Factor& f) {
  return written(kFactor, {f.lo, f.hi, f.underflow, f.headroom, f.is_one});
}
Term written(const A::Weight& w) {
  return written(kWeight, {w.beta, w.rest, w.on_state, w.on_input});
}
Term written(const O::Sum& s) {
  return written(kSum, {s.exact.lo, s.exact.hi, s.magnitude, s.error});
}

/// One run of a primitive. It hands out the arguments, which are called a, b and c, and notes the
/// pattern that each of them matches.
class Run {
 public:
  /// Bit i of `lost` makes argument i NaN.
  explicit Run(unsigned lost) : lost_(lost) {}

  O::I interval(int i) {
    const auto x = argument(i, kInterval);
    return {x[0], x[1]};
  }
  A::Scalar scalar(int i) {
    const auto x = argument(i, kScalar);
    return {{x[0], x[1]}, x[2], x[3], {}};
  }
  A::Factor factor(int i) {
    const auto x = argument(i, kFactor);
    return {{x[0], x[1]}, x[2], x[3], !x[0].is_nan() && x[4] == 1};
  }
  A::Weight weight(int i) {
    const auto x = argument(i, kWeight);
    return {x[0], x[1], x[2], x[3]};
  }
  O::Sum sum(int i) {
    const auto x = argument(i, kSum);
    return {{x[0], x[1]}, x[2], x[3]};
  }

  const Budgets budgets{Arithmetic{.state = float32_state()}};
  const A a{budgets.arithmetic};
  O o{budgets, nullptr};
  std::map<std::string, std::string> patterns;

 private:
  static PerSlot<Format> float32_state() {
    PerSlot<Format> formats;
    formats.values.fill(Format::float32);
    return formats;
  }

  std::vector<Real> argument(int i, const Kind& kind) {
    const std::string name(1, static_cast<char>('a' + i));
    const bool is_lost = ((lost_ >> i) & 1U) != 0;
    std::string pattern = kind.known;
    std::vector<Real> fields;
    const auto variable = [&](const char* field) {
      pattern += fmt::format(" {}_{}", name, field);
      return Real(Term(name + "_" + field));
    };
    for (const char* field : kind.numbers) fields.push_back(is_lost ? kNaN : variable(field));
    if (kind.extra != nullptr) fields.push_back(variable(kind.extra));
    patterns[name] = is_lost ? kind.anything : pattern;
    return fields;
  }

  unsigned lost_;
};

/// `heading` is the name, and any real variables that come before the arguments.
template <class Primitive>
std::string definition(const char* heading, Primitive primitive) {
  std::vector<std::string> names;
  std::string cases;
  for (unsigned lost = 0; lost < 1U << names.size(); ++lost) {
    std::vector<std::string> patterns;
    const Term term = on_every_path([&] {
      Run run(lost);
      const Term result = written(primitive(run));
      names.clear();
      patterns.clear();
      for (const auto& [name, pattern] : run.patterns) {
        names.push_back(name);
        patterns.push_back(pattern);
      }
      return result;
    });
    if (names.empty()) return fmt::format("\nDefinition {} :=\n  {}.\n", heading, term.text());
    cases += fmt::format("| {} =>\n  {}\n", fmt::join(patterns, ", "), term.text());
  }
  return fmt::format("\nDefinition {} {} := match {} with\n{}end.\n", heading,
                     fmt::join(names, " "), fmt::join(names, ", "), cases);
}

std::string scalar_half() {
  constexpr int kT = Real::kAnyStep;
  std::string text;
  const auto add = [&](const char* heading, auto code) { text += definition(heading, code); };
  add("one", [](Run& /*r*/) { return A::one(); });
  add("constant x", [](Run& r) { return r.a.constant({Real(Term("x"))}); });
  add("count t", [](Run& r) { return r.a.step_count(kT, 0); });
  add("plus", [](Run& r) { return r.a.plus(r.scalar(0), r.scalar(1)); });
  add("complement", [](Run& r) { return r.a.complement(r.scalar(0)); });
  add("times", [](Run& r) { return r.a.times(r.scalar(0), r.scalar(1)); });
  add("over", [](Run& r) { return r.a.over(r.scalar(0), r.scalar(1)); });
  add("scalar_root", [](Run& r) { return r.a.root(r.scalar(0)); });
  add("correction t", [](Run& r) { return r.a.correction(r.scalar(0), kT, 0); });
  add("cancelling", [](Run& r) { return r.a.cancelling(r.scalar(0)); });
  add("addend", [](Run& r) { return r.a.addend(r.scalar(0), r.scalar(1)); });
  add("weight", [](Run& r) { return r.a.weight(r.scalar(0)); });
  add("factor", [](Run& r) { return r.a.factor(r.scalar(0)); });
  add("ratio_factor", [](Run& r) { return r.a.ratio_factor(r.scalar(0)); });
  return text;
}

O::I add_norm(Run& r) {
  Arithmetic arithmetic = r.budgets.arithmetic;
  arithmetic.sum_depth = Real(Term("depth"));
  const Budgets budgets(arithmetic);
  return O(budgets, nullptr).add_norm(r.interval(0), r.interval(1));
}

O::I keep(Run& r) {
  const O::Kept kept = r.o.keep(Slot::m, r.interval(0));
  if (written(kept.used) != written(kept.stored)) throw std::logic_error("keep has two results");
  return kept.used;
}

std::string element_half() {
  std::string text;
  const auto add = [&](const char* heading, auto code) { text += definition(heading, code); };
  add("load x", [](Run& r) { return r.o.load(Real(Term("x")), r.budgets.param); });
  add("reload", [](Run& r) { return r.o.reload(r.interval(0), r.budgets.state[Slot::m]); });
  add("spread", [](Run& r) { return O::spread(r.scalar(0)); });
  add("negate", [](Run& r) { return O::negate(r.interval(0)); });
  add("add", [](Run& r) { return r.o.add(r.interval(0), r.interval(1)); });
  add("mix", [](Run& r) { return r.o.mix(r.interval(0), r.interval(1)); });
  add("add_norm depth", add_norm);
  add("scale", [](Run& r) { return r.o.scale(r.factor(0), r.interval(1)); });
  add("square", [](Run& r) { return r.o.square(r.interval(0)); });
  add("ema", [](Run& r) { return r.o.ema(r.weight(0), r.interval(1), r.interval(2)); });
  add("max", [](Run& r) { return O::max(r.interval(0), r.interval(1)); });
  add("root", [](Run& r) { return r.o.root(r.interval(0)); });
  add("power", [](Run& r) { return r.o.power(r.interval(0), r.scalar(1)); });
  add("ratio", [](Run& r) { return r.o.ratio(r.factor(0), r.interval(1), r.interval(2)); });
  add("sign", [](Run& r) { return r.o.sign(r.interval(0)); });
  add("clamp", [](Run& r) { return r.o.clamp(r.interval(0), r.scalar(1), r.scalar(2)); });
  add("begin_sum", [](Run& r) { return r.o.begin_sum(r.interval(0)); });
  add("subtract", [](Run& r) { return r.o.subtract(r.sum(0), r.interval(1)); });
  add("subtract_decay", [](Run& r) { return r.o.subtract_decay(r.sum(0), r.interval(1)); });
  add("end_sum", [](Run& r) { return r.o.end_sum(r.sum(0)); });
  add("keep", keep);
  add("store_param", [](Run& r) { return r.o.store_param(r.interval(0)); });
  return text;
}

void require_same(const char* name, auto primitive, auto twin) {
  if (definition("", primitive) != definition("", twin)) throw_unlike_its_twin(name);
}

void require_twins() {
  const Real x(Term("x"));
  require_same(
      "setting", [&](Run& r) { return r.a.setting({}, {x}); },
      [&](Run& r) { return r.a.constant({x}); });
  require_same(
      "whole", [](Run& r) { return r.a.whole(Real::kAnyStep); },
      [](Run& r) { return r.a.step_count(Real::kAnyStep, 0); });
}

}  // namespace

std::string trace_envelope() {
  require_twins();
  return "Open Scope R_scope.\n" + scalar_half() + element_half();
}

}  // namespace truestep::tracer
