#pragma once

// The registry: every claim of the lecture and of the Adamix paper, as data.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "truestep/properties/case.h"
#include "truestep/properties/reproduction.h"

namespace truestep::properties {

class Trial;

/// The mathematics, whatever a run shows.
enum class Status : std::uint8_t { holds, refuted };

/// What a generator may draw from.
struct Scope {
  std::vector<Rule> rules;
  bool boxes_only = false;  ///< rounding has no bound on other sets
};

/// How a fault is planted, other than by a case that breaks a hypothesis.
struct Tampering {
  std::string substitute;    ///< a rule that the reference runs in place of the case's
  bool misstated = false;    ///< the claim is stated with a mistake of its own
  bool least_width = false;  ///< it takes a box's least width for all
  bool noiseless = false;    ///< it takes sigma and G as they would be without the noise

  [[nodiscard]] bool is_on() const {
    return !substitute.empty() || misstated || least_width || noiseless;
  }
};

/// Something wrong, which the claim must reject.
struct Fault {
  std::string description;
  Case instance;
  Tampering tampering;
};

/// The part of a claim that is checked on many cases.
struct Property {
  /// Draws a case that meets the hypotheses, from inside a RapidCheck generator.
  std::function<Case(const Scope&)> draw;
  /// Runs a case and compares the two sides.
  std::function<void(Trial&)> measure;
  /// Constructed cases, which come as close to the bound as is known.
  std::vector<Case> tight;
  std::vector<Fault> faults;
};

/// What an implementation must be for the claim to be about it.
struct Needs {
  /// Its axes must be those of one of these rules, which are also the ones run by default.
  std::vector<std::string> rules;
  /// Axes on which it may differ from them.
  std::vector<std::string> free_axes;
  /// If set, the claim is about no implementation but the reference, for this reason.
  std::string reference_only;
  /// Optional: shows that the claim really fails for a rule that it is not about, or returns "".
  std::function<std::string(const Rule&)> counter_witness;
};

/// A counterexample or an experiment, which `reproduce` runs.
struct Demonstration {
  std::function<Reproduction(const ReproduceOptions&)> run;
  bool searches = false;    ///< given any rule, it looks for a problem that defeats that rule
  bool on_kernels = false;  ///< it runs on whatever kernels it is handed
  /// Its certificate decides the whole statement, which is about one problem or has one witness.
  bool settles = false;
};

struct Claim {
  std::string id;
  Status status = Status::holds;
  Basis basis = Basis::tested;  ///< at best: on the reference. The registry sets it.
  std::string statement;
  std::string hypotheses;
  std::string erratum;  ///< where the document says something else
  Needs needs;
  /// A claim has a property, a demonstration or both.
  Property property;
  Demonstration demonstration;
  /// Its Coq theorems. These, and the basis `proved`, come from proofs-notes/manifest.json alone.
  std::vector<std::string> theorems;
};

const std::vector<Claim>& all_claims();

/// Throws InputError with the nearest id if there is no such claim.
const Claim& find_claim(std::string_view id);
/// Each named claim once, or all of them for an empty list.
std::vector<const Claim*> find_claims(const std::vector<std::string>& ids);

std::string to_string(Status status);

}  // namespace truestep::properties
