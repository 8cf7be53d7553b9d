#pragma once

#include <memory>
#include <string>
#include <vector>

#include "truestep/rules/progress.h"
#include "truestep/rules/rule.h"

namespace truestep::reference {

/// The exact rule on one vector, driven by the caller's gradients. It runs at two precisions, and
/// repeats its steps at higher ones whenever those disagree, so it keeps every gradient.
class ConfirmedRun {
 public:
  ConfirmedRun(Rule rule, std::vector<Number> start, unsigned digits);
  ~ConfirmedRun();
  ConfirmedRun(const ConfirmedRun&) = delete;
  ConfirmedRun& operator=(const ConfirmedRun&) = delete;

  /// If it throws, the step has not been taken.
  void step(std::vector<Number> gradient, const Progress& progress = {});

  [[nodiscard]] std::size_t steps() const { return gradients_.size(); }
  /// The iterate, rounded to the significant digits that were asked for, and to doubles.
  [[nodiscard]] const std::vector<std::string>& digits() const { return texts_; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }

 private:
  class AtPrecision;

  void confirm(const Progress& progress);

  Rule rule_;
  std::vector<Number> start_;
  std::vector<std::vector<Number>> gradients_;
  unsigned wanted_, working_;
  std::unique_ptr<AtPrecision> coarse_, fine_;
  std::vector<std::string> texts_;
  std::vector<double> values_;
};

}  // namespace truestep::reference
