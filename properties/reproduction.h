#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "truestep/io/figures/figure.h"
#include "truestep/oracle/report.h"
#include "truestep/properties/implementation.h"
#include "truestep/rules/progress.h"

namespace truestep::properties {

/// How a result is known. `proved` is kept for theorems that a proof assistant has checked.
enum class Basis : std::uint8_t { proved, enclosed, tested };

std::string to_string(Basis basis);

/// What a run showed of a claim's status. A refuted claim is confirmed by its witness.
enum class Result : std::uint8_t { confirmed, violated, not_applicable };

std::string to_string(Result result);

struct ReproduceOptions {
  /// Takes the steps of the method in question; the method beside it runs on the reference.
  Implementation implementation;
  /// Keep the settings of the implementation's rule, and search for a problem that defeats them.
  /// Otherwise the rule gives only its axes and its profile.
  bool search = false;
  std::optional<std::int64_t> steps;
  std::uint64_t seed = 1;
  /// Not owned: the kernels that least-squares runs on if the implementation has no subject.
  Subject* kernels = nullptr;
  Progress progress;
};

/// Something that the demonstration says must be so.
struct Check {
  std::string statement;
  bool passed = false;
  Basis basis = Basis::tested;
};

/// A counterexample or an experiment, as it was run.
struct Reproduction {
  std::string title;
  std::string setting;
  std::vector<std::string> observations;
  std::string explanation;
  std::vector<Check> checks;
  /// The numbers of the text, by name.
  std::vector<std::pair<std::string, double>> figures;
  /// After a search: whether it found a constant, which is then the figure "C".
  std::optional<bool> found;
  /// For a subject: its rounding could explain any outcome, so the checks say nothing about it.
  bool swamped = false;
  io::Figure plot;
  /// What this run shows of the claim, and if a certificate falls short of that, how.
  Basis basis = Basis::tested;
  std::string caveat;

  /// `not_applicable` if a search found nothing, or if the subject is swamped.
  [[nodiscard]] Result result() const;
  /// Inconclusive only if the subject is swamped.
  [[nodiscard]] oracle::Verdict verdict() const;
};

}  // namespace truestep::properties
