#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "truestep/oracle/diagnosis/judged_trace.h"
#include "truestep/oracle/report.h"
#include "truestep/rules/subject.h"

namespace truestep::oracle {

/// One run of a subject. Everything that it will be asked is fixed beforehand.
struct Script {
  struct Step {
    Request request;
    Tensors grads;  ///< before they are scaled
  };

  /// What the report takes from this run, beyond whether it fails.
  enum class Purpose : std::uint8_t {
    coverage,
    own_settings,
    hazards,
    codec_hazards,
    shared_noise
  };

  std::string family, name;
  std::string condition;  ///< what sets it apart from a plain run, as a clause
  Rule rule;
  std::optional<Profile> told_profile;  ///< if the subject is not to be told the rule's
  std::vector<Placement> placements;
  Tensors start;
  std::vector<Step> steps;

  /// After this many steps the state is saved, and loaded into an optimizer with other settings.
  std::size_t resume_after = 0;
  Settings built_with;
  /// After this many steps the count is set forward, to go on with the next step's number.
  std::size_t jump_after = 0;
  /// A milder run. A subject that fails it cannot be held to this one, and `not_controlled` is why.
  std::shared_ptr<const Script> control;
  std::string not_controlled;
  /// What it was to show, as a clause, if no run of its case does.
  std::string unshown;
  /// The case that it repeats with other options. It is left out if that has failed.
  std::string repeats;
  /// It means nothing beside another fault, so it runs only if nothing has failed.
  bool needs_no_failure = false;
  /// The same, unless the earlier failure may be an allowed one.
  bool is_slow = false;
  /// If set, a failure is this hazard, and no fault.
  std::optional<Hazard> hazard;
  /// If above 0, it runs in a new process with this many threads.
  int threads = 0;
  /// If set, it has no steps, and this is why.
  std::string not_run;
  std::vector<Hypothesis> own_hypotheses;
  /// Only runs like this one can rule these out, and a pass needs one to.
  std::vector<Hypothesis> rivals;
  bool keeps_its_shapes = false;  ///< the subject takes only some, so it is not cut down
  Purpose purpose = Purpose::coverage;

  [[nodiscard]] std::string id() const { return family + "/" + name; }
};

/// What came of a script.
struct Outcome {
  Rule rule;  ///< as the subject was told it: a schedule becomes a value for each step
  io::Arrays trace;
  Tensors last;  ///< the parameters at the end
  /// The first thing that changed and must not have.
  std::optional<Cause> fault;
  /// It stepped where it had to skip, so the steps after that are wrong for the same reason.
  bool took_a_forbidden_step = false;
  std::string note;
  bool wrote_nan = false;
};

/// Throws what the subject throws.
Outcome run_script(Subject& subject, const Script& script);

}  // namespace truestep::oracle
