#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "truestep/oracle/trace/coded_state.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/error.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/state.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

using io::last_part;
using Stored = io::ElementType::Kind;
using StepNumbers = std::shared_ptr<const std::vector<std::int64_t>>;

io::Shape with_rows(std::size_t rows, io::Shape shape) {
  shape.insert(shape.begin(), rows);
  return shape;
}

io::Shape squeezed(io::Shape shape) {
  std::erase(shape, 1);
  return shape;
}

class Binder {
 public:
  Binder(const io::Arrays& arrays, const Rule& rule)
      : arrays_(arrays.by_name),
        count_was_set_(arrays.metadata.contains("count_was_set") &&
                       arrays.metadata.at("count_was_set") == "true"),
        rule_(rule),
        dialect_(dialect_of(rule)) {
    for (const auto& [name, array] : arrays_) unused_.insert(name);
    trace_.notes = arrays.notes;
    trace_.format_is_guessed = arrays.format_is_guessed;
  }

  Trace bind() {
    bool found = false;
    for (const auto& [name, array] : arrays_) {
      if (last_part(name) != "param") continue;
      if (name == "/param")
        throw InputError("the array '/param' has an empty tensor name; drop the slash");
      found = true;
      TraceTensor tensor = bind_tensor(name.substr(0, std::max<std::size_t>(name.size(), 6) - 6));
      if (tensor.size > 0) trace_.tensors.push_back(std::move(tensor));
    }
    if (!found) {
      throw InputError("the trace has no array 'param' or '<tensor>/param'" +
                       (unused_.empty() ? "" : "; it has " + some_quoted(unused_)));
    }
    if (trace_.tensors.empty()) throw InputError("the trace has no elements to check");
    account_for_the_rest();
    return std::move(trace_);
  }

 private:
  const io::Array* take(const std::string& name) {
    const auto found = arrays_.find(name);
    if (found == arrays_.end()) return nullptr;
    unused_.erase(name);
    return &found->second;
  }

  const io::Array* take_floats(const std::string& name) {
    const io::Array* array = take(name);
    if (array == nullptr || array->type().kind == Stored::floating) return array;
    throw InputError(quote(name) + " must hold float64, float32, bfloat16 or float16 numbers");
  }

  TraceTensor bind_tensor(const std::string& name) {
    TraceTensor tensor{.name = name};
    const std::string grad_name = tensor.prefix() + "grad";
    const io::Array* grad = take_floats(grad_name);
    if (grad == nullptr) throw InputError("the trace has no array " + quote(grad_name));
    if (grad->shape().empty() || grad->shape()[0] == 0) {
      throw InputError(fmt::format("{} has the shape {}, so no steps: its first axis counts them",
                                   quote(grad_name), io::to_string(grad->shape())));
    }
    tensor.grad = *grad;
    tensor.shape.assign(grad->shape().begin() + 1, grad->shape().end());
    tensor.size = io::count_elements(tensor.shape);
    const std::size_t rows = grad->shape()[0];
    tensor.param = bind_series(tensor.prefix(), "param", rows, tensor.shape, false);
    if (tensor.size == 0) return tensor;

    tensor.step_numbers = bind_steps(tensor.prefix(), rows);
    tensor.count_was_set = count_was_set_;
    if (!name.empty()) bind_columns(tensor.prefix(), tensor);
    bind_columns("", tensor);
    const Rule loudest = tensor.loudest(rule_);
    require_runnable(loudest);
    bind_state(tensor, loudest);
    return tensor;
  }

  Series bind_series(const std::string& prefix, const std::string& name, std::size_t rows,
                     const io::Shape& shape, bool scalar) {
    const std::string before_name = prefix + name;
    const std::string after_name = prefix + "new_" + name;
    const io::Array* before = take_floats(before_name);
    const io::Array* after = take_floats(after_name);
    if (before == nullptr) {
      throw InputError(quote(after_name) + " needs " + quote(before_name) +
                       ", the value before each step, beside it");
    }
    const bool input_only = after == nullptr && name != "param" &&
                            arrays_.contains(prefix + "new_param") && !before->shape().empty() &&
                            before->shape()[0] == rows;
    const auto require_shape = [&](const std::string& which, const io::Array& array) {
      const io::Shape wanted = with_rows(rows + (after == nullptr && !input_only ? 1 : 0), shape);
      const io::Shape& given = array.shape();
      if (given == wanted) return;
      // State that an axis was averaged out of may keep that axis, with a length of 1.
      if ((scalar || rule_.has_rows()) && name != "param" && !given.empty() &&
          given[0] == wanted[0] && squeezed(given) == squeezed(wanted))
        return;
      throw InputError(fmt::format("{} has the shape {}, but {} steps need {}{}", quote(which),
                                   io::to_string(given), rows, io::to_string(wanted),
                                   after != nullptr
                                       ? " when there is " + quote(after_name)
                                       : ": its value before the first step, then after each"));
    };
    require_shape(before_name, *before);
    if (after == nullptr) return {before_name, *before, *before, !input_only, scalar, input_only};
    require_shape(after_name, *after);
    if (after->type().format != before->type().format) {
      throw InputError(quote(before_name) + " and " + quote(after_name) + " differ in format");
    }
    return {before_name, *before, *after, false, scalar};
  }

  /// Nothing if the state is shown as its values.
  std::optional<Series> bind_codes(const TraceTensor& tensor, const std::string& name, Slot slot) {
    const std::string prefix = tensor.prefix();
    std::vector<std::string> names = scale_names(name);
    std::erase_if(names, [&](const std::string& one) {
      return !arrays_.contains(prefix + one) || dialect_.slot_named(one);
    });
    const auto codes = arrays_.find(prefix + name);
    if (codes == arrays_.end()) return std::nullopt;
    const bool has_bytes = codes->second.type().bytes == 1;
    if (!has_bytes && (names.empty() || !rule_.profile.codec)) return std::nullopt;
    if (!is_quantised(rule_, slot, tensor.size) || names.empty()) {
      throw InputError(
          quote(prefix + name) + " holds codes, " +
          (!rule_.profile.codec
               ? "and the rule has no codec; use one like bitsandbytes.adamw8bit, or add codec=..."
           : names.empty() ? "so it needs " + quote(prefix + name + "_scale") + " beside it"
                           : fmt::format("but the rule does not quantise {} elements; is "
                                         "min_8bit_size or block_size another?",
                                         tensor.size)));
    }
    const bool is_paired = arrays_.contains(prefix + "new_" + name);
    const bool input_only = !is_paired && arrays_.contains(prefix + "new_param") &&
                            codes->second.shape().size() > 1 &&
                            codes->second.shape()[0] == tensor.rows();
    const auto coded = [&](const std::string& start) {
      const std::size_t rows = tensor.rows() + (is_paired || input_only ? 0 : 1);
      const io::Array *own = take(start + name), *scales = take_floats(start + names[0]);
      if (scales == nullptr) throw InputError("the trace has no array " + quote(start + names[0]));
      if (own->shape().empty() || own->shape()[0] != rows) {
        throw InputError(fmt::format("{} has the shape {}, but {} steps need {} rows",
                                     quote(start + name), io::to_string(own->shape()),
                                     tensor.rows(), rows));
      }
      return Coded{*own, *scales};
    };
    Series series{.name = prefix + name,
                  .continuous = !is_paired && !input_only,
                  .input_only = input_only,
                  .coded = {{coded(prefix), coded(is_paired ? prefix + "new_" : prefix)}}};
    decode(series, rule_.profile.codec.value(), is_never_negative(rule_, slot), tensor.shape);
    return series;
  }

  std::vector<double> per_step_values(const std::string& name, std::size_t rows) {
    const io::Array& array = *take(name);
    if (array.type().kind == Stored::unreadable)
      throw InputError(quote(name) + " must hold numbers");
    const bool is_constant = array.shape().empty() && (rows == 1 || last_part(name) != "step");
    if (!is_constant && array.shape() != io::Shape{rows} && array.shape() != io::Shape{rows, 1}) {
      throw InputError(fmt::format("{} has the shape {}, but {} steps need [{}]", quote(name),
                                   io::to_string(array.shape()), rows, rows));
    }
    std::vector<double> values = array.values();
    values.resize(rows, double{values[0]});
    return values;
  }

  StepNumbers bind_steps(const std::string& prefix, std::size_t rows) {
    const std::string name = arrays_.contains(prefix + "step") ? prefix + "step" : "step";
    StepNumbers& shared = steps_[{name, rows}];
    if (shared) return shared;
    std::vector<std::int64_t> steps(rows);
    std::iota(steps.begin(), steps.end(), 1);
    if (arrays_.contains(name)) {
      const std::vector<double> values = per_step_values(name, rows);
      for (std::size_t row = 0; row < rows; ++row) {
        const double step = values[row];
        if (!(step >= 1 && step < 0x1p53 && step == std::floor(step))) {
          throw InputError(fmt::format(
              "{} holds {}, but steps are whole numbers and the first is 1{}", quote(name), step,
              step == 0 ? "; add 1 to each if they count from 0" : ""));
        }
        steps[row] = static_cast<std::int64_t>(step);
      }
    }
    return shared = std::make_shared<const std::vector<std::int64_t>>(std::move(steps));
  }

  [[nodiscard]] Setting setting_named(const std::string& array_name) const {
    const std::string key = dialect_.canonical(last_part(array_name));
    std::vector<std::string> known;
    for (const Setting setting : kSettings) {
      if (!accepts(rule_, setting)) continue;
      if (key == rule_.name_of(setting)) return setting;
      known.push_back(rule_.name_of(setting));
    }
    if (known.empty()) throw InputError(quote(array_name) + " is no setting: the formula has none");
    throw InputError(fmt::format("{} is not a numeric setting of {}; did you mean {}?",
                                 quote(array_name), rule_.dialect, nearest(key, known)));
  }

  void bind_columns(const std::string& prefix, TraceTensor& tensor) {
    const std::string folder = prefix + "settings/";
    std::vector<std::string> names;
    for (auto entry = arrays_.lower_bound(folder);
         entry != arrays_.end() && entry->first.starts_with(folder); ++entry) {
      names.push_back(entry->first);
    }
    if (arrays_.contains(prefix + "lr")) names.push_back(prefix + "lr");
    PerSetting<std::string> source;
    for (const std::string& name : names) {
      const Setting setting = setting_named(name);
      if (rule_.kind_of(setting) == Kind::size)
        throw InputError(quote(name) + " shapes the state, so it belongs in the rule");
      if (!source[setting].empty()) {
        throw InputError(quote(source[setting]) + " and " + quote(name) + " give the same setting");
      }
      source[setting] = name;
      if (tensor.columns[setting]) continue;  // the tensor's own overrides the shared one
      auto& shared = columns_[{name, tensor.rows()}];
      if (!shared) shared = read_column(name, setting, tensor);
      tensor.columns[setting] = shared;
    }
  }

  std::shared_ptr<const Column> read_column(const std::string& name, Setting setting,
                                            const TraceTensor& tensor) {
    Column column{per_step_values(name, tensor.rows()), arrays_.at(name).type().format};
    if (const io::Array* radius = arrays_.at(name).radius()) column.radius = radius->values();
    for (std::size_t row = 0; row < tensor.rows(); ++row) {
      try {
        validate(rule_, setting, Number::binary(column.values[row], column.recorded_in));
      } catch (const InputError& error) {
        throw InputError(
            fmt::format("in {}, step {}: {}", quote(name), tensor.step(row), error.what()));
      }
    }
    return std::make_shared<const Column>(std::move(column));
  }

  void bind_state(TraceTensor& tensor, const Rule& loudest) {
    const auto typed = formula::formula_of(rule_);
    const formula::TensorFacts facts{typed->grid_for(tensor.shape), tensor.param.format()};
    const formula::SlotSet kept =
        for_a_run(*typed, rule_, loudest.settings, tensor.varying_settings(), &facts).kept;
    std::vector<std::string> names;
    for (const Slot slot : kSlots) {
      if (!rule_.name_of(slot).empty()) names.push_back(rule_.name_of(slot));
    }
    for (const Assignment& entry : entries(dialect_.state_names)) {
      if (std::ranges::count(names, entry.key) == 0) names.push_back(entry.key);
    }
    for (const std::string& name : names) {
      const Slot slot = dialect_.slot_named(name).value();
      if (!formula::has(kept, slot)) continue;
      const formula::Extent extent = typed->state[slot].extent;
      std::string prefix = tensor.prefix();
      if (extent == formula::kGlobal && !arrays_.contains(prefix + name)) {
        prefix.clear();
      }
      const bool shown =
          arrays_.contains(prefix + name) || arrays_.contains(prefix + "new_" + name);
      if (!shown) continue;
      if (const auto& earlier = tensor.state[slot]) {
        throw InputError(quote(earlier->name) + " and " + quote(prefix + name) +
                         " are the same state");
      }
      tensor.state[slot] = bind_codes(tensor, name, slot);
      if (tensor.state[slot]) continue;
      tensor.state[slot] = bind_series(prefix, name, tensor.rows(), facts.grid.shape_of(extent),
                                       formula::is_scalar(extent));
      if (is_quantised(rule_, slot, tensor.size) && info(tensor.state[slot]->format()).bytes == 2) {
        throw InputError(quote(prefix + name) +
                         " is quantised under this rule, so it must be float32 values, or codes "
                         "with their scales");
      }
    }
    for (const Slot slot : kSlots) {
      if (formula::has(kept, slot) && !tensor.state[slot] && !typed->state[slot].is_output)
        require_every_step(tensor, slot);
    }
  }

  void require_every_step(const TraceTensor& tensor, Slot hidden) const {
    for (std::size_t row = 0; row < tensor.rows(); ++row) {
      if (!tensor.jumps_at(row)) continue;
      throw InputError(fmt::format(
          "the trace {} step {}, so it must show the optimizer's state, but has no array {}",
          row == 0 ? "starts at" : fmt::format("goes from step {} to", tensor.step(row - 1)),
          tensor.step(row), quote(tensor.prefix() + rule_.name_of(hidden))));
    }
  }

  /// The settings of this rule that the name stands for: in its own library's words or, unless the
  /// array is as large as state would be, in another's.
  [[nodiscard]] std::vector<std::string> settings_meant_by(const std::string& name) const {
    const auto in_words_of = [&](const Dialect& dialect) {
      std::vector<std::string> keys = split(dialect.canonical(last_part(name)), ',');
      std::erase_if(keys, [&](const std::string& key) { return !dialect_.takes(key); });
      return keys;
    };
    std::vector<std::string> keys = in_words_of(dialect_);
    const io::Shape& shape = arrays_.at(name).shape();
    // With a value for each element it may be state, which libraries also call "momentum".
    const bool may_be_state = shape.size() > 2 || (shape.size() == 2 && shape[1] > 2);
    for (const Dialect& dialect : axes_dialects()) {
      const std::vector<std::string> others = in_words_of(dialect);
      if (keys.empty() && (!may_be_state || others == std::vector<std::string>{"lr"}))
        keys = others;
    }
    return keys;
  }

  // An array that is left over may be harmless, but not if it was meant to be judged.
  void account_for_the_rest() {
    std::erase_if(unused_, [](const std::string& name) { return name.starts_with("allowed/"); });
    for (const std::string& name : unused_) {
      const std::string prefix = name.substr(0, name.size() - last_part(name).size());
      if ((last_part(name) == "grad" || last_part(name) == "new_param") &&
          !arrays_.contains(prefix + "param")) {
        throw InputError(quote(name) + " has no " + quote(prefix + "param") + " beside it");
      }
      const bool well_named = last_part(name) == "lr" || prefix.ends_with("settings/");
      if (well_named || dialect_.slot_named(last_part(name))) continue;
      std::vector<std::string> keys = settings_meant_by(name);
      for (std::string& key : keys) key = quote(prefix + "settings/" + key);
      if (keys.empty()) continue;
      throw InputError(fmt::format("{} looks like a setting; {} {}, or state it in the rule alone",
                                   quote(name), keys.size() == 1 ? "name it" : "split it into",
                                   join(keys, " and ")));
    }
    if (unused_.empty()) return;
    trace_.notes.push_back("not checked, since this rule has no use for them: the arrays " +
                           some_quoted(unused_));
  }

  const std::map<std::string, io::Array>& arrays_;
  bool count_was_set_;
  const Rule& rule_;
  const Dialect& dialect_;
  std::set<std::string> unused_;
  // By array name and number of steps, so that tensors share them.
  std::map<std::pair<std::string, std::size_t>, StepNumbers> steps_;
  std::map<std::pair<std::string, std::size_t>, std::shared_ptr<const Column>> columns_;
  Trace trace_;
};

void require_a_known_format(const io::Arrays& arrays, const char* key, const char* what) {
  const auto version = arrays.metadata.find(key);
  if (version == arrays.metadata.end()) return;
  for (int known = 1; known <= kTraceFormat; ++known) {
    if (version->second == std::to_string(known)) return;
  }
  throw InputError(fmt::format("{} in format {}, but this truestep reads formats up to {}", what,
                               quote(version->second), kTraceFormat));
}

}  // namespace

Trace bind_trace(const io::Arrays& arrays, const Rule& rule) {
  require_a_known_format(arrays, "truestep_format", "the trace is");
  require_a_known_format(arrays, "truestep_vectors", "the vectors are");
  if (arrays.metadata.contains("truestep_vectors")) {
    if (!arrays.by_name.contains("new_param")) {
      throw InputError(
          "these are test vectors without their results: add the array 'new_param', or name a file "
          "that has it with --outputs");
    }
  }
  return Binder(arrays, rule).bind();
}

}  // namespace truestep::oracle
