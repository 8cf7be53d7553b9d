#include "mutants.h"

#include <algorithm>

#include "honest_formula.h"
#include "random_formula.h"
#include "truestep/oracle/probe/probe.h"
#include "truestep/oracle/variants/equivalence.h"
#include "truestep/oracle/variants/slips.h"
#include "truestep/rules/text.h"

namespace truestep::testing {
namespace {

/// Whether the parameter reads a line that has changed, now or through state.
bool reaches_the_parameter(const std::string& text, const std::string& slipped) {
  const std::vector<formula::Statement> lines = formula::parse(text).lines;
  std::set<std::string> read{"x"};
  for (std::size_t round = 0; round < lines.size(); ++round) {
    for (const formula::Statement& line : lines) {
      for (const formula::Expression* part : oracle::sites_of(line.value)) {
        if (read.contains(line.name)) read.insert(part->name);
      }
    }
  }
  const auto before = split(text, '\n'), after = split(slipped, '\n');
  return std::ranges::any_of(lines, [&](const formula::Statement& line) {
    return read.contains(line.name) && before[line.place.line - 1] != after[line.place.line - 1];
  });
}

/// Nothing if it names no line.
std::optional<bool> names_a_changed_line(const oracle::Report& report, const std::string& text,
                                         const std::string& slipped) {
  const auto lines = split(text, '\n'), slipped_lines = split(slipped, '\n');
  std::string said = join(report.also_fits, " ");
  for (const oracle::Cause& cause : report.causes) said += " " + cause.text;
  std::optional<bool> is_right;
  for (std::size_t k = 0; k < lines.size(); ++k) {
    if (said.find("line " + std::to_string(k + 1) + " ") != std::string::npos)
      is_right = is_right == true || lines[k] != slipped_lines[k];
  }
  return is_right;
}

}  // namespace

std::pair<std::string, std::string> formula_and_mutant(std::uint64_t seed) {
  Dice dice(seed);
  const std::string text = accepted_formula(dice);
  for (;;) {
    if (const std::string mutant = with_a_slip(text, dice);
        accepted(mutant) && reaches_the_parameter(text, mutant))
      return {text, mutant};
  }
}

oracle::Report probe_mutant(std::uint64_t seed) {
  const auto [text, slipped] = formula_and_mutant(seed);
  return oracle::probe(*make_honest_formula(seed, accepted(slipped)), accepted(text).value());
}

MutantResult run_mutants(std::uint64_t first_seed, std::uint64_t count) {
  MutantResult result;
  for (std::uint64_t seed = first_seed; result.caught + result.missed.size() < count; ++seed) {
    const auto [text, slipped] = formula_and_mutant(seed);
    const Rule rule = accepted(text).value(), mutant = accepted(slipped).value();
    const std::vector<std::int64_t> thresholds = oracle::step_thresholds(rule);
    if (!oracle::ExactMoves(rule, thresholds).gap_to({mutant, thresholds})) {
      ++result.same_function;
      continue;
    }
    const oracle::Report report = probe_mutant(seed);
    if (report.verdict != oracle::Verdict::fail) {
      result.missed[seed] = report.reason;
      continue;
    }
    ++result.caught;
    const std::optional<bool> is_right = names_a_changed_line(report, text, slipped);
    result.right_line += is_right == true ? 1 : 0;
    if (is_right == false) result.other_line[seed] = report.diagnosis;
  }
  return result;
}

}  // namespace truestep::testing
