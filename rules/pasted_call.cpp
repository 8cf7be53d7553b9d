#include "truestep/rules/pasted_call.h"

#include <algorithm>

#include "truestep/rules/constructors.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/error.h"
#include "truestep/rules/idioms.h"
#include "truestep/rules/pasted_groups.h"
#include "truestep/rules/pasted_name.h"
#include "truestep/rules/pasted_old_keras.h"
#include "truestep/rules/python_text.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/surroundings.h"
#include "truestep/rules/text.h"

namespace truestep {
namespace {

using python_text::Call;

std::string as_rule_words(const RuleWords& words) {
  std::string text;
  for (const auto& [key, value] : words) text.append(", ").append(key).append("=").append(value);
  return text;
}

std::optional<std::vector<std::string>> tuple_in(std::string_view value) {
  return python_text::items_in(value, value.starts_with('[') ? "[]" : "()");
}

bool is_written_out(std::string_view value) {
  const std::string word = lower_case(python_text::bare(value));
  return parse_double(word) || word == "true" || word == "false" || word == "none";
}

bool is_one_value(std::string_view a, std::string_view b) {
  return std::ranges::equal(
      python_text::tokens_of(lower_case(a)), python_text::tokens_of(lower_case(b)),
      [](const std::string& one, const std::string& other) {
        const std::optional<double> number = python_text::number_in(one);
        return number ? number == python_text::number_in(other) : one == other;
      });
}

/// Turns one optimizer's call into a rule string.
class CallReader {
 public:
  explicit CallReader(const Call& call)
      : dialect_(find_dialect(rule_built_by(call.callee))),
        constructor_(constructor_of(dialect_.name)),
        callee_(printable(call.callee)),
        text_(dialect_.name) {
    std::vector<Call::Argument> arguments = with_keywords(call.arguments);
    take_the_parameters(arguments);
    for (const Call::Argument& argument : arguments) read(argument);
    if (dialect_.takes("relative_step") && !has_an_lr_) text_ += ", lr=None";
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  using Role = Constructor::Argument::Role;

  [[nodiscard]] std::string_view framework() const {
    return constructor_ == nullptr ? std::string_view() : constructor_->framework;
  }

  [[nodiscard]] std::vector<Call::Argument> with_keywords(std::vector<Call::Argument> given) const {
    for (const Call::Argument& argument : given) {
      if (argument.value.starts_with('*'))
        throw InputError(quote(argument.value) + " hides arguments of " + callee_ +
                         ": write them out, as in lr=3e-4");
    }
    for (std::size_t k = 0; k < given.size() && given[k].keyword.empty(); ++k) {
      if (python_text::find_outside(given[k].value, '=') != std::string::npos) break;
      if (constructor_ == nullptr || k >= constructor_->arguments.size() ||
          !constructor_->arguments[k].is_positional) {
        throw InputError(quote(given[k].value) + " is argument " + std::to_string(k + 1) + " of " +
                         callee_ + ", which needs its name: write it as key=value");
      }
      given[k].keyword = constructor_->arguments[k].name;
    }
    return given;
  }

  /// Settings that all the groups share take the place of the constructor's.
  void take_the_parameters(std::vector<Call::Argument>& arguments) {
    const auto* const own =
        constructor_ == nullptr ? nullptr : constructor_->argument_for(Role::parameters);
    if (own == nullptr) return;
    const auto found = std::ranges::find(arguments, own->name, &Call::Argument::keyword);
    if (found == arguments.end()) return;
    const std::string parameters = found->value;
    arguments.erase(found);
    if (is_written_out(parameters) && lower_case(parameters) != "none") {
      throw InputError(callee_ + " takes the parameters where " + quote(parameters) +
                       " stands: give a setting its name, as in lr=" + printable(parameters));
    }
    const auto mask = read_idiom(framework(), Idiom::mask, parameters);
    text_ += mask ? as_rule_words(*mask) : apply_groups(parameters, arguments);
  }

  void read(const Call::Argument& given) {
    const std::string keyword = lower_case(given.keyword);
    // A rule string's own words may stand in the brackets too, with or without commas.
    if (keyword.empty() || python_text::find_outside(given.value, '=') < given.value.find(':')) {
      text_ += ", " + (keyword.empty() ? "" : given.keyword + "=") + given.value;
      return;
    }
    const auto* const own =
        constructor_ == nullptr ? nullptr : constructor_->argument_called(keyword);
    if (own == nullptr) return read_a_word(given, dialect_.canonical(keyword));
    if (own->role == Role::fixed) require_its_usual_value(given, *own);
    if (own->role == Role::mask) read_a_mask(given);
    if (own->role == Role::word) read_a_word(given, own->meaning);
  }

  void require_its_usual_value(const Call::Argument& given,
                               const Constructor::Argument& own) const {
    if (std::ranges::any_of(own.values, [&](auto& one) { return is_one_value(one, given.value); }))
      return;
    throw InputError(
        written(given) + " is beyond the rule " + std::string(dialect_.name) +
        ", which holds only " +
        (own.values.empty() ? "without " + own.name : "for " + own.name + "=" + own.values[0]) +
        ". Leave it out if it makes no difference, or type the update as a formula");
  }

  void read_a_mask(const Call::Argument& given) {
    if (given.value == "None" || given.value == "True") return;
    const auto words = read_idiom(framework(), Idiom::mask, given.value);
    if (!words) {
      throw InputError(written(given) +
                       " cannot be read, since nothing is evaluated. Leave it out, and write "
                       "decay_min_rank=2 after the call if it leaves vectors undecayed");
    }
    text_ += as_rule_words(*words);
  }

  void read_a_word(const Call::Argument& given, const std::string& meaning) {
    has_an_lr_ = has_an_lr_ || meaning == "lr";
    const std::vector<std::string> names = split(meaning, ',');
    const std::vector<std::string> values =
        tuple_in(given.value).value_or(std::vector{given.value});
    std::string value = join(values, ",");
    if (meaning.starts_with("state.")) {  // jnp.bfloat16
      value = value.substr(value.rfind('.') + 1);
    } else if (takes_a_number(names[0]) && !std::ranges::all_of(values, is_written_out)) {
      const auto words =
          meaning == "lr" ? read_idiom(framework(), Idiom::schedule, given.value) : std::nullopt;
      if (!words) refuse_a_variable(given, meaning == "lr");
      text_ += as_rule_words(*words);
      return;
    }
    // A pair such as "beta1,beta1" has a second member that the library does not read.
    if (names.size() == 2 && names[0] == names[1] && !values.empty())
      text_ += ", " + names[0] + "=" + (values[0] == "None" ? "0" : values[0]);
    else
      text_ += ", " + given.keyword + "=" + (values.size() == 1 ? value : "(" + value + ")");
  }

  [[nodiscard]] bool takes_a_number(const std::string& name) const {
    return dialect_.takes(name.substr(name.starts_with('-') ? 1 : 0)) ||
           (is_a_surrounding(name) && name != "lr_curve");
  }

  [[noreturn]] static void refuse_a_variable(const Call::Argument& given, bool is_the_lr) {
    throw InputError(
        written(given) + " has no value that can be read, since nothing is evaluated. Write the " +
        "value itself after " + printable(given.keyword) + "=" +
        (is_the_lr
             ? ", as in " + given.keyword +
                   "=3e-4. For a schedule, give its peak, and after the call write words such "
                   "as warmup_steps=100 total_steps=1000"
             : ", as a number, a tuple of numbers, True or False"));
  }

  static std::string written(const Call::Argument& given) {
    return quote(given.keyword + "=" + join(split(given.value, '\n'), " "));
  }

  const Dialect& dialect_;
  const Constructor* constructor_;
  std::string callee_, text_;
  bool has_an_lr_ = false;
};

/// The rule of an optimizer that comes after optax.add_decayed_weights.
std::string after_decay(const std::string& rule, const Call& decay) {
  std::string amount = "0", mask = "None";
  for (std::size_t k = 0; k < decay.arguments.size(); ++k) {
    const auto& [keyword, value] = decay.arguments[k];
    (keyword == "mask" || (keyword.empty() && k == 1) ? mask : amount) = value;
  }
  const std::optional<RuleWords> masked =
      mask == "None" ? RuleWords{} : read_idiom("optax", Idiom::mask, mask);
  if (!masked || !python_text::number_in(amount)) {
    throw InputError(quote(masked ? amount : mask) +
                     " in optax.add_decayed_weights cannot be read, since nothing is evaluated. "
                     "Give the decay as a "
                     "number. In place of a mask that leaves vectors undecayed, write "
                     "decay_min_rank=2 after the call");
  }
  const std::string words = ", coupled_decay=" + python_text::bare(amount),
                    mask_words = as_rule_words(*masked);
  const bool has_a_mask = rule.find("decay_min_rank=") != std::string::npos;
  if (has_a_mask && !masked->empty() && (rule + ",").find(mask_words + ",") != std::string::npos)
    return rule + words;
  if (has_a_mask || (!masked->empty() && parse_rule(rule)[Setting::weight_decay] != 0))
    throw InputError(
        "optax.add_decayed_weights and the optimizer after it decay different tensors, "
        "and a rule has one mask");
  return rule + words + mask_words;
}

/// optax.chain of clipping and then decay, in the order that a rule has them, and one optimizer.
std::string rule_in_a_chain(const Call& chain) {
  std::string clipping, keys = "clip_value clip_norm clip_global_norm";
  std::optional<Call> decay;
  for (const Call::Argument& link : chain.arguments) {
    const auto call = python_text::call_in(link.value);
    const bool is_last = &link == &chain.arguments.back();
    const std::string name = call && call->rest.empty() ? call->name() : "";
    if (call && name == "add_decayed_weights" && !is_last && !decay) {
      decay = call;
      keys.clear();
      continue;
    }
    if (call && is_last && !name.empty() && !name.starts_with("scale") &&
        !name.starts_with("clip") && name != "add_decayed_weights") {
      const std::string rule = CallReader(*call).text();
      return (decay ? after_decay(rule, *decay) : rule) + clipping;
    }
    const auto words = read_idiom("optax", Idiom::clipping, link.value);
    const std::size_t place = words ? keys.find(words->begin()->first) : std::string::npos;
    if (!words || place == std::string::npos || is_last) {
      throw InputError(quote(link.value) +
                       " cannot be read at this place in optax.chain. Write any clipping, with its "
                       "limit as a number, then any add_decayed_weights, and then one optimizer "
                       "such as optax.adamw(3e-4). A "
                       "rule has no words for other stages, or for these after the optimizer: "
                       "leave those out, and carry them over yourself");
    }
    keys.erase(0, place + 1);
    clipping += as_rule_words(*words);
  }
  throw InputError("optax.chain() has no optimizer in it");
}

/// The optimizer's call in Keras's model.compile(...) or Flax's TrainState.create(...), which only
/// hold it. Any other call is its own.
Call optimizer_in(const Call& call) {
  const bool compiles = call.callee.ends_with(".compile");
  if (!compiles && !call.callee.ends_with("TrainState.create")) return call;
  auto own =
      std::ranges::find(call.arguments, compiles ? "optimizer" : "tx", &Call::Argument::keyword);
  if (own == call.arguments.end() && !call.arguments.empty() && call.arguments[0].keyword.empty())
    own = call.arguments.begin();
  std::optional<Call> inner =
      own == call.arguments.end() ? std::nullopt : python_text::call_in(own->value);
  if (inner && inner->rest.empty()) return *inner;
  throw InputError(quote(call.callee) +
                   " does not build its optimizer here. Paste the call that does, such as " +
                   (compiles ? "keras.optimizers.Adam(), which is what \"adam\" stands for"
                             : "optax.adam(1e-3)"));
}

/// Without `return`, `optimizer =` or `self.optimizer: Optimizer =`.
std::string_view right_hand_side(std::string_view code) {
  if (code.starts_with("return ")) return trim(code.substr(std::string_view("return").size()));
  const std::size_t name = python_text::name_length(code);
  std::string_view rest = trim(code.substr(name));
  if (rest.starts_with(':')) {
    const std::string_view type = trim(rest.substr(1));
    rest = trim(type.substr(python_text::name_length(type)));
  }
  const bool is_a_set = trim(code.substr(0, code.find('='))).ends_with("set");  // set=box(0,1)
  const bool assigns = name > 0 && rest.starts_with('=') && !is_a_set;
  return assigns ? trim(rest.substr(1)) : code;
}

void require_only_words(std::string_view rest) {
  for (const std::string& line : split(rest, '\n')) {
    const auto call = python_text::name_length(line) == 0 || line.find(')') == std::string::npos
                          ? std::nullopt
                          : python_text::call_in(right_hand_side(line));
    if (!call && !line.ends_with('(')) continue;
    throw InputError(quote(line) +
                     " follows the optimizer's call, and only one call is read. Say it in words "
                     "there, such as warmup_steps=100 total_steps=1000 clip_global_norm=1");
  }
}

}  // namespace

std::optional<std::string> rule_in_a_call(std::string_view text) {
  if (text.find('(') == std::string_view::npos) return std::nullopt;
  const std::string whole = python_text::code_in(text);
  std::string_view code = whole;
  if (code.size() > 1 && code.front() == code.back() && code.find_first_of("\"'`") == 0)
    code = trim(code.substr(1, code.size() - 2));
  const std::optional<Call> call = python_text::call_in(right_hand_side(code));
  if (!call) return std::nullopt;
  const Call optimizer = in_todays_keras(optimizer_in(*call));
  const std::string rule =
      optimizer.callee == "optax.chain" ? rule_in_a_chain(optimizer) : CallReader(optimizer).text();
  require_only_words(call->rest);
  return rule + " " + call->rest;
}

}  // namespace truestep
