// _truestep.kernels: what truestep.optim needs of the steppers. kernels.pyi describes it.

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "truestep/fast/norm_order.h"
#include "truestep/fast/storage.h"
#include "truestep/python/native/errors.h"
#include "truestep/python/native/kernels_batch.h"
#include "truestep/rules/float_environment.h"
#include "truestep/rules/rule_string.h"

namespace truestep::python::kernels {
namespace {

using namespace nb::literals;

/// `tensor` is None, or has a float64 for each of the call's tensors, on their device.
std::span<double> norms_in(const Reader& reader, nb::handle tensor, const Call& call) {
  if (tensor.is_none()) return {};
  View view;
  if (!reader.read(tensor, view) || !view.is_dense() || view.format != Format::float64 ||
      view.device != call.device()) {
    throw InputError("the norms must be a dense float64 tensor on the parameters' device");
  }
  return {static_cast<double*>(view.data), view.size};
}

template <void (Call::*kMethod)(std::span<double>)>
void run_with_norms(Call& call, const Reader& reader, nb::handle norms) {
  const std::span<double> values = norms_in(reader, norms, call);
  const nb::gil_scoped_release released;
  (call.*kMethod)(values);
}

template <class T>
T* at(const nb::int_& address) {
  return static_cast<T*>(PyLong_AsVoidPtr(address.ptr()));
}

void set_queue(Call& call, const nb::int_& stream, const nb::int_& workspace, std::size_t bytes) {
  call.set_queue({at<CUstream_st>(stream), at<void>(workspace), bytes});
}

void set_device_scalars(Call& call, const nb::int_& lr, const nb::int_& grad_scale,
                        const nb::int_& skip, const nb::int_& has_refused) {
  call.set_device_scalars({.lr = at<float>(lr),
                           .grad_scale = at<float>(grad_scale),
                           .skip = at<float>(skip),
                           .has_refused = at<std::int32_t>(has_refused)});
}

void construct(Kernel* kernel, std::string_view rule, std::uint64_t seed, int threads,
               bool emulates_cuda) {
  new (kernel)
      Kernel{fast::cpu::Stepper(parse_rule(rule), seed, {.threads = threads}), seed, emulates_cuda};
}

double sum_in_order(const std::vector<double>& terms) {
  const DefaultFloatEnvironment environment;
  return fast::add_in_order(terms.data(), terms.size());
}

void define(nb::module_& module) {
  module.def("complete_rule", [](std::string_view rule, std::string_view param) {
    return to_string(fast::with_storage_stated(parse_rule(rule), parse_format(param)));
  });
  module.def("storage_for", [](std::string_view text, std::string_view format) {
    const Rule rule = parse_rule(text);
    const Format param = parse_format(format);
    return nb::make_tuple(to_string(fast::state_format_of(rule, Slot::v, param)),
                          fast::draws_noise(rule, param));
  });
  module.def("sum_in_order", sum_in_order);

  nb::class_<Reader>(module, "Reader")
      .def(nb::init<const nb::tuple&, nb::handle, nb::callable>(), "plain_types"_a,
           "exchange"_a.none(), "describe"_a);
  nb::class_<Kernel>(module, "Kernel")
      .def("__init__", construct, "rule"_a, "seed"_a, "threads"_a, "emulates_cuda"_a);
  nb::class_<Call>(module, "Call")
      .def_prop_ro("device", &Call::device)
      .def_prop_ro("places", &Call::places)
      .def_prop_ro("workspace_bytes", &Call::workspace_bytes)
      .def_prop_ro("counts_on_host", &Call::counts_on_host)
      .def("set_queue", set_queue)
      .def("set_lr", &Call::set_lr)
      .def("set_grad_scale", &Call::set_grad_scale)
      .def("set_device_scalars", set_device_scalars)
      .def("check", &Call::check)
      .def("write_norms", run_with_norms<&Call::write_norms>)
      .def("step", run_with_norms<&Call::step>, "reader"_a, "squared_norms"_a.none());
  nb::class_<Batch>(module, "Batch")
      .def(nb::init<const Reader&, Kernel, const nb::dict&, const nb::dict&, bool, bool, bool>())
      .def("set_lr", &Batch::set_lr)
      .def("gather", &Batch::gather)
      .def("add", &Batch::add)
      .def("calls", &Batch::calls, nb::rv_policy::reference_internal)
      .def("params", &Batch::params)
      .def("clear", &Batch::clear);
}

}  // namespace
}  // namespace truestep::python::kernels

NB_MODULE(kernels, module) {
  module.doc() = "The CPU and CUDA kernels, for truestep.optim.";
  truestep::python::set_up_module();
  truestep::python::kernels::define(module);
}
