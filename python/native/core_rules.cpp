// Rules, dialects and the exact reference.

#include "truestep/oracle/trace/coded_state.h"
#include "truestep/python/native/core_call.h"
#include "truestep/python/native/core_numbers.h"
#include "truestep/reference/confirmed_run.h"
#include "truestep/rules/constructors.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/formula/specialization.h"
#include "truestep/rules/library.h"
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

/// A dialect that outlives the rule that it was taken from.
struct HeldDialect : Dialect {
  std::shared_ptr<const formula::Formula> owner;
};

void bind_dialect(nb::module_& module) {
  nb::class_<HeldDialect>(module, "Dialect")
      .def_prop_ro("name", [](const HeldDialect& self) { return self.name; })
      .def_prop_ro("is_on_axes", [](const HeldDialect& self) { return self.typed == nullptr; })
      .def_prop_ro("source",
                   [](const HeldDialect& self) {
                     return self.typed == nullptr ? "" : self.typed->syntax.source;
                   })
      .def_prop_ro("tested", [](const HeldDialect& self) { return self.tested; })
      .def_prop_ro("defaults", [](const HeldDialect& self) { return as_map(self.defaults); })
      .def_prop_ro("aliases", [](const HeldDialect& self) { return as_map(self.aliases); })
      .def_prop_ro("state_names", [](const HeldDialect& self) { return as_map(self.state_names); })
      .def("slot_named", [](const HeldDialect& self, std::string_view name) {
        const std::optional<Slot> slot = self.slot_named(name);
        if (!slot) return std::optional<std::string>();
        return std::optional(self.typed != nullptr ? self.typed->state[*slot].name
                                                   : to_string(*slot));
      });
  module.def("constructors", [] {
    std::map<std::string, std::string> paths;
    for (const auto& [rule, constructor] : constructors()) paths[rule] = constructor.path;
    return paths;
  });
  module.def("not_modelled", not_modelled);
  module.def("dialects", [] {
    std::vector<HeldDialect> all;
    for (const Dialect& dialect : all_dialects()) all.push_back({dialect, nullptr});
    return all;
  });
}

std::map<std::string, double> settings_of(const Rule& rule) {
  std::map<std::string, double> result;
  for (const Setting setting : kSettings) {
    if (accepts(rule, setting) && !std::isnan(rule[setting]))
      result[rule.name_of(setting)] = rule[setting];
  }
  return result;
}

std::optional<std::string> name_of(std::optional<Format> format) {
  return format ? std::optional(to_string(*format)) : std::nullopt;
}

std::vector<std::string> slots_of(const Rule& rule) {
  std::vector<std::string> names;
  for (const Slot slot : kSlots) {
    if (!rule.name_of(slot).empty()) names.push_back(rule.name_of(slot));
  }
  return names;
}

Slot slot_from(const Rule& rule, std::string_view name) {
  for (const Slot slot : kSlots) {
    if (!name.empty() && rule.name_of(slot) == name) return slot;
  }
  throw InputError("there is no state called " + quote(name));
}

/// A start that is computed is read at step 1 alone, so it counts too.
/// A library's class makes its state at the first step, so that one shows without a counter.
bool reads_t(const Rule& rule) {
  const auto written = formula::formula_of(rule, false);
  const formula::Graph& graph = written->graph;
  const auto is_t = [&](formula::Id id) {
    return id != formula::kNone && graph[id].op == formula::Operator::step;
  };
  for (formula::Id id = 0; id < graph.size(); ++id) {
    const formula::Node& node = graph[id];
    const bool tells_the_first = node.op == formula::Operator::equal && graph[node.in[1]].is(1);
    if (std::ranges::any_of(node.in, is_t) && (rule.is_typed() || !tells_the_first)) return true;
  }
  return false;
}

/// A Muon may count steps only for the tensors that it leaves to AdamW.
bool iterates_without_t(const Rule& rule, const std::vector<std::size_t>& shape) {
  if (!rule.orthogonalises()) return false;
  const formula::TensorFacts tensor{rule.formula->grid_for(shape)};
  const formula::Graph graph =
      specialize(*rule.formula,
                 for_a_run(*rule.formula, rule, rule.settings, formula::kEverySetting, &tensor))
          .graph;
  return !graph.reads(graph.new_x, formula::Operator::step);
}

void bind_rule(nb::module_& module) {
  nb::class_<Codec>(module, "Codec")
      .def_ro("block_size", &Codec::block_size)
      .def_ro("min_8bit_size", &Codec::min_size)
      .def_prop_ro("is_float8",
                   [](const Codec& self) { return self.kind == CodecKind::torchao_fp8; })
      .def_prop_ro("code_of_one", &Codec::code_of_one)
      .def("quantises", &Codec::quantises)
      .def("blocks_in", &Codec::blocks_in)
      .def("book", [](const Codec& self, bool is_never_negative) {
        const std::span<const double> book = self.book(is_never_negative);
        return std::vector(book.begin(), book.end());
      });
  nb::class_<Rule>(module, "Rule")
      .def("__init__", [](Rule* self, std::string_view text) { new (self) Rule(parse_rule(text)); })
      .def("__str__", [](const Rule& self) { return to_self_contained_string(self); })
      .def_prop_ro(
          "words",
          [](const Rule& self) { return to_short_string(self).substr(self.dialect.size()); })
      .def_prop_ro("has_a_global_norm", &Rule::has_global_norm)
      .def_prop_ro("has_rows", &Rule::has_rows)
      .def_prop_ro("reads_t", reads_t)
      .def("iterates_without_t", iterates_without_t)
      .def_prop_ro("codec", [](const Rule& self) { return self.profile.codec; })
      .def_prop_ro("is_typed", [](const Rule& self) { return self.is_typed(); })
      .def_prop_ro("is_on_axes", [](const Rule& self) { return self.formula == nullptr; })
      .def_prop_ro("slots", slots_of)
      .def_prop_ro("dialect",
                   [](const Rule& self) {
                     return HeldDialect{dialect_of(self), self.formula};
                   })
      .def_prop_ro("settings", settings_of)
      .def_ro("options", &Rule::options)
      .def_prop_ro("compute", [](const Rule& self) { return name_of(self.profile.compute); })
      .def_prop_ro("is_elementwise", [](const Rule& self) { return self.is_element_wise(); })
      .def("state_format",
           [](const Rule& self, std::string_view slot) {
             return name_of(self.profile.state[slot_from(self, slot)]);
           })
      .def("state_shape",
           [](const Rule& self, std::string_view slot, const io::Shape& shape) {
             return state_shape(self, slot_from(self, slot), shape);
           })
      .def("affects_the_step",
           [](const Rule& self, std::string_view slot) {
             return affects_the_step(self, slot_from(self, slot));
           })
      .def("initial_value", [](const Rule& self, std::string_view slot) {
        return initial_value(self, self.settings, slot_from(self, slot)).value();
      });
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
  module.def("scale_names", oracle::scale_names);
  module.def("printable", printable);
  module.def("format_named", [](std::string_view name) { return to_string(parse_format(name)); });
}

}  // namespace truestep::python
