#pragma once

#include <memory>

#include "truestep/python/native/core_call.h"
#include "truestep/rules/subject.h"

namespace truestep::python {

/// The name of a built-in subject, or an object like python/truestep/subjects/base.py's. It is made
/// and destroyed with the GIL, and used without. The call must outlive it.
std::unique_ptr<Subject> subject_from(const nb::object& given, LongCall& call);

/// Runs the work where that subject needs it to.
template <class Work>
auto run_for(const nb::object& given, LongCall& call, const Work& work) {
  return given.is_none() || nb::isinstance<nb::str>(given) ? call.aside(work) : call.here(work);
}

}  // namespace truestep::python
