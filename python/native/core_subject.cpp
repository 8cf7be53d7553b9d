// A Python object as a Subject. The arrays are laid out and guarded here, and it steps views of
// them.

#include "truestep/python/native/core_subject.h"

#include <algorithm>
#include <cfenv>

#include "truestep/fast/cpu/step.h"
#include "truestep/fast/cuda/emulated.h"
#include "truestep/oracle/subjects/external.h"
#include "truestep/oracle/subjects/placed_array.h"
#include "truestep/reference/reference_subject.h"
#include "truestep/rules/float_environment.h"
#include "truestep/rules/rule_values.h"
#include "truestep/rules/state.h"
#include "truestep/rules/text.h"

namespace truestep::python {
namespace {

using oracle::kAbilityNames;
using oracle::PlacedArray;
using Doubles = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

/// One array of a run, which lives for as long as Python holds a view of it.
struct Memory {
  std::shared_ptr<PlacedArray> array;
  io::Shape shape;
  Format format = Format::float32;
  Layout layout = Layout::contiguous;

  Memory(const io::Shape& given, Format stored_as, Layout laid_out)
      : array(std::make_shared<PlacedArray>(given, stored_as, laid_out)),
        shape(array->told_shape()),
        format(stored_as),
        layout(laid_out) {}
};

/// One tensor of a run. The subject keeps its own state, and places it here if the case is about
/// the state's layout.
struct Placed {
  Memory param, grad;
  Layout state_layout = Layout::contiguous;
  std::shared_ptr<std::vector<Memory>> state = std::make_shared<std::vector<Memory>>();

  [[nodiscard]] std::string damage() const {
    const auto is_damaged = [](const Memory& memory) { return !memory.array->has_its_guards(); };
    std::vector<std::string> names;
    if (is_damaged(param)) names.emplace_back("the parameter");
    if (is_damaged(grad)) names.emplace_back("the gradient");
    if (std::ranges::any_of(*state, is_damaged)) names.emplace_back("the state");
    return oracle::out_of_bounds(names);
  }
};

nb::dict told_settings(const Rule& rule, const Settings& settings) {
  nb::dict result;
  for (const auto& [name, value] : oracle::told_settings(rule, settings))
    result[name.c_str()] = value;
  for (const auto& [option, on] : oracle::told_options(rule)) result[option.c_str()] = on;
  return result;
}

class PythonSubject final : public oracle::ExternalSubject {
 public:
  PythonSubject(nb::object object, LongCall& call)
      : object_(std::move(object)),
        call_(call),
        name_(nb::cast<std::string>(object_.attr("name"))) {
    std::fegetenv(&environment_);
    if (const nb::object claimed = object_.attr("claimed"); !claimed.is_none())
      rule_ = nb::cast<Rule>(claimed);
    read_capabilities();
  }

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] Capabilities capabilities() const override { return can_; }

  void start_placed(const Rule& rule, const std::vector<Placement>& placements,
                    const Tensors& params) override {
    if (params.size() != 1 && !can_.tensor_lists)
      throw Unsupported(name_ + " takes one tensor at a time");
    rule_ = rule;
    tensors_.clear();
    for (std::size_t j = 0; j < params.size(); ++j) {
      const auto& [format, param, grad, state] = placements.at(j);
      tensors_.push_back(
          {{params[j].shape, format, param}, {params[j].shape, format, grad}, state});
    }
    in_python([&] { object_.attr("start")(Rule(rule), std::vector(tensors_)); });
  }

  std::string answer(const Request& request, Tensors& params, Tensors& grads) override {
    const DefaultFloatEnvironment ours;
    for (std::size_t j = 0; j < tensors_.size(); ++j) {
      tensors_[j].param.array->write(params.at(j).values);
      tensors_[j].grad.array->write(grads.at(j).values);
    }
    std::string damage;
    in_python([&] {
      nb::list turns;
      for (const Turn& turn : request.turns)
        turns.append(
            nb::make_tuple(turn.t, told_settings(rule_, turn.settings), turn.has_gradient));
      damage = nb::cast<std::string>(object_.attr("answer")(
          turns, request.grad_scale, request.overflow, request.narrow_default));
      read_capabilities();
    });
    for (std::size_t j = 0; j < tensors_.size(); ++j) {
      params[j] = tensors_[j].param.array->read();
      grads[j] = tensors_[j].grad.array->read();
      if (damage.empty()) damage = tensors_[j].damage();
    }
    return damage;
  }

  void set_count(std::int64_t steps) override {
    in_python([&] { object_.attr("set_count")(steps); });
  }
  void save() override {
    in_python([&] { object_.attr("save")(); });
  }
  void load() override {
    in_python([&] { object_.attr("load")(); });
  }

  [[nodiscard]] Tensors state(Slot slot) const override {
    return oracle::with_stored_sign(rule_, slot, arrays_from("state", slot));
  }

  [[nodiscard]] Tensors scales(Slot slot) const override { return arrays_from("scales", slot); }

 private:
  [[nodiscard]] Tensors arrays_from(const char* method, Slot slot) const {
    Tensors result;
    in_python([&] {
      for (const nb::handle shown : object_.attr(method)(rule_.name_of(slot))) {
        Tensor& tensor = result.emplace_back();
        if (shown.is_none()) continue;
        const auto values = nb::cast<Doubles>(shown);
        tensor = {{values.size()}, {values.data(), values.data() + values.size()}};
      }
    });
    return result;
  }

  void read_capabilities() {
    const nb::object abilities = object_.attr("abilities");
    const auto has = [&](std::string_view name) {
      return nb::cast<bool>(abilities.attr("__contains__")(name));
    };
    can_ = {.any_shape = true,
            .tensor_lists = has("tensor_lists"),
            .readable_state = has("shows_state"),
            .compiles_each_shape = has("compiles_each_shape"),
            .recovers = true};
    for (const nb::handle name : object_.attr("dtypes"))
      can_.formats.push_back(parse_format(nb::cast<std::string_view>(name)));
    for (const Setting setting : kSettings) {
      if (nb::cast<bool>(object_.attr("fixed").attr("__contains__")(rule_.name_of(setting))))
        can_.fixed.insert(setting);
    }
    for (std::size_t k = 0; k < kAbilityNames.size(); ++k) {
      if (has(kAbilityNames[k])) can_.abilities.insert(static_cast<Ability>(k));
    }
  }

  // The subject gets the caller's rounding and flushing modes. Its base class has turned its own
  // exceptions into one of two; any other, such as KeyboardInterrupt, ends the call.
  template <class Work>
  void in_python(const Work& work) const {
    call_.poll();
    const DefaultFloatEnvironment restored_afterwards;
    std::fesetenv(&environment_);
    const nb::gil_scoped_acquire held;
    try {
      work();
    } catch (const nb::python_error& error) {
      const auto message = [&] {
        return printable(
            nb::cast<nb::bytes>(nb::str(error.value()).attr("encode")("utf-8", "backslashreplace"))
                .c_str());
      };
      if (error.matches(error_class("Unsupported"))) throw Unsupported(message());
      if (error.matches(error_class("SubjectFailure"))) throw SubjectFailure(message());
      call_.stop();
    }
    call_.poll();
  }

  nb::object object_;
  LongCall& call_;
  std::string name_;
  std::fenv_t environment_{};
  Capabilities can_;
  Rule rule_;
  std::vector<Placed> tensors_;
};

nb::object bytes_of(const Memory& memory) {
  const std::span<std::byte> bytes = memory.array->with_guards();
  const nb::capsule owner(new std::shared_ptr(memory.array), [](void* held) noexcept {
    delete static_cast<std::shared_ptr<PlacedArray>*>(held);
  });
  return nb::ndarray<nb::numpy, std::uint8_t>(bytes.data(), {bytes.size()}, owner).cast();
}

}  // namespace

std::unique_ptr<Subject> subject_from(const nb::object& given, LongCall& call) {
  if (!nb::isinstance<nb::str>(given)) return std::make_unique<PythonSubject>(given, call);
  constexpr std::array<std::string_view, 3> names{"reference", "cpu", "cuda"};
  const std::size_t chosen = rule_values::choice(nb::cast<std::string_view>(given), names);
  return chosen == 0   ? reference::make_subject()
         : chosen == 1 ? fast::cpu::make_subject()
                       : fast::cuda::make_emulated_subject();
}

void bind_memory(nb::module_& module) {
  module.def("told", [](const Rule& rule) { return told_settings(rule, rule.settings); });
  nb::class_<Memory>(module, "Memory")
      .def_ro("shape", &Memory::shape)
      .def_prop_ro("dtype", [](const Memory& self) { return to_string(self.format); })
      .def_prop_ro("is_plain", [](const Memory& self) { return self.layout == Layout::contiguous; })
      .def_prop_ro("is_sparse", [](const Memory& self) { return self.layout == Layout::sparse; })
      .def_prop_ro("is_padded", [](const Memory& self) { return is_padded(self.layout); })
      .def_prop_ro("offsets", [](const Memory& self) { return self.array->offsets(); })
      .def_prop_ro("bytes", bytes_of)
      .def_prop_ro("offset",
                   [](const Memory& self) {
                     const auto* first = static_cast<std::byte*>(self.array->view().data);
                     return (first - self.array->with_guards().data()) / info(self.format).bytes;
                   })
      .def_prop_ro("strides", [](const Memory& self) {
        const std::int64_t* first = self.array->view().strides;
        return std::vector(first, first + self.shape.size());
      });
  nb::class_<Placed>(module, "Placed")
      .def_ro("param", &Placed::param)
      .def_ro("grad", &Placed::grad)
      .def_prop_ro("places_state",
                   [](const Placed& self) {
                     return self.state_layout != Layout::contiguous &&
                            !is_padded(self.state_layout);
                   })
      .def("new_state", [](Placed& self, std::string_view dtype) {
        return self.state->emplace_back(self.param.shape, parse_format(dtype), self.state_layout);
      });
}

}  // namespace truestep::python
