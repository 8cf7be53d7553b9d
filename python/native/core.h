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
void bind_traces(nb::module_& module);
void bind_memory(nb::module_& module);
void bind_oracle(nb::module_& module);
void bind_claims(nb::module_& module);

using Doubles = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

/// A NumPy array that owns a copy.
inline nb::object to_numpy(const std::vector<double>& values, const io::Shape& shape) {
  static const double none = 0;  // an empty array needs an address too
  const double* first = values.empty() ? &none : values.data();
  return nb::ndarray<nb::numpy, const double>(first, shape.size(), shape.data())
      .cast(nb::rv_policy::copy);
}

inline std::optional<Format> format_named(const std::optional<std::string>& name) {
  return name ? std::optional(parse_format(*name)) : std::nullopt;
}

Slot slot_from(std::string_view name);

}  // namespace truestep::python
