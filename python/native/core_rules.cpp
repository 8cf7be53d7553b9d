// Rules, dialects and the exact reference.

#include "truestep/python/native/core_call.h"
#include "truestep/reference/confirmed_run.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/state.h"
#include "truestep/rules/text.h"

namespace truestep::python {
namespace {

std::map<std::string, std::string> as_map(std::string_view list) {
  std::map<std::string, std::string> result;
  for (const Assignment& entry : entries(list)) result[entry.key] = entry.value;
  return result;
}

void bind_dialect(nb::module_& module) {
  nb::class_<Dialect>(module, "Dialect")
      .def_ro("name", &Dialect::name)
      .def_ro("tested", &Dialect::tested)
      .def_prop_ro("defaults", [](const Dialect& self) { return as_map(self.defaults); })
      .def_prop_ro("aliases", [](const Dialect& self) { return as_map(self.aliases); })
      .def_prop_ro("state_names", [](const Dialect& self) { return as_map(self.state_names); })
      .def("slot_named", [](const Dialect& self, std::string_view name) {
        const std::optional<Slot> slot = self.slot_named(name);
        return slot ? std::optional(to_string(*slot)) : std::nullopt;
      });
  module.def("dialects", [] { return all_dialects(); });
}

std::map<std::string, double> settings_of(const Rule& rule) {
  std::map<std::string, double> result;
  for (const Setting setting : kSettings) {
    if (accepts(rule, setting) && (setting != Setting::lr || rule.has_lr()))
      result[to_string(setting)] = rule[setting];
  }
  return result;
}

std::optional<std::string> name_of(std::optional<Format> format) {
  return format ? std::optional(to_string(*format)) : std::nullopt;
}

Slot slot_from(std::string_view name) {
  for (const Slot slot : kSlots) {
    if (to_string(slot) == name) return slot;
  }
  throw InputError("there is no state called " + quote(name));
}

void bind_rule(nb::module_& module) {
  nb::class_<Rule>(module, "Rule")
      .def("__init__", [](Rule* self, std::string_view text) { new (self) Rule(parse_rule(text)); })
      .def("__str__", [](const Rule& self) { return to_string(self); })
      .def_prop_ro("dialect", [](const Rule& self) { return find_dialect(self.dialect); })
      .def_prop_ro("settings", settings_of)
      .def_ro("options", &Rule::options)
      .def_prop_ro("compute", [](const Rule& self) { return name_of(self.profile.compute); })
      .def_prop_ro("is_elementwise", [](const Rule& self) { return self.axes.is_element_wise(); })
      .def("state_format",
           [](const Rule& self, std::string_view slot) {
             return name_of(self.profile.state[slot_from(slot)]);
           })
      .def("state_shape",
           [](const Rule& self, std::string_view slot, const io::Shape& shape) {
             return state_shape(self, self.axes, slot_from(slot), shape);
           })
      .def("affects_the_step",
           [](const Rule& self, std::string_view slot) {
             return affects_the_step(self, slot_from(slot));
           })
      .def("initial_value", [](const Rule& self, std::string_view slot) {
        return initial_value(self.axes, self.settings, slot_from(slot)).value();
      });
}

using Numerals = std::vector<std::variant<double, std::string>>;

std::vector<Number> numbers_of(const Numerals& given) {
  std::vector<Number> numbers;
  for (const auto& one : given) {
    const auto* text = std::get_if<std::string>(&one);
    numbers.push_back(text ? Number::decimal(*text) : Number::binary(std::get<double>(one)));
  }
  return numbers;
}

void bind_reference(nb::module_& module) {
  using reference::ConfirmedRun;
  nb::class_<ConfirmedRun>(module, "ConfirmedRun")
      .def("__init__",
           [](ConfirmedRun* self, const Rule& rule, const Numerals& start, unsigned digits) {
             new (self) ConfirmedRun(rule, numbers_of(start), digits);
           })
      .def("step",
           [](ConfirmedRun& self, const Numerals& gradient) {
             LongCall call;
             return call.aside([&] {
               self.step(numbers_of(gradient), call.progress());
               return self.steps();
             });
           })
      .def_prop_ro("steps", &ConfirmedRun::steps)
      .def_prop_ro("digits", &ConfirmedRun::digits)
      .def_prop_ro("values", &ConfirmedRun::values);
}

}  // namespace

void bind_rules(nb::module_& module) {
  bind_dialect(module);
  bind_rule(module);
  bind_reference(module);
  module.def("slots", [] {
    std::vector<std::string> names;
    names.reserve(kSlots.size());
    for (const Slot slot : kSlots) names.push_back(to_string(slot));
    return names;
  });
  module.def("printable", printable);
  module.def("format_named", [](std::string_view name) { return to_string(parse_format(name)); });
}

}  // namespace truestep::python
