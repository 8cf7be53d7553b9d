#include "truestep/cli/commands.h"
#include "truestep/cli/progress.h"
#include "truestep/properties/solving/report.h"

namespace truestep::cli {

Outcome solve(const SolveArguments& arguments, bool json) {
  const solving::Arguments& task = arguments.task;
  const FigureFiles& files = arguments.figure;
  std::vector<std::string> inputs;
  for (const auto& input : {task.data, task.gradients, task.step_sizes}) {
    if (input) inputs.push_back(*input);
  }
  require_writable(files, inputs);
  const Progress progress = terminal_progress();
  const solving::Runs runs = run_rules(task, files.any(), progress);
  if (files.plot) write_figure({.plot = files.plot}, picture_of(runs, progress));
  if (files.csv) write_figure({.csv = files.csv}, table_of(runs));
  return {json ? to_json(runs) + "\n" : to_text(runs)};
}

}  // namespace truestep::cli
