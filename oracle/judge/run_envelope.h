#pragma once

#include <span>
#include <vector>

#include "truestep/oracle/envelope/block.h"

namespace truestep::oracle {

/// The envelope of a run that is still going on: one tensor, from step 1, with its state hidden.
class RunEnvelope {
 public:
  RunEnvelope(Rule rule, Format format, std::size_t size);

  /// Takes the next step from x. The result holds until the next call, and has what every honest
  /// implementation can give for each element; NaN stands for anything.
  Range step(const Settings& settings, std::span<const double> x, std::span<const double> grad);

 private:
  struct Ends {
    std::vector<double> lo, hi;
    Range range() { return {lo.data(), hi.data()}; }
  };

  Rule rule_;
  std::shared_ptr<const formula::Formula> formula_;
  formula::TensorFacts facts_;
  formula::Specialization run_;
  Budgets budgets_;
  std::int64_t steps_ = 0;
  PerSlot<Ends> state_;
  Ends allowed_;
};

}  // namespace truestep::oracle
