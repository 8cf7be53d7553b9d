#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "truestep/io/array.h"
#include "truestep/io/figure.h"
#include "truestep/io/junit.h"
#include "truestep/oracle/diagnosis/cause.h"
#include "truestep/oracle/judge/witness.h"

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

  [[nodiscard]] std::string id() const { return family + "/" + name; }
};

/// What a probe adds to a report.
struct ProbeDetails {
  std::string subject;
  std::uint64_t seed = 0;
  std::vector<ProbeCase> cases;
  std::string first_failure;  ///< the id of the case that the witness comes from
};

struct Report {
  Verdict verdict = Verdict::inconclusive;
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

  std::optional<Witness> first_outside;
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
  /// Only on request: a Coq file that proves a failure. Where it is empty, the other says why.
  std::string certificate, why_no_certificate;
  std::string formula;  ///< the text of a typed rule, whose lines the causes count
};

std::string to_text(const Report& report);
/// One JSON object, on one line.
std::string to_json(const Report& report);
/// One self-contained page.
std::string to_html(const Report& report);
/// A verdict other than a pass is a failed test, so that a CI server does not show it green.
io::TestSuite to_test_suite(const Report& report);

}  // namespace truestep::oracle
