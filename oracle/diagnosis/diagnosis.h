#pragma once

#include "truestep/oracle/diagnosis/search.h"

namespace truestep::oracle {

struct Diagnosis {
  /// Together they explain every trace that fails. Otherwise there are none.
  std::vector<Cause> causes;
  std::vector<std::string> evidence;
  std::vector<std::string> also_fits;
  /// The causes in a sentence, with what confirms them; empty if they are unknown.
  std::string text;
  /// The causes say what is computed so exactly that the envelope is no wider for them.
  bool is_exact = false;
  /// Judged as the causes say, the data would still have shown another fault: a lone trace passes,
  /// and one of several rules out the required rivals.
  bool leaves_a_check = false;
};

struct DiagnosisOptions : SearchOptions {
  Rule claimed;  ///< the user's, of which a probe's runs are variations
  /// Whether the user's command finds nothing outside when it is given this rule. Only then does a
  /// cause name it. Not needed beside `replays`.
  std::function<bool(const Rule&)> confirms;
};

/// At least one of the traces fails.
Diagnosis diagnose(JudgedTraces traces, const DiagnosisOptions& options);

/// Takes in a fault that was seen directly, and explains failures of its own.
void add_cause(Diagnosis& diagnosis, const Cause& seen);

}  // namespace truestep::oracle
