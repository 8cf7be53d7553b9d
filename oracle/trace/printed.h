#pragma once

// Traces whose decimals may have been rounded for printing. From here on, those are intervals.

#include "truestep/oracle/trace/trace.h"

namespace truestep::oracle {

bool may_be_rounded(const io::Arrays& arrays);

/// The same arrays, with every number taken to be just what is written.
io::Arrays as_written(io::Arrays arrays);

/// The other reading of such a trace.
struct RoundedReading {
  Trace trace;         ///< each short decimal stands for all that would print so
  std::string advice;  ///< which arrays lack digits, and how many they need
  /// A setting that is written as 0, but may have been more. Since 0 takes a part out of the rule,
  /// no interval stands for both.
  std::optional<Setting> doubtful_zero;
};

/// Nothing if every number that the rule reads is exact.
std::optional<RoundedReading> rounded_reading(const io::Arrays& arrays, const Rule& rule);

}  // namespace truestep::oracle
