#include "truestep/python/native/kernels_batch.h"

#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <cmath>

#include "truestep/fast/storage.h"
#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::python::kernels {
namespace {

template <class Values, class Name>
auto value_named(nb::handle name, const Values& values, const Name& name_of_value) {
  const auto text = nb::cast<std::string_view>(name);
  const auto found = std::ranges::find(values, text, name_of_value);
  if (found == values.end()) throw InputError(quote(text) + " names no setting or state");
  return *found;
}

nb::object value_in(nb::handle dictionary, nb::handle key) {
  if (!dictionary.is_valid() || !nb::isinstance<nb::dict>(dictionary)) return {};
  PyObject* const value = PyDict_GetItemWithError(dictionary.ptr(), key.ptr());
  if (value == nullptr && PyErr_Occurred() != nullptr) throw nb::python_error();
  return nb::borrow(value);
}

/// A tensor's hash is a Python function, and slow. The states are mostly in the parameters' order,
/// so the entry at `cursor` is tried first.
nb::object state_of(nb::handle param, const nb::dict& states, Py_ssize_t& cursor) {
  PyObject* key = nullptr;
  PyObject* state = nullptr;
  Py_ssize_t next = cursor;
  if (PyDict_Next(states.ptr(), &next, &key, &state) == 0 || key != param.ptr())
    return value_in(states, param);
  cursor = next;
  return nb::borrow(state);
}

}  // namespace

Batch::Batch(Reader reader, Kernel kernel, const nb::dict& settings, const nb::dict& keys,
             bool counts_steps, bool stays_on_device, bool seeds_each_tensor)
    : reader_(std::move(reader)),
      kernel_(std::move(kernel)),
      counts_steps_(counts_steps),
      stays_on_device_(stays_on_device),
      seeds_each_tensor_(seeds_each_tensor),
      grad_name_(interned("grad")),
      is_cpu_name_(interned("is_cpu")),
      to_list_name_(interned("tolist")),
      master_key_(interned("master")),
      step_key_(interned("step")),
      seed_key_(interned("seed")) {
  for (const Format format : kFormats)
    draws_noise_[static_cast<std::size_t>(format)] =
        fast::draws_noise(kernel_.stepper.rule(), format);
  for (const auto [name, value] : settings) {
    kernel_.stepper.set(value_named(name, kSettingsOfAxes, [](Setting s) { return name_of(s); }),
                        nb::cast<double>(value));
  }
  for (const auto [name, key] : keys) {
    keys_.emplace_back(value_named(name, kElementSlots, [](Slot s) { return name_of(s); }),
                       nb::str(key));
  }
}

std::vector<std::size_t> Batch::gather(const nb::iterable& params, const nb::dict& states,
                                       std::size_t first_place) {
  // With many small tensors the time goes in cache misses, which overlap only in short loops.
  struct Found {
    nb::object param, state, grad;
  };
  std::vector<Found> all;
  all.reserve(nb::len_hint(params));
  Py_ssize_t cursor = 0;
  for (const nb::handle param : params) {
    reader_.prefetch(param);
    all.push_back({nb::borrow(param), state_of(param, states, cursor)});
  }
  for (Found& found : all) found.grad = found.param.attr(grad_name_);
  for (const Found& found : all) {
    reader_.prefetch(found.grad);
    if (!found.state.is_valid() || !nb::isinstance<nb::dict>(found.state)) continue;
    for (const auto [key, tensor] : nb::borrow<nb::dict>(found.state)) reader_.prefetch(tensor);
  }

  std::vector<std::size_t> left;
  for (std::size_t place = first_place; const Found& found : all) {
    if (!found.grad.is_none() && !add(place, 0, found.param, found.grad, found.state, false))
      left.push_back(place);
    ++place;
  }
  return left;
}

bool Batch::add(std::size_t place, std::uint32_t shard, nb::handle param, nb::handle grad,
                nb::handle state, bool buffer_is_new) {
  if (!reader_.read(param, param_) || !param_.is_dense()) return false;
  fast::Buffers buffers{.param = param_.array(), .id = (std::uint64_t{shard} << 32) + place + 1};
  fast::Array gradient;
  fast::Array count;
  std::int64_t t = 2;  // a rule that does not count only asks whether this is the first step
  const bool draws_noise = draws_noise_[static_cast<std::size_t>(param_.format)];
  if (!read_array(grad, param_.format, false, gradient) || !read_state(state, buffers) ||
      ((counts_steps_ || draws_noise) && !read_count(state, buffers, count, t))) {
    return false;
  }
  if (draws_noise && seeds_each_tensor_ && !read_seed(state, buffers)) return false;
  buffers.grad = {gradient.data, gradient.size, gradient.format};
  params_.append(param);
  held_.push_back(nb::borrow(grad));
  call_for({param_.device, t, buffer_is_new}).add(place, buffers, count);
  return true;
}

Call& Batch::call_for(const CallKey& key) {
  if (const auto found = calls_.find(key); found != calls_.end()) return *found->second;
  const auto [device, t, buffer_is_new] = key;
  if (made_calls_.size() == calls_.size()) made_calls_.emplace_back();
  std::unique_ptr<Call>& call = made_calls_[calls_.size()];
  if (call == nullptr || call->device() != device) call = std::make_unique<Call>(kernel_, device);
  call->begin({.t = t, .buffer_is_new = buffer_is_new});
  call->set_lr(kernel_.stepper.rule()[Setting::lr]);
  return *(calls_[key] = call.get());
}

void Batch::clear() {
  calls_.clear();
  held_.clear();
  params_.clear();
}

nb::handle Batch::hold(nb::handle state, const nb::str& key) {
  return held_.emplace_back(value_in(state, key));
}

bool Batch::read_array(nb::handle tensor, Format format, bool is_scalar, fast::Array& array) {
  if (!tensor.is_valid() || !reader_.read(tensor, other_) || other_.format != format) return false;
  array = other_.array();
  return is_scalar ? other_.shape.empty() && other_.device == param_.device
                   : other_.lies_like(param_);
}

bool Batch::read_state(nb::handle state, fast::Buffers& buffers) {
  const Rule& rule = kernel_.stepper.rule();
  for (const auto& [slot, key] : keys_) {
    const Format format = fast::state_format_of(rule, slot, param_.format);
    if (!read_array(hold(state, key), format, is_scalar(rule.axes, slot), buffers.state(slot)))
      return false;
  }
  if (rule.profile.master && info(param_.format).bytes == 2)
    return read_array(hold(state, master_key_), Format::float32, false, buffers.master);
  return !value_in(state, master_key_).is_valid();  // it would fall out of date
}

bool Batch::read_count(nb::handle state, fast::Buffers& buffers, fast::Array& count,
                       std::int64_t& t) {
  const nb::handle tensor = hold(state, step_key_);
  if (stays_on_device_ && kernel_.uses_cuda_on(param_.device)) {
    fast::Array on_device;
    if (!read_array(tensor, Format::float64, true, on_device)) return false;
    buffers.steps_taken = static_cast<double*>(on_device.data);
    t = 1;  // which is not read, but keeps the tensor out of a call of those without a count
    return true;
  }
  if (!tensor.is_valid() || !reader_.read(tensor, other_)) return false;
  count = other_.array();
  if (other_.device != kHost || count.size != 1 || info(count.format).bytes == 2) return false;
  const double taken = count.format == Format::float64 ? *static_cast<double*>(count.data)
                                                       : *static_cast<float*>(count.data);
  const bool can_count_on = taken >= 0 && taken < 1 / info(count.format).unit_roundoff;
  if (!can_count_on || taken != std::floor(taken)) return false;
  t = static_cast<std::int64_t>(taken) + 1;
  return true;
}

bool Batch::read_seed(nb::handle state, fast::Buffers& buffers) const {
  const nb::object seed = value_in(state, seed_key_);
  std::int64_t own = 0;
  if (!seed.is_valid() || !nb::getattr(seed, is_cpu_name_, nb::none()).is(Py_True) ||
      !nb::try_cast(seed.attr(to_list_name_)(), own, false))
    return false;
  buffers.id ^= static_cast<std::uint64_t>(own);
  return true;
}

std::vector<Call*> Batch::calls() {
  std::vector<Call*> all;
  for (auto& [key, call] : calls_) all.push_back(call);
  return all;
}

}  // namespace truestep::python::kernels
