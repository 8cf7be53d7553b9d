#include "truestep/oracle/probe/controls.h"

#include <fmt/format.h>

namespace truestep::oracle {
namespace {

bool is_right(Subject& subject, Script control) {
  const ProbeRun run = run_of(subject, std::move(control));
  return run.judged && !run.judged->fails() && !mostly_unjudged(run.judged->tally().all);
}

std::optional<Cause> by_layout(Subject& subject, const Script& script) {
  for (const auto& [id, array, layout] :
       {std::tuple{"parameter", "the parameter", &Placement::param},
        {"gradient", "the gradient", &Placement::grad},
        {"state", "the state", &Placement::state}}) {
    Script control = script;
    for (Placement& placement : control.placements) placement.*layout = Layout::contiguous;
    // State gets its layout through a load, which may be what is wrong.
    if (layout == &Placement::state && subject.capabilities().has(Ability::checkpoints)) {
      control.resume_after = 1;
      control.built_with = control.rule.settings;
    }
    const Layout own = script.placements.front().*layout;
    // The control of a padded or a sparse array differs in more than its strides.
    if (own == Layout::contiguous || is_padded(own) || own == Layout::sparse) continue;
    if (!is_right(subject, control)) continue;
    if (own == Layout::misaligned) {
      return Cause{
          fmt::format("layout/{}-alignment", id),
          fmt::format("it takes {} to be aligned: the same run passes where it is", array)};
    }
    return Cause{
        fmt::format("layout/{}-strides", id),
        fmt::format("{} is read with the wrong strides: the same run passes where it is contiguous",
                    array)};
  }
  return std::nullopt;
}

// A spelling that cancels errs by some multiple of u, which float32's envelope has room for once u
// is float64's. A wrong formula is as wrong in either.
std::optional<Cause> by_float64(Subject& subject, Script script) {
  const Format format = script.placements.front().format;
  if (!script.rule.formula || format != Format::float32 ||
      std::ranges::count(subject.capabilities().formats, Format::float64) == 0)
    return std::nullopt;
  for (Placement& placement : script.placements) placement.format = Format::float64;
  script.told_profile = Profile();
  const Profile own = script.rule.profile;
  script.rule.profile = {.compute = format,
                         .codec = own.codec,
                         .iteration = own.iteration,
                         .iteration_rounding = own.iteration_rounding};
  if (!is_right(subject, script)) return std::nullopt;
  return Cause{"arithmetic/float32-path",
               "the formula is right, and the fault is in the float32 path: in float64 the same "
               "run is right to within float32's rounding. "
               "Another spelling may round worse than the one that was typed"};
}

}  // namespace

std::optional<Cause> cause_by_control(Subject& subject, const ProbeRun& failing) {
  const Script& script = failing.script;
  const JudgedTrace& judged = failing.judged.value();
  // What passes the second time, or is only biased, would pass any control by chance.
  if (!judged.tally().first_outside || script.threads > 0 || is_right(subject, script))
    return std::nullopt;
  if (std::optional<Cause> cause = by_layout(subject, script)) return cause;
  if (std::optional<Cause> cause = by_float64(subject, script)) return cause;
  if (script.resume_after > 0) {
    Script control = script;
    control.resume_after = 0;
    if (!is_right(subject, control)) return std::nullopt;
    return Cause{"state/resume",
                 "some state, setting or option is not saved, not taken from the checkpoint, or "
                 "cast on the way: the same run passes without the resume"};
  }
  if (script.start.size() == 1 || script.rule.has_global_norm()) return std::nullopt;
  for (std::size_t j = 0; j < script.start.size(); ++j) {
    if (!script.start[j].values.empty() && !is_right(subject, part_of(script, j, std::nullopt)))
      return std::nullopt;
  }
  return Cause{"state/shared-between-tensors",
               "a tensor's step depends on the others in its list: each passes when it is alone"};
}

}  // namespace truestep::oracle
