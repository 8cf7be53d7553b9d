#include <fmt/format.h>

#include "truestep/cli/commands.h"
#include "truestep/cli/progress.h"
#include "truestep/io/atomic_file.h"
#include "truestep/properties/refutation/atlas.h"
#include "truestep/rules/error.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/shell_word.h"
#include "truestep/rules/text.h"

namespace truestep::cli {
namespace {

using properties::Refutation;

void require_writable(const RefuteArguments& arguments, const Rule& rule) {
  std::vector<std::string> taken;
  if (rule.formula && rule.formula->origin == formula::Origin::file)
    taken.push_back(rule.formula->name);
  for (const auto& [option, path] :
       {std::pair{"--certificate", arguments.certificate}, {"--save", arguments.save}}) {
    if (!path) continue;
    require_output(option, *path, taken);
    taken.push_back(*path);
  }
  require_writable(arguments.figure, taken);
}

std::string replay_of(const Refutation& refutation, const std::optional<std::string>& path) {
  const properties::Defeat* const defeat = refutation.defeat();
  if (defeat == nullptr || !path) return "";
  const properties::Invariant& invariant = defeat->invariant;
  const std::string rule =
      fmt::format("{0} set=box(-{1},{1})", to_string(refutation.rule), invariant.radius);
  return fmt::format("truestep solve --rule{} --gradients{} --start {} --steps {} --digits 6",
                     shell_word(rule), shell_word(*path), invariant.radius,
                     2 * invariant.periods * defeat->period.length());
}

/// Writes the file, or notes why there is none.
void deliver_file(Refutation& refutation, const std::optional<std::string>& path,
                  std::string (*why_not)(const Refutation&),
                  std::string (*contents)(const Refutation&), const std::string& use) {
  if (!path) return;
  const std::string obstacle = why_not(refutation);
  if (obstacle.empty()) io::write_text(*path, contents(refutation));
  refutation.notes.push_back(obstacle.empty() ? quote(*path) + " has " + use
                                              : "nothing was written to " + quote(*path) +
                                                    ", since " + obstacle);
}

}  // namespace

Outcome refute(const RefuteArguments& arguments, bool json) {
  if (arguments.table) {
    if (json) throw InputError("choose one of --table and --json");
    return {arguments.rule ? properties::table_row(*arguments.rule)
                           : properties::table_of_rules(terminal_progress())};
  }
  if (!arguments.rule) throw InputError("name the rule: --rule 'torch.adamw lr=1e-3' or the like");
  const Rule rule = parse_rule(*arguments.rule);
  require_writable(arguments, rule);
  if (arguments.map) {
    const properties::BetaMap map = properties::map_betas(rule, terminal_progress());
    if (arguments.figure.plot) io::write_text(*arguments.figure.plot, to_svg(to_heat_map(map)));
    return {json ? to_json(map) + "\n" : to_text(map)};
  }
  Refutation refutation = properties::refute(
      rule, {arguments.random, static_cast<std::uint64_t>(arguments.seed), terminal_progress()});
  deliver_file(refutation, arguments.save, properties::why_no_period, properties::to_gradient_file,
               "one period of the gradients");
  refutation.replay = replay_of(refutation, arguments.save);
  deliver_file(refutation, arguments.certificate, properties::why_no_coq, properties::to_coq,
               "the proof, which `proofs-notes/verify` checks in Coq");
  if (arguments.figure.any() && refutation.found()) {
    write_figure(arguments.figure, to_figure(refutation));
  } else if (arguments.figure.any()) {
    refutation.notes.emplace_back("nothing was plotted, since no problem was found");
  }
  return {json ? to_json(refutation) + "\n" : to_text(refutation)};
}

}  // namespace truestep::cli
