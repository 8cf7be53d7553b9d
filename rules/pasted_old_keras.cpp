#include "truestep/rules/pasted_old_keras.h"

#include <algorithm>
#include <array>

#include "truestep/rules/error.h"
#include "truestep/rules/pasted_name.h"
#include "truestep/rules/text.h"

namespace truestep {
namespace {

/// The classes whose equations changed in Keras 2.11, and the rules of their old selves.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kChangedInKeras{{
    {"rmsprop",
     "'torch.rmsprop alpha=0.9 eps=1e-7' without momentum, and "
     "'tf.rmsprop eps=1e-7 initial_accumulator=0' with it"},
    {"adagrad", "'tf.adagradv2'"},
    {"nadam", "'torch.nadam eps=1e-7'"},
}};

bool has_no_epsilon(const python_text::Call::Argument& given) {
  return given.keyword == "epsilon" && given.value == "None";
}

bool is_of_keras_2(const python_text::Call::Argument& given) {
  return given.keyword == "lr" || given.keyword == "decay" || given.keyword == "schedule_decay" ||
         has_no_epsilon(given);
}

void drop_the_old_decay(python_text::Call& call) {
  const auto decay =
      std::ranges::find(call.arguments, "decay", &python_text::Call::Argument::keyword);
  if (decay == call.arguments.end()) return;
  if (python_text::number_in(decay->value) != 0) {
    throw InputError(
        quote("decay=" + decay->value) +
        " belongs to Keras 2's old optimizers, where it divides lr by 1 + decay * (step - 1). It "
        "is not weight decay, and Keras 3 ignores it. If the job runs on Keras 3, leave it out. "
        "Otherwise leave it out to port the rest, and carry that schedule over yourself; to check "
        "a trace, record each step's lr");
  }
  call.arguments.erase(decay);
}

}  // namespace

python_text::Call in_todays_keras(python_text::Call call) {
  const std::string path = full_path_of(call.callee);
  if (path.find("keras.optimizers.") == std::string::npos) return call;
  const auto old = std::ranges::find_if(call.arguments, is_of_keras_2);
  const bool is_legacy = path.find(".legacy.") != std::string::npos;
  for (const auto& [name, rule] : kChangedInKeras) {
    if (lower_case(call.name()) != name || (!is_legacy && old == call.arguments.end())) continue;
    throw InputError(quote(is_legacy ? call.callee : old->keyword + "=" + old->value) +
                     " is Keras 2's, whose old " + printable(call.name()) +
                     " takes other steps than today's. In TensorFlow up to 2.10, and in its legacy "
                     "classes, the rule is " +
                     std::string(rule) +
                     "; add your settings to that. For today's class, write its arguments as "
                     "Keras 3 does, as in learning_rate=1e-3");
  }
  std::erase_if(call.arguments, has_no_epsilon);  // which stood for the default
  drop_the_old_decay(call);
  return call;
}

}  // namespace truestep
