#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/trace/bind_settings.h"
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
      : arrays_(arrays),
        settings_(arrays_, rule),
        count_was_set_(arrays.metadata.contains("count_was_set") &&
                       arrays.metadata.at("count_was_set") == "true"),
        rule_(rule),
        dialect_(dialect_of(rule)) {
    trace_.notes = arrays.notes;
    trace_.format_is_guessed = arrays.format_is_guessed;
  }

  Trace bind() {
    bool found = false;
    for (const auto& [name, array] : arrays_.all()) {
      if (last_part(name) != "param") continue;
      if (name == "/param")
        throw InputError("the array '/param' has an empty tensor name; drop the slash");
      found = true;
      TraceTensor tensor = bind_tensor(name.substr(0, std::max<std::size_t>(name.size(), 6) - 6));
      if (tensor.size > 0) trace_.tensors.push_back(std::move(tensor));
    }
    if (!found) {
      throw InputError(
          "the trace has no array 'param' or '<tensor>/param'" +
          (arrays_.unused().empty() ? "" : "; it has " + some_quoted(arrays_.unused())));
    }
    if (trace_.tensors.empty()) throw InputError("the trace has no elements to check");
    arrays_.account_for_the_rest(dialect_, trace_.notes);
    return std::move(trace_);
  }

 private:
  TraceTensor bind_tensor(const std::string& name) {
    TraceTensor tensor{.name = name};
    const std::string grad_name = tensor.prefix() + "grad";
    const io::Array* grad = arrays_.take_floats(grad_name);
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

    tensor.count_was_set = count_was_set_;
    settings_.bind(tensor, rows);
    const Rule loudest = tensor.loudest(rule_);
    require_runnable(loudest);
    bind_state(tensor, loudest);
    return tensor;
  }

  Series bind_series(const std::string& prefix, const std::string& name, std::size_t rows,
                     const io::Shape& shape, bool scalar) {
    const std::string before_name = prefix + name;
    const std::string after_name = prefix + "new_" + name;
    const io::Array* before = arrays_.take_floats(before_name);
    const io::Array* after = arrays_.take_floats(after_name);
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
      const std::string remedy =
          after == nullptr && given == with_rows(rows, shape)
              ? fmt::format(
                    ". One row is missing. If yours are from before each step, add the value "
                    "after the last step, or give each step's result as {}. If they are "
                    "from after each step, put the starting value first",
                    quote(after_name))
              : "";
      throw InputError(fmt::format("{} has the shape {}, but {} steps need {}{}{}", quote(which),
                                   io::to_string(given), rows, io::to_string(wanted),
                                   after != nullptr
                                       ? " when there is " + quote(after_name)
                                       : ": its value before the first step, then after each",
                                   remedy));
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
    const auto codes = arrays_.all().find(prefix + name);
    if (codes == arrays_.all().end()) return std::nullopt;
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
      const io::Array *own = arrays_.take(start + name),
                      *scales = arrays_.take_floats(start + names[0]);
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

  ArrayPool arrays_;
  SettingsBinder settings_;
  bool count_was_set_;
  const Rule& rule_;
  const Dialect& dialect_;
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
