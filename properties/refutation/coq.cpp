// The refutation as a file for proofs-notes/coq/Refutation/.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "truestep/io/text/escape.h"
#include "truestep/properties/refutation/refute.h"
#include "truestep/rules/rule_string.h"

namespace truestep::properties {
namespace {

std::string hexadecimal(double number) {
  return fmt::format(fmt::runtime(number < 0 ? "({:a})" : "{:a}"), number + 0.0);
}

template <class Items, class Print>
std::string list_in_coq(const Items& items, const Print& print) {
  std::vector<std::string> texts(items.size());
  std::ranges::transform(items, texts.begin(), print);
  return fmt::format("[{}]", fmt::join(texts, "; "));
}

std::string operation(Gate gate, const std::vector<std::string>& in) {
  static const std::map<Gate, const char*> between{
      {Gate::add, " + "}, {Gate::subtract, " - "}, {Gate::multiply, " * "}, {Gate::divide, " / "}};
  static const std::map<Gate, const char*> before{
      {Gate::negate, "-"},    {Gate::sqrt, "sqrt"},      {Gate::max, "Rmax"},
      {Gate::exp, "exp"},     {Gate::log, "ln"},         {Gate::cos, "cos"},
      {Gate::power, "power"}, {Gate::if_less, "if_less"}};
  if (between.contains(gate)) return in[0] + between.at(gate) + in[1];
  return fmt::format("{} {}", before.at(gate), fmt::join(in, " "));
}

std::string step_function(const Circuit& circuit) {
  std::vector<std::string> names;
  std::string lets;
  int named = 0;
  for (const Line& line : circuit.lines) {
    if (line.gate <= Gate::state) {
      names.push_back(line.gate == Gate::number      ? hexadecimal(line.number)
                      : line.gate == Gate::step      ? "t"
                      : line.gate == Gate::parameter ? "x"
                      : line.gate == Gate::gradient  ? "g"
                                                     : fmt::format("(state {}%nat)", line.state));
      continue;
    }
    std::vector<std::string> in;
    for (const std::size_t operand : line.in) in.push_back(names[operand]);
    names.push_back(fmt::format("r{}", ++named));
    lets += fmt::format("  let {} := {} in\n", names.back(), operation(line.gate, in));
  }
  return fmt::format(
      "Definition step (t x g : R) (state : nat -> R) : R * list R :=\n{}  ({}, {}).\n", lets,
      names[circuit.new_x],
      list_in_coq(circuit.state, [&](const Circuit::State& one) { return names[one.next]; }));
}

}  // namespace

std::string why_no_coq(const Refutation& refutation) {
  if (refutation.defeat() == nullptr) return why_no_period(refutation);
  const auto is_infinite = [](const Line& line) { return std::isinf(line.number); };
  if (std::ranges::any_of(refutation.circuit.lines, is_infinite))
    return "the rule has an infinite number";
  return refutation.circuit.uses_t_plainly() ? ""
                                             : "the proofs take t only in beta^t, where beta is "
                                               "one setting or number, and in comparisons with one";
}

std::string to_coq(const Refutation& refutation) {
  const auto& [period, invariant, floor] = refutation.periods.value().found.value();
  const Circuit& circuit = refutation.circuit;
  const auto run_of = [&period = period](const Period::Run& run) {
    return fmt::format("({}, {})", run.count, hexadecimal(period.gradient(run)));
  };
  const auto range_of = [](Enclosure ends) {
    return fmt::format("({}, {})", hexadecimal(ends.lo), hexadecimal(ends.hi));
  };
  return fmt::format(
      "(** On the gradients {}, repeated, this rule never nears the optimum.\n    Rule: {}\n"
      "    State: {}\n"
      "    To check it, run this in truestep's sources: proofs-notes/verify FILE.v *)\n"
      "From Truestep Require Import Refutation.Tactic.\n\n{}\n"
      "Definition problem := {{|\n  gradients := {};\n  radius := {};\n  first_state := {};\n"
      "  floor := {} |}}.\n\n"
      "Definition invariant := {{|\n  periods := {};\n  box := {};\n  cuts := {} |}}.\n\n"
      "Theorem never_converges : defeats problem step.\nProof. refute invariant. Qed.\n",
      to_string(period), io::for_a_coq_comment(to_short_string(refutation.rule)),
      list_in_coq(circuit.state, [](const Circuit::State& one) { return one.name; }),
      step_function(circuit), list_in_coq(period.runs, run_of), hexadecimal(invariant.radius),
      list_in_coq(circuit.state, [](const Circuit::State& one) { return hexadecimal(one.first); }),
      // Coq rounds in another way, so it is given room.
      hexadecimal(static_cast<float>(floor * (1 - 0x1p-10))), invariant.periods,
      list_in_coq(invariant.box, range_of), list_in_coq(invariant.cuts, hexadecimal));
}

}  // namespace truestep::properties
