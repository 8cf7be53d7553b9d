#pragma once

// Which formats a trace's numbers were really kept in. A file may hold them in a wider one.

#include "truestep/oracle/envelope/arithmetic.h"
#include "truestep/oracle/trace/trace.h"

namespace truestep::oracle {

/// What the rule's profile says, for parameters and gradients in the format `param`.
Arithmetic declared_arithmetic(const Rule& rule, Format param, std::size_t norm_terms);

/// `dtype` is the user's word on the parameter's format. State takes the format that the profile
/// declares, or else that of its array, or else the parameter's.
Arithmetic arithmetic_for(const TraceTensor& tensor, const Rule& rule, std::optional<Format> dtype,
                          std::size_t norm_terms = 1);

/// Throws InputError if an array holds values that its declared format cannot, or is narrower.
void require_declared_formats(const Trace& trace, const Rule& rule, std::optional<Format> dtype);

/// A narrower format that holds every parameter value of the trace.
struct NarrowerDtype {
  Format format = Format::float32;
  /// A parameter or gradient of that format needs over half of its bits: it is no round number.
  bool filled = false;
};
std::optional<NarrowerDtype> narrower_dtype(const Trace& trace);

}  // namespace truestep::oracle
