#include "formulas.h"

#include "truestep/oracle/judge/run_envelope.h"
#include "truestep/oracle/variants/slips.h"
#include "truestep/reference/exact_optimizer.h"
#include "truestep/reference/objective_problem.h"
#include "truestep/rules/rule_string.h"

namespace truestep {
namespace {

void require_lines_to_read_back(const formula::Formula& typed) try {
  for (const formula::Statement& line : typed.syntax.lines) {
    const std::string printed = to_string(line);
    if (to_string(formula::parse(printed + "\n").lines.at(0)) != printed)
      throw std::logic_error(printed + " reads back as another line");
  }
} catch (const InputError& error) {
  // Printing adds blanks, and writes `a += b` out, which may then need brackets.
  if (std::string_view(error.what()).find("deep") == std::string_view::npos)
    throw std::logic_error(std::string("a printed line does not read back: ") + error.what());
}

void require_the_exact_steps_inside(const Rule& rule) {
  using reference::Real;
  const reference::WorkingPrecision precision(60);
  std::vector<double> x{0.5, -3, 0, 0x1p-20, 1};
  const std::vector<std::vector<double>> gradients{{1, -0.25, 0, 3, 1}, {-2, 0x1p-12, 5, 0, 1}};
  oracle::RunEnvelope envelope(rule, Format::float32, x.size());
  reference::ExactOptimizer<Real> exact(rule, {{x.size()}}, Format::float32);
  std::int64_t t = 0;
  for (const std::vector<double>& g : gradients) {
    const oracle::Range allowed = envelope.step(rule.settings, x, g);
    reference::Vector<Real> exact_x(x.size()), exact_g(x.size());
    std::ranges::copy(x, exact_x.begin());
    std::ranges::copy(g, exact_g.begin());
    exact.step(++t, rule.settings, {&exact_x, 1}, {&exact_g, 1});
    for (reference::Index i = 0; i < exact_x.size(); ++i) {
      x[i] = round_to(Format::float32, exact_x[i].convert_to<double>());
      if (x[i] < allowed.lo[i] || x[i] > allowed.hi[i])
        throw std::logic_error("the exact step is outside the envelope");
    }
  }
}

}  // namespace

void read_formula(std::string_view input) {
  const Rule rule = parse_carried_rule("a.rule", input);
  require_lines_to_read_back(*rule.formula);
  if (input.size() < 300) oracle::slips_in(*rule.formula);
  require_the_exact_steps_inside(rule);
}

void read_objective(std::string_view input) {
  using reference::Real;
  const auto objective = std::make_shared<const formula::Objective>(input);
  const std::int64_t dimension = objective->least_dimension() + std::ssize(input) % 2;
  objective->require_dimension(dimension);
  if (dimension > 100) return;  // the same code, for longer
  const reference::WorkingPrecision precision(30);
  reference::Vector<Real> x(dimension);
  for (reference::Index i = 0; i < dimension; ++i) x[i] = 1 - i;
  reference::ObjectiveProblem<Real> problem(objective, dimension);
  if (problem.gradient(x).size() != dimension)
    throw std::logic_error("a gradient has another length than x");
}

}  // namespace truestep
