#include "truestep/oracle/probe/runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/judge/excerpt.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/reference/reference_subject.h"

namespace truestep::oracle {
namespace {

// Every element of both tensors has the same inputs. With independent noise, element i of one is
// as likely to agree with element i of the other as with element i + 1. Hoeffding's inequality
// bounds the difference of the two counts, which are taken on disjoint halves.
void compare_noise(ProbeRun& twins) {
  const std::vector<double>& a = twins.outcome.last[0].values;
  const std::vector<double>& b = twins.outcome.last[1].values;
  const std::size_t half = a.size() / 2;
  double excess = 0;
  for (std::size_t i = 0; i < half; ++i)
    excess += (a[i] == b[i] ? 1 : 0) - (a[half + i] == b[half + (i + 1) % half] ? 1 : 0);
  if (excess <= std::sqrt(static_cast<double>(half) * std::log(1 / Bias::kFalseAlarm))) return;
  twins.outcome.fault = {
      "arithmetic/shared-noise",
      fmt::format(
          "every tensor gets the same noise: twin tensors round alike in {} more of {} places than "
          "chance gives, which independent noise does with a probability below {:g}",
          excess, grouped(half), Bias::kFalseAlarm)};
}

/// Why the subject cannot be held to the script, if its control shows that.
std::string outcome_of_control(Subject& subject, const Script& script) {
  const ProbeRun control = run_of(subject, *script.control);
  if (control.broke && subject.capabilities().has(Ability::processes)) subject.renew(0);
  return control.fails() ? script.not_controlled : control.script.not_run;
}

/// A subject may raise an error where a typed rule divides by zero, say, or overflows.
bool has_no_answer_on(const Script& script) try {
  if (!script.rule.formula) return false;
  Script plain = script;
  plain.told_profile = Profile();
  plain.resume_after = 0;
  plain.threads = 0;
  const Outcome exact = run_script(*reference::make_subject(), plain);
  const Trace trace = bind_trace(exact.trace, exact.rule);
  return std::ranges::max(
             Judge(trace, exact.rule, {.threads = 1}).tally(all_chunks(trace)).all.doubts.values) >
         0;
} catch (const Unsupported&) {
  return true;
}

}  // namespace

Script first_steps(Script script, std::size_t count) {
  script.steps.resize(count);
  return script;
}

Script part_of(Script script, std::size_t j, std::optional<std::size_t> element) {
  const auto keep = [&](Tensors& tensors) {
    tensors = {element ? Tensor{{1}, {tensors[j].values[*element]}} : Tensor(tensors[j])};
  };
  keep(script.start);
  script.placements = {Placement(script.placements[j])};
  for (Script::Step& step : script.steps) {
    keep(step.grads);
    step.request.turns = {Turn(step.request.turns[j])};
  }
  return script;
}

std::vector<ShapePattern> shapes_for(const Rule& rule, const ProbeOptions& options) {
  return options.shapes.empty() && rule.formula ? rule.formula->syntax.shapes : options.shapes;
}

ProbeRun run_of(Subject& subject, Script script) {
  ProbeRun run{std::move(script)};
  if (run.script.not_run.empty() && run.script.control)
    run.script.not_run = outcome_of_control(subject, run.script);
  if (!run.script.not_run.empty()) return run;
  try {
    run.outcome = run_script(subject, run.script);
  } catch (const Unsupported& refusal) {
    run.script.not_run = refusal.what();
    return run;
  } catch (const SubjectFailure& failure) {
    if (subject.capabilities().recovers && has_no_answer_on(run.script)) {
      run.script.not_run =
          std::string("the formula is undefined on these numbers, and ") + failure.what();
      return run;
    }
    run.outcome.fault = {"crash/subject", failure.what()};
    run.broke = !subject.capabilities().recovers;
    return run;
  }
  const Rule& rule = run.outcome.rule;
  if (run.outcome.trace.by_name.empty()) return run;
  JudgedTrace& judged =
      run.judged.emplace(bind_trace(run.outcome.trace, rule), rule, JudgeOptions{.threads = 1});
  judged.condition = run.script.condition;
  judged.own_hypotheses = run.script.own_hypotheses;
  if (judged.fails() && is_padded(run.script.placements[0].param)) {
    run.outcome.note = fmt::format(
        "in {}, indices count only the {} elements that have values: a third at the start, a third "
        "around that power of two, and a third at the end",
        run.script.id(), count_elements(judged.data.all));
  }
  if (run.script.purpose == Script::Purpose::shared_noise && run.script.start.size() == 2 &&
      !run.outcome.fault)
    compare_noise(run);
  return run;
}

ProbeRun shrunk(Subject& subject, const ProbeRun& failing) {
  std::optional<ProbeRun> best(failing);
  const auto attempt = [&](Script smaller) {
    smaller.threads = 0;
    ProbeRun run = run_of(subject, std::move(smaller));
    if (run.judged && run.judged->tally().first_outside) best.emplace(std::move(run));
  };
  const auto position = [&] { return best->judged->tally().first_outside.value(); };
  const auto tensor = [&] {
    const std::string& name = best->judged->trace->tensors[position().tensor].name;
    return name.empty() ? 0 : std::stoul(name);
  };
  const std::vector<Script::Step>& steps = failing.script.steps;
  const auto last = std::find_if(steps.rbegin(), steps.rend(), [&](const Script::Step& step) {
    return step.request.turns[tensor()].t == position().step;
  });
  attempt(first_steps(failing.script, steps.rend() - last));
  if (best->script.start.size() > 1) attempt(part_of(best->script, tensor(), std::nullopt));
  if (!best->script.keeps_its_shapes &&
      best->script.placements[0] == Placement{best->script.placements[0].format})
    attempt(part_of(best->script, tensor(), position().element));
  return std::move(*best);
}

}  // namespace truestep::oracle
