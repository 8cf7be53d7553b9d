// The tables of the classes' terms. This file alone is compiled with -fno-access-control.

#include "written.h"

#include "written_case.h"

namespace truestep::tracer {
namespace classes {
namespace {

constexpr std::array<std::pair<const char*, Index>, 2> kDimensions{{{"Two", 2}, {"Three", 3}}};
constexpr std::array<std::pair<const char*, SetKind>, 3> kRegions{
    {{"Everywhere", SetKind::everything}, {"InBox", SetKind::box}, {"InAnySet", SetKind::simplex}}};

/// For a class that as_written does not build, on any set. The rule gives only its step size.
template <class Algorithm, class... Arguments>
Factory constructor(Arguments... arguments) {
  return [=](const Rule& rule, const Vector& x1, const std::vector<Number>& step_sizes) {
    const Input input{x1, product::eta_of<Symbol>(rule, step_sizes), product::simplex<Symbol>()};
    return std::make_unique<Algorithm>(input, arguments...);
  };
}

Symbol setting(const char* name) { return Symbol(field(name, "s")); }

class Classes {
 public:
  std::string text() {
    std::string tables = "\nDefinition as_written (n : dimension) (r : written_rule) :=\n";
    tables += "  match n, r with\n" + written() + "  | _, _ => unsupported\n  end.\n";
    tables += "\nDefinition full_form (Q Q_hat : matrix) (n : dimension) (a : algorithm) :=\n";
    tables += "  match n, a with\n" + full_forms() + "  | _, _ => unsupported\n  end.\n";
    return starts_.text() + steps_.text() + full_steps_.text() + tables + adagrad_full() +
           averages();
  }

 private:
  std::string written() {
    std::string lines;
    for (const auto& [algorithm, plain] : paper_algorithms()) {
      for (const auto& [region, set] : kRegions) {
        for (const auto& [schedules, variant] : with_schedules(plain)) {
          for (const auto& [dimension, d] : kDimensions) {
            const Case traced(variant, set, d, product::as_written<Symbol>);
            if (!traced.is_written()) continue;
            const std::string name = variant.name() + "_" + region + "_" + dimension;
            const std::string line = std::string("  | ") + dimension + ", WrittenRule " +
                                     algorithm + " " + region + " " + schedules + " => Class " +
                                     starts_.add(name + "_start", traced.start()) + " " +
                                     steps_.add(name, traced.step()) + "\n";
            // Were SGD's terms not GD's, the case would stand twice, and Coq would refuse it.
            if (lines.find(line) == std::string::npos) lines += line;
          }
        }
      }
    }
    return lines;
  }

  /// Those that a rule string may have, with their names in Coq.
  static std::vector<std::pair<std::string, Variant>> with_schedules(Variant variant) {
    using enum Schedule;
    std::vector<std::pair<std::string, Variant>> all;
    for (const Schedule of_lr : {constant, inverse_sqrt, fixed_horizon, inverse}) {
      for (const Schedule of_beta1 : {constant, inverse_sqrt, inverse}) {
        variant.schedule = of_lr;
        variant.beta1_schedule = of_beta1;
        all.emplace_back(coq_name(of_lr) + " " + coq_name(of_beta1), variant);
      }
    }
    return all;
  }

  std::string full_forms() {
    using namespace product;
    const Symbol q0(Term("q0"));
    const Symbol beta1 = setting("beta1");
    const Symbol beta2 = setting("beta2");
    const Symbol eps = setting("eps");
    const std::vector<std::pair<std::string, Factory>> classes{
        {"AdaGrad", constructor<AdaGrad<Symbol, Full>>(q0, eps)},
        {"RMSProp", constructor<RmsProp<Symbol, Full>>(beta2, eps)},
        {"Adam", constructor<Adam<Symbol, Full>>(beta1, beta2, eps, EpsPlace::outside)},
        {"AdamEpsInside", constructor<Adam<Symbol, Full>>(beta1, beta2, eps, EpsPlace::inside)},
        {"AMSGrad", constructor<AmsGrad<Symbol, Full>>(constant(beta1), beta2, eps)}};
    std::string lines;
    for (const auto& [algorithm, factory] : classes) {
      for (const auto& [dimension, d] : kDimensions) {
        const Case traced({"paper.gd"}, SetKind::simplex, d, factory);
        const std::string name = "full_form_" + algorithm + "_" + dimension;
        lines += std::string("  | ") + dimension + ", " + algorithm + " => Class " +
                 starts_.add(name + "_start", traced.start()) + " (" +
                 full_steps_.add(name, traced.step()) + " Q Q_hat)\n";
      }
    }
    return lines;
  }

  static std::string adagrad_full() {
    std::string starts = "\nDefinition adagrad_full_start n (q0 : R) (x1 : vector) :=\n";
    std::string steps =
        "\nDefinition adagrad_full_step n (eigenvalues : rows -> vector)"
        " (eigenvectors : rows -> matrix)\n"
        "  (project : projector) (s : settings R) o (Q : matrix) (g : vector) :=\n";
    starts += "  match n with\n";
    steps += "  match n with\n";
    for (const auto& [dimension, d] : kDimensions) {
      const Case traced({"paper.gd"}, SetKind::simplex, d,
                        constructor<product::AdaGradFull<Symbol>>(Symbol(Term("q0"))));
      starts += std::string("  | ") + dimension + " => " + traced.start().text() + "\n";
      steps += std::string("  | ") + dimension + " => " + traced.step().text() + "\n";
    }
    return starts + "  end.\n" + steps + "  end.\n";
  }

  /// Both are members of the base classes, and neither is virtual.
  static std::string averages() {
    std::string plain = "\nDefinition plain_average n o (steps : nat) :=\n  match n, steps with\n";
    std::string weighted = "\nDefinition weighted_average n o :=\n  match n with\n";
    for (const auto& [dimension, d] : kDimensions) {
      product::GradientDescent<Symbol> method(Input{vector_from(Term("x1"), d), nullptr});
      const auto after = [&](std::int64_t steps, auto getter) {
        Symbol::meanings().counts = {{steps, Term("INR steps")}};
        Members(method).assume(steps);
        return on_every_path([&] { return product::coq_list((method.*getter)()); });
      };
      const auto average = &product::AdaptiveMethod<Symbol>::average;
      const auto weighted_average = &product::AdaptiveMethod<Symbol>::weighted_average;
      const std::int64_t late = stand_ins()[1].t;
      if (after(1, average) != after(late, average) ||
          after(0, weighted_average) != after(late, weighted_average)) {
        throw std::logic_error("the trace of an average depends on its numbers");
      }
      const std::string start = std::string("  | ") + dimension;
      plain += start + ", O => " + after(0, average).text() + "\n";
      plain += start + ", S _ => " + after(late, average).text() + "\n";
      weighted += start + " => " + after(late, weighted_average).text() + "\n";
    }
    return plain + "  end.\n" + weighted + "  end.\n";
  }

  Definitions starts_{"constructor", "s q0 x1"};
  Definitions steps_{"stepper", "project s o g"};
  Definitions full_steps_{"matrix -> matrix -> stepper", "Q Q_hat project s o g"};
};

}  // namespace
}  // namespace classes

std::string trace_written() { return "Open Scope R_scope.\n" + classes::Classes().text(); }

}  // namespace truestep::tracer
