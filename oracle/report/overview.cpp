#include "truestep/oracle/report/overview.h"

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/judge/assess.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/spellings.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

void add_once(std::vector<std::string>& list, const std::string& item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

std::string in_words(const TensorModel& model) {
  const Arithmetic& arithmetic = model.arithmetic();
  std::string words = to_string(arithmetic.compute) + " compute, ";
  if (arithmetic.scalars != arithmetic.compute)
    words += to_string(arithmetic.scalars) + " scalars, ";
  words += to_string(arithmetic.param) + " storage";
  for (const Slot slot : kSlots) {
    if (!model.keeps(slot) || arithmetic.state[slot] == arithmetic.param ||
        model.is_quantised(slot))
      continue;
    words +=
        fmt::format(", {} in {}", model.rule().name_of(slot), to_string(arithmetic.state[slot]));
  }
  if (const std::optional<Codec>& codec = model.codec()) {
    words +=
        fmt::format(", state in {} blocks of {}",
                    spellings::kCodec.at(static_cast<std::size_t>(codec->kind)), codec->block_size);
  }
  if (!model.step(0).iterations.empty()) {
    const std::string_view how =
        spellings::kIterationRounding.at(static_cast<std::size_t>(arithmetic.iteration_rounding));
    words += fmt::format(", {} iteration", to_string(arithmetic.iteration));
    if (info(arithmetic.iteration).bytes == 2) words += fmt::format(" ({})", how);
  }
  if (arithmetic.master) words += fmt::format(", {} master weights", to_string(*arithmetic.master));
  if (arithmetic.kahan) words += ", Kahan summation";
  if (arithmetic.rounding == Rounding::stochastic) words += ", stochastic rounding";
  if (arithmetic.rounding == Rounding::truncate) words += ", truncating stores";
  return words;
}

}  // namespace

void name_the_rule(Report& report, const Rule& rule) {
  report.rule = to_short_string(rule);
  report.claimed = rule;
  if (rule.formula) report.formula = rule.formula->text;
}

std::string name_of_the_rule(const Report& report) {
  if (!report.claimed || report.claimed->is_typed()) return "its formula";
  const bool is_modified = words_of_choices(*report.claimed).find(" axis.") != std::string::npos;
  return report.claimed->dialect + (is_modified ? " as modified" : "");
}

void note_caveats(Report& report, const Rule& rule) {
  if (!dialect_of(rule).tested) report.notes.push_back(dialect_of(rule).caveat());
  if (!rule.formula) return;
  for (const std::string& warning : rule.formula->warnings)
    report.notes.push_back("in the formula, " + warning);
}

Report overview(const Trace& trace, const Rule& rule, const Judge& judge) {
  Report report{.tensors = trace.tensors.size(), .notes = trace.notes};
  name_the_rule(report, rule);
  note_caveats(report, rule);
  std::vector<std::string> arithmetics;

  for (const TensorModel& model : judge.models()) {
    const TraceTensor& tensor = model.tensor();
    report.elements += tensor.size;
    report.steps = std::max(report.steps, tensor.rows());
    report.unjudged += tensor.size * tensor.rows();
    add_once(arithmetics, in_words(model));
    if (rule.formula && !is_among(rule.formula->syntax.shapes, tensor.shape))
      add_once(report.notes, fmt::format("the rule is for the shapes {}, and the trace has others",
                                         truestep::in_words(rule.formula->syntax.shapes)));
    for (const Setting setting : kSettings) {
      if (tensor.columns[setting]) add_once(report.per_step_settings, rule.name_of(setting));
    }
    for (const Slot slot : kSlots) {
      if (!model.keeps(slot)) continue;
      const auto& shown = tensor.state[slot];
      add_once(shown && !shown->input_only ? report.shown_state : report.hidden_state,
               model.rule().name_of(slot));
    }
  }
  report.arithmetic = join(arithmetics, "; ");
  if (rule.formula && rule.formula->text.find("scheduled_lr = ") != std::string::npos &&
      std::ranges::count(report.per_step_settings, "lr") > 0)
    report.notes.emplace_back(
        "the rule's schedule is applied to the trace's own lr; if that is already scheduled, leave "
        "the schedule's words out of the rule");
  return report;
}

void count_each_tensor(const Trace& trace, const Tally& tally, Report& report) {
  for (std::size_t j = 0; j < trace.tensors.size(); ++j) {
    const Counts& one = tally.by_tensor[j];
    report.by_tensor.push_back(
        {trace.tensors[j].name, one.judged, one.outside, one.total - one.judged});
  }
  const auto count = std::ranges::count_if(tally.by_tensor, mostly_unjudged);
  if (count == 0 || trace.tensors.size() == 1) return;
  const auto first =
      std::ranges::find_if(tally.by_tensor, mostly_unjudged) - tally.by_tensor.begin();
  report.notes.push_back(
      fmt::format("most steps could not be judged in {} of {} tensors, first in {}", count,
                  trace.tensors.size(), quote(trace.tensors[first].name)));
}

}  // namespace truestep::oracle
