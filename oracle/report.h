#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "truestep/io/array.h"
#include "truestep/io/figures/figure.h"
#include "truestep/io/text/junit.h"
#include "truestep/oracle/diagnosis/cause.h"
#include "truestep/oracle/judge/grounds.h"
#include "truestep/oracle/judge/witness.h"
#include "truestep/rules/rule.h"

namespace truestep::oracle {

enum class Verdict : std::uint8_t {
  pass,          ///< everything judged is inside the envelope, and the required rivals are not
  fail,          ///< no honest evaluation of the rule gives some element
  inconclusive,  ///< the trace cannot tell
};

std::string to_string(Verdict verdict);
/// 0, 1 and 3, in that order.
int exit_code(Verdict verdict);

/// What a verdict rests on.
enum class Basis : std::uint8_t {
  nothing,   ///< no step was judged
  proved,    ///< the part of the envelope that is sound in Coq
  tested,    ///< a part that is only derived and tested
  observed,  ///< no rounding bound: a crash, say, or a write out of bounds
};

std::string to_string(Basis basis);

/// Arithmetic that is faithful to the rule, and harmful all the same.
struct Hazard {
  std::string name;
  std::string description;
};

/// One case of a probe: a run, or a sweep of them.
struct ProbeCase {
  std::string family, name;
  std::uint64_t checked = 0, outside = 0;
  std::string failure;  ///< empty unless it failed
  std::string not_run;  ///< why, if it was not
  /// What sets it apart from a plain run, as a clause. Of a sweep, its first run that fails.
  std::string condition{};
  std::size_t runs = 0;
  bool is_realistic =
      false;  ///< plain tensors, the rule's own settings, and numbers as in training

  [[nodiscard]] std::string id() const { return family + "/" + name; }
};

/// What a probe adds to a report.
struct ProbeDetails {
  std::string subject;
  std::uint64_t seed = 0;
  Format format = Format::float32;
  std::vector<ProbeCase> cases;
  std::string first_failure;  ///< the id of the case that the witness comes from
  bool broke_down = false;    ///< the subject did, and the probe stopped
  /// The witness is from a smaller run, and at another step than the case's own first failure.
  bool fails_elsewhere_when_cut = false;
};

/// One tensor of a trace. The counts are of element-steps.
struct TensorCounts {
  std::string name;
  std::uint64_t checked = 0, outside = 0, unjudged = 0;
};

/// How wrong the wrong values are, in a trace's sample; of a probe, in the realistic case if that
/// has any, and else in the first that fails. Each share is of the right step, for the parameter,
/// and of the right value, for state.
struct ErrorSize {
  std::string array;    ///< the parameter if it is ever wrong, and else the witness's state
  double typical = 0;   ///< the median error of a finite value, or 0 if there is none
  double rounding = 0;  ///< the median of what rounding explains at those values
  /// The largest error of one tensor's step, in the 2-norm. Only where the sample is the whole run.
  std::optional<double> of_a_whole_step;
  bool has_non_finite = false;
};

/// Findings that the user knows of, by the id of a cause or of a probe's case.
struct Allowance {
  std::vector<std::string> found, not_found;
  /// They are all that is wrong, and enough is left beside them that a new fault would show.
  bool suffices = false;
  std::string too_little_left;  ///< why not, where they are all that is wrong
};

struct Report {
  Verdict verdict = Verdict::inconclusive;
  Grounds grounds = Grounds::not_run;
  std::string rule;        ///< complete, with its defaults
  std::string arithmetic;  ///< the formats that were assumed, in words
  std::string reason;      ///< for the verdict, in one sentence
  Basis basis = Basis::nothing;
  std::set<std::string> unproved;  ///< the parts of the envelope that it used, and no proof covers
  std::string diagnosis;           ///< of a failure: its causes, or else the evidence
  /// Together they explain every run that fails. Otherwise there are none.
  std::vector<Cause> causes;
  std::vector<std::string> evidence;
  std::vector<std::string> also_fits;  ///< other words for the cause, which the data allow too

  std::size_t tensors = 0;
  std::size_t elements = 0;
  std::size_t steps = 0;  ///< of the longest tensor
  /// Element-steps: checked + unjudged is all of them, and outside is part of checked.
  std::uint64_t checked = 0;
  std::uint64_t outside = 0;
  std::uint64_t unjudged = 0;
  std::vector<std::string> shown_state, hidden_state, per_step_settings;

  std::vector<TensorCounts> by_tensor;  ///< of a trace
  std::optional<Witness> first_outside;
  std::optional<ErrorSize> error_size;
  /// Judged as the causes say, the data would still have shown another fault.
  bool causes_leave_a_check = false;
  Allowance allowed;
  std::vector<Rival> rivals;
  /// The tensors in which the gradient was not seen to do its work.
  std::vector<std::string> unresolved_tensors;
  /// How many elements the optional rivals and the resolution were tried on.
  std::size_t sampled_elements = 0;
  /// The smallest power of ten d, down from 0.1, for which lr (1 + d) and lr (1 - d) are rejected.
  std::optional<double> lr_resolution;
  std::vector<Hazard> hazards;
  std::vector<std::string> notes;

  std::optional<ProbeDetails> probe;
  /// Only on request: the least trace that shows the failure, and the errors against their band.
  std::optional<io::Arrays> smallest_case;
  io::Figure errors;
  std::string plotted;  ///< the run that `errors` shows, in words
  /// Only on request: a Coq file that proves a failure. Where it is empty, the other says why.
  std::string certificate, why_no_certificate;
  std::string formula;  ///< the text of a typed rule, whose lines the causes count
  std::optional<Rule> claimed;

  /// A pass, or a failure whose findings are all allowed.
  [[nodiscard]] bool ok() const { return verdict == Verdict::pass || allowed.suffices; }
};

/// 0 if it is ok, and else its verdict's.
int exit_code(const Report& report);

/// The first five lines say what is wrong, where, how much, and what to do.
std::string to_text(const Report& report);
/// The same, and then every case that was not run and every rule that was not ruled out.
std::string to_detailed_text(const Report& report);
/// For a CI job's summary, or a comment on a pull request.
std::string to_markdown(const Report& report);
/// One JSON object, on one line.
std::string to_json(const Report& report);
/// One self-contained page.
std::string to_html(const Report& report);
/// A report that is not ok is a failed test, so that a CI server does not show it green.
io::TestSuite to_test_suite(const Report& report);

}  // namespace truestep::oracle
