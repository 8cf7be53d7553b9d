#pragma once

// Hypotheses with one free number. Its estimate is only a guess, which the envelope must confirm.

#include "truestep/oracle/diagnosis/symptoms.h"

namespace truestep::oracle {

struct FreeNumber {
  double start = 1;
  /// It is a decay rate, from 0 to 1, and what matters is its distance from 1.
  bool is_rate = false;
  std::function<Hypothesis(const Number& value)> at;
};

/// The value, never negative, at which the symptoms fit best; nothing if it leaves most of the
/// error.
std::optional<double> estimate(const Symptoms& symptoms, const FreeNumber& number);

/// The hypotheses that the symptoms allow at the start with one digit changed, or two exchanged.
/// They need no slope, which rounding to 16 bits can hide.
std::vector<Hypothesis> mistypings_of(const Symptoms& symptoms, const FreeNumber& number);

/// The hypothesis at each rounding of the value that the symptoms allow, the shortest first.
std::vector<Hypothesis> roundings_of(double value, const Symptoms& symptoms,
                                     const FreeNumber& number);

}  // namespace truestep::oracle
