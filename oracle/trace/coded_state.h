#pragma once

// Quantised state that a trace shows as codes and scales.

#include "truestep/oracle/trace/trace.h"

namespace truestep::oracle {

/// The names that the scales of this state may have: m_scale, or bitsandbytes' absmax1 for state1.
std::vector<std::string> scale_names(const std::string& state);

/// Makes `before` and `after` the values of the series' codes, by the codec's own book. They are
/// decoded as they are read. Throws InputError unless the arrays have the sizes that it needs.
void decode(Series& series, const Codec& codec, bool is_never_negative, const io::Shape& shape);

}  // namespace truestep::oracle
