#pragma once

#include "truestep/program/scalars.h"

namespace truestep::oracle {

/// Which program one step of one tensor runs, and at what settings.
struct StepPlan {
  const formula::Formula* formula = nullptr;
  formula::Specialization how;
  const formula::TensorFacts* tensor = nullptr;
  Settings settings;
  std::int64_t t = 0;

  [[nodiscard]] program::StepInputs inputs() const { return {settings, t, *tensor}; }
  [[nodiscard]] std::shared_ptr<const program::Program> program() const {
    return program::program_for(*formula, how);
  }
};

}  // namespace truestep::oracle
