#include "truestep/oracle/compare/code_keras.h"

#include <fmt/format.h>

#include <algorithm>

#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

std::string registered_class(const std::string& name, const std::string& base,
                             const std::vector<std::string>& methods) {
  return fmt::format("@keras.saving.register_keras_serializable()\nclass {}({}):\n{}\n", name, base,
                     join(methods, "\n"));
}

std::string schedule_class(const std::string& rate) {
  return registered_class("PortedSchedule", "keras.optimizers.schedules.LearningRateSchedule",
                          {"    def __call__(self, step):\n" + folded("return " + rate, "        "),
                           "    def get_config(self):\n        return {}\n"});
}

std::string decayed_gradient(const CallParts& parts) {
  return "keras.ops.add(gradient, " + parts.coupled_decay + " * variable)" +
         (parts.coupled_min_rank.empty()
              ? ""
              : " if len(variable.shape) >= " + parts.coupled_min_rank + " else gradient");
}

/// The class, with any decay through the gradient, as one expression.
std::string unnamed_class(const CallParts& parts) {
  const std::string& base = parts.constructor->path;
  if (parts.coupled_decay.empty()) return base;
  return fmt::format(
      R"(type("Ported", ({0},), {{"update_step": lambda self, gradient, variable, lr: )"
      "{0}.update_step(self, {1}, variable, lr)}})",
      base, decayed_gradient(parts));
}

std::vector<std::string> decay_methods(const CallParts& parts) {
  std::vector<std::string> methods;
  if (!parts.mask.empty()) {
    methods.push_back(fmt::format(
        "    def build(self, variables):  # Keras would not save an exclusion made elsewhere\n"
        "        if not self.built:\n"
        "            self.exclude_from_weight_decay([p for p in variables if len(p.shape) < {}])\n"
        "        super().build(variables)\n",
        parts.mask.at("decay_min_rank")));
  }
  if (parts.coupled_decay.empty()) return methods;
  if (parts.has_weight_decay)
    throw Unsupported("Keras applies weight_decay before coupled_decay could read the weights");
  methods.push_back(
      "    def update_step(self, gradient, variable, learning_rate):  # decay through the "
      "gradient\n"
      "        gradient = " +
      decayed_gradient(parts) +
      "\n"
      "        super().update_step(gradient, variable, learning_rate)\n");
  return methods;
}

}  // namespace

KerasCode keras_code(const CallParts& parts) {
  if (parts.clipping.size() > 1) throw Unsupported("Keras takes only one kind of clipping");
  const Constructor& constructor = *parts.constructor;
  const auto call = [&](const std::string& callee, Arguments arguments) {
    for (const auto& [key, limit] : parts.clipping) {
      arguments.emplace_back(
          std::ranges::find(constructor.arguments, key, &Constructor::Argument::meaning)->name,
          limit);
    }
    return call_text(callee, "", arguments);
  };
  Arguments arguments = parts.scheduled();
  std::string callee = constructor.path;
  KerasCode code{.expression = call(unnamed_class(parts), arguments)};
  if (const auto rate = write_idiom("keras", Idiom::rate, parts.schedule)) {
    code.classes += schedule_class(*rate);
    arguments = parts.with_rate("PortedSchedule()");
  }
  if (const std::vector<std::string> methods = decay_methods(parts); !methods.empty()) {
    callee = "Ported" + callee.substr(callee.rfind('.') + 1);
    code.classes += registered_class(callee, constructor.path, methods);
  }
  if (!code.classes.empty())
    code.classes = "# Run these definitions before keras.models.load_model too.\n" + code.classes;
  code.call = call(callee, arguments);
  return code;
}

}  // namespace truestep::oracle
