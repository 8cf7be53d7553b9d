#include "truestep/oracle/trace/array_pool.h"

#include <fmt/format.h>

#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

using io::last_part;

/// The settings of this rule that the name stands for: in its own library's words or, unless the
/// array is as large as state would be, in another's.
std::vector<std::string> settings_meant_by(const std::string& name, const io::Shape& shape,
                                           const Dialect& own) {
  const auto in_words_of = [&](const Dialect& dialect) {
    std::vector<std::string> keys = split(dialect.canonical(last_part(name)), ',');
    std::erase_if(keys, [&](const std::string& key) { return !own.takes(key); });
    return keys;
  };
  std::vector<std::string> keys = in_words_of(own);
  // With a value for each element it may be state, which libraries also call "momentum".
  const bool may_be_state = shape.size() > 2 || (shape.size() == 2 && shape[1] > 2);
  for (const Dialect& dialect : axes_dialects()) {
    const std::vector<std::string> others = in_words_of(dialect);
    if (keys.empty() && (!may_be_state || others == std::vector<std::string>{"lr"})) keys = others;
  }
  return keys;
}

}  // namespace

ArrayPool::ArrayPool(const io::Arrays& arrays) : arrays_(arrays.by_name) {
  for (const auto& [name, array] : arrays_) unused_.insert(name);
}

const io::Array* ArrayPool::take(const std::string& name) {
  const auto found = arrays_.find(name);
  if (found == arrays_.end()) return nullptr;
  unused_.erase(name);
  return &found->second;
}

const io::Array* ArrayPool::take_floats(const std::string& name) {
  const io::Array* array = take(name);
  if (array == nullptr || array->type().kind == io::ElementType::Kind::floating) return array;
  throw InputError(quote(name) + " must hold float64, float32, bfloat16 or float16 numbers");
}

void ArrayPool::account_for_the_rest(const Dialect& dialect, std::vector<std::string>& notes) {
  std::erase_if(unused_, [](const std::string& name) { return name.starts_with("allowed/"); });
  for (const std::string& name : unused_) {
    const std::string prefix = name.substr(0, name.size() - last_part(name).size());
    if ((last_part(name) == "grad" || last_part(name) == "new_param") &&
        !arrays_.contains(prefix + "param")) {
      throw InputError(quote(name) + " has no " + quote(prefix + "param") + " beside it");
    }
    const bool well_named = last_part(name) == "lr" || prefix.ends_with("settings/");
    if (well_named || dialect.slot_named(last_part(name))) continue;
    std::vector<std::string> keys = settings_meant_by(name, arrays_.at(name).shape(), dialect);
    for (std::string& key : keys) key = quote(prefix + "settings/" + key);
    if (keys.empty()) continue;
    throw InputError(fmt::format("{} looks like a setting; {} {}, or state it in the rule alone",
                                 quote(name), keys.size() == 1 ? "name it" : "split it into",
                                 join(keys, " and ")));
  }
  if (unused_.empty()) return;
  notes.push_back("not checked, since this rule has no use for them: the arrays " +
                  some_quoted(unused_));
}

}  // namespace truestep::oracle
