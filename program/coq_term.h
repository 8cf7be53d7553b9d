#pragma once

// A program in the syntax of proofs-notes/coq/Envelope/Syntax.v, instruction for instruction.

#include <string>

#include "truestep/program/program.h"

namespace truestep::program {

/// The parameter is slot 0.
constexpr int coq_slot(Slot slot) { return static_cast<int>(slot) + 1; }
/// A tensor's sizes are numbered after the settings.
constexpr std::size_t coq_setting(std::size_t measure) { return kSettings.size() + measure; }
/// A reduction is two numbers there: its exact total, and its value as the subject may have it.
constexpr std::size_t coq_reduction(std::size_t k, Op read_by) {
  return 2 * k + (read_by == Op::reduction ? 1 : 0);
}

/// A term of type `formula`, in which the step count is the variable t. The program must be
/// checked.
std::string coq_term(const Program& program, const Rule& rule);

}  // namespace truestep::program
