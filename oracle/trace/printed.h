#pragma once

// Traces whose decimals may have been rounded for printing.

#include "truestep/oracle/report.h"
#include "truestep/oracle/trace/trace.h"

namespace truestep::oracle {

bool may_be_rounded(const io::Arrays& arrays);

/// The same arrays, with every number taken to be just what is written.
io::Arrays as_written(io::Arrays arrays);

/// A setting that is written as 0, but may have been more. Since 0 takes a part out of the rule, no
/// interval stands for both.
std::optional<Setting> doubtful_zero(const Trace& trace);

/// Which of the arrays that were judged lack digits, and how many they need.
std::string advice_on_digits(const Trace& trace);

}  // namespace truestep::oracle
