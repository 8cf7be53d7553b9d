#pragma once

#include <nanobind/nanobind.h>

#include "truestep/rules/subject.h"

namespace truestep::python {

namespace nb = nanobind;

/// One of the classes in truestep/errors.py.
inline nb::object error_class(const char* name) {
  return nb::module_::import_("truestep.errors").attr(name);
}

/// Text that may quote bytes of a file, which need not be UTF-8.
inline nb::str to_str(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

/// Each extension calls this once. Our exceptions then arrive as those classes.
inline void set_up_module() {
  // CPython does not free what a daemon thread or another extension, such as PyTorch, still holds.
  nb::set_leak_warnings(false);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    const auto raise = [](const char* name, const std::exception& error) {
      PyErr_SetObject(error_class(name).ptr(), to_str(error.what()).ptr());
    };
    try {
      std::rethrow_exception(thrown);
    } catch (const Unsupported& error) {
      raise("Unsupported", error);
    } catch (const InputError& error) {
      raise("InputError", error);
    } catch (const SubjectFailure& error) {
      raise("SubjectFailure", error);
    }
  });
}

}  // namespace truestep::python
