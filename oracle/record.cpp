#include "truestep/oracle/record.h"

#include "truestep/oracle/subjects/external.h"
#include "truestep/oracle/trace/trace.h"
#include "truestep/rules/state.h"

namespace truestep::oracle {
namespace {

Tensors rounded(Format format, Tensors tensors) {
  for (Tensor& tensor : tensors) {
    for (double& value : tensor.values) value = round_to(format, value);
  }
  return tensors;
}

/// Arrays that grow by a row at a time.
class Rows {
 public:
  void append(const std::string& name, const std::function<Format(std::size_t size)>& format_for,
              const Tensors& tensors) {
    for (std::size_t j = 0; j < tensors.size(); ++j) {
      if (name != "param" && name != "grad" && tensors[j].values.empty()) continue;
      Stack& stack = stacks_[tensors.size() == 1 ? name : std::to_string(j) + "/" + name];
      if (stack.shape.empty()) {
        stack = {format_for(tensors[j].values.size()), tensors[j].shape, {}};
        stack.shape.insert(stack.shape.begin(), 0);
      }
      ++stack.shape[0];
      stack.values.insert(stack.values.end(), tensors[j].values.begin(), tensors[j].values.end());
    }
  }

  [[nodiscard]] std::map<std::string, io::Array> arrays() const {
    std::map<std::string, io::Array> arrays;
    for (const auto& [name, stack] : stacks_) {
      arrays[name] = io::Array::of(stack.shape, stack.format, stack.values);
    }
    return arrays;
  }

 private:
  struct Stack {
    Format format = Format::float64;
    io::Shape shape;
    std::vector<double> values;
  };
  std::map<std::string, Stack> stacks_;
};

}  // namespace

io::Arrays record(Subject& subject, const Recording& recording) {
  const Rule& rule = recording.rule;
  const Format format = recording.format;
  Tensors params = rounded(format, recording.start);
  subject.start(rule, format, params);
  Rows rows;
  const auto of_the_run = [&](std::size_t /*size*/) { return format; };
  const auto snapshot = [&] {
    rows.append("param", of_the_run, params);
    for (const Slot slot : kSlots) {
      if (!recording.show_state || !affects_the_step(rule, slot)) continue;
      // A tensor below a codec's threshold keeps its own format.
      const auto format_for = [&](std::size_t size) {
        return is_quantised(rule, slot, size) ? Format::float32
                                              : rule.profile.state[slot].value_or(format);
      };
      rows.append(rule.name_of(slot), format_for,
                  with_stored_sign(rule, slot, subject.state(slot)));
    }
  };
  snapshot();
  for (std::int64_t t = 1; t <= recording.steps; ++t) {
    const Tensors grads = rounded(format, recording.gradients(t, params));
    rows.append("grad", of_the_run, grads);
    subject.step(t, rule.settings, params, grads);
    snapshot();
  }
  return {rows.arrays(), trace_metadata(rule)};
}

}  // namespace truestep::oracle
