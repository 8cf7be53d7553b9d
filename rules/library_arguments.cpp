#include "truestep/rules/library_arguments.h"

#include <algorithm>

#include "truestep/rules/dialects.h"
#include "truestep/rules/error.h"
#include "truestep/rules/rule_values.h"
#include "truestep/rules/text.h"

namespace truestep {
namespace {

class Arguments {
 public:
  explicit Arguments(std::vector<std::string>& words)
      : dialect(find_dialect(words[0])), words_(words) {}

  const Dialect& dialect;

  [[nodiscard]] std::optional<std::string> value_of(std::string_view key) const {
    const auto found = find(key);
    if (found == words_.end()) return std::nullopt;
    return lower_case(found->substr(found->find('=') + 1));
  }

  std::optional<std::string> take(std::string_view key) {
    std::optional<std::string> value = value_of(key);
    if (value) words_.erase(find(key));
    return value;
  }

 private:
  [[nodiscard]] std::vector<std::string>::iterator find(std::string_view key) const {
    return std::find_if(words_.begin() + 1, words_.end(), [&](const std::string& word) {
      const std::size_t equals = word.find('=');
      return equals != std::string::npos &&
             dialect.canonical(lower_case(word.substr(0, equals))) == key;
    });
  }

  std::vector<std::string>& words_;
};

std::string lr_over(Arguments& given, std::string_view batch_size) {
  const std::string lr = given.take("lr").value_or(entries(given.dialect.defaults).at(0).value);
  try {
    const auto count = static_cast<double>(rule_values::positive_integer(batch_size));
    return "lr=" + Number::binary(Number::decimal(lr).value() / count).text();
  } catch (const InputError& error) {
    throw InputError(std::string("in lr / batch_size: ") + error.what());
  }
}

}  // namespace

void resolve_library_arguments(std::vector<std::string>& words) {
  Arguments given(words);
  const Dialect& dialect = given.dialect;
  if (dialect.name == "tf.adam" && rule_values::boolean(given.take("use_nesterov").value_or("0")))
    words[0] = "tf.nesterovadam";
  if (dialect.source() == "ensmallen") {
    if (const auto batch_size = given.take("batch_size"))
      words.push_back(lr_over(given, *batch_size));
  }
  // In these, lr=None is the default, or it is what relative_step stands for.
  const bool needs_no_lr = dialect.name == "optax.adafactor" || dialect.takes("relative_step");
  if (needs_no_lr && given.value_of("lr") == "none") {
    given.take("lr");
    if (dialect.takes("relative_step") && !given.value_of("relative_step"))
      words.emplace_back("relative_step=true");
  }
  // betas_1d=None copies the betas that the constructor is given.
  if (dialect.name == "timm.mars" &&
      given.value_of("beta1_1d,beta2_1d").value_or("none") == "none") {
    given.take("beta1_1d,beta2_1d");
    if (const auto betas = given.value_of("beta1,beta2");
        betas && !given.value_of("beta1_1d") && !given.value_of("beta2_1d"))
      words.push_back("betas_1d=" + *betas);
    for (const std::string beta : {"beta1", "beta2"}) {
      if (const auto value = given.value_of(beta); value && !given.value_of(beta + "_1d"))
        words.push_back(beta + "_1d=" + *value);
    }
  }
  // Burn's dampening comes with a MomentumConfig, even one whose momentum is 0.
  if (dialect.name == "burn.sgd" && given.value_of("momentum").value_or("none") == "none" &&
      !given.value_of("dampening"))
    words.emplace_back("dampening=0");
}

}  // namespace truestep
