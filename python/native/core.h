#pragma once

// The parts of the module _truestep.core. python/_truestep/core.pyi lists what they bind.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "truestep/io/array.h"
#include "truestep/python/native/errors.h"
#include "truestep/rules/rule.h"

namespace truestep::python {

void bind_rules(nb::module_& module);
void bind_solve(nb::module_& module);
void bind_traces(nb::module_& module);
void bind_memory(nb::module_& module);
void bind_reports(nb::module_& module);
void bind_oracle(nb::module_& module);
void bind_claims(nb::module_& module);
void bind_refute(nb::module_& module);

inline std::optional<Format> format_named(const std::optional<std::string>& name) {
  return name ? std::optional(parse_format(*name)) : std::nullopt;
}

}  // namespace truestep::python
