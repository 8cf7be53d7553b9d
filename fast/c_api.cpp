#include <algorithm>
#include <variant>

#include "truestep/fast/cpu/step.h"
#include "truestep/fast/cuda/step.h"
#include "truestep/fast/truestep_kernels.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

struct truestep_stepper {
  std::variant<truestep::fast::cpu::Stepper, truestep::fast::cuda::Stepper> stepper;
  std::vector<truestep::fast::Buffers> tensors;
};

namespace truestep::fast {
namespace {

thread_local std::string last_error;

template <class Call>
int guarded(const Call& call) {
  try {
    call();
    return TRUESTEP_OK;
  } catch (const InputError& error) {
    last_error = error.what();
    return TRUESTEP_BAD_INPUT;
  } catch (const std::exception& error) {
    last_error = error.what();
    return TRUESTEP_FAILURE;
  }
}

template <class T>
T* given(T* pointer, const char* name) {
  if (pointer == nullptr) throw InputError(std::string(name) + " is NULL");
  return pointer;
}

template <class Kind>
Kind& stepper_in(truestep_stepper* handle, const char* maker) {
  Kind* const stepper = std::get_if<Kind>(&given(handle, "the stepper")->stepper);
  if (stepper == nullptr) throw InputError(std::string("the stepper was not made by ") + maker);
  return *stepper;
}

template <class Void = void>
ArrayOf<Void> array_of(const truestep_buffer& buffer, std::size_t tensor) {
  if (buffer.data == nullptr && buffer.size == 0 && buffer.dtype == 0) return {};
  for (const Format format : kFormats) {
    if (buffer.dtype == 1 << static_cast<int>(format)) return {buffer.data, buffer.size, format};
  }
  throw InputError("tensor " + std::to_string(tensor) + " has an array with the dtype " +
                   std::to_string(buffer.dtype) + ", which is not one such as TRUESTEP_FLOAT32");
}

std::span<const Buffers> converted(truestep_stepper& handle, const truestep_buffers* tensors,
                                   std::size_t count) {
  if (count > handle.tensors.max_size()) throw InputError("the list is longer than any memory");
  handle.tensors.resize(count);
  for (std::size_t j = 0; j < count; ++j) {
    const truestep_buffers& b = given(tensors, "the list of tensors")[j];
    handle.tensors[j] = {array_of(b.param, j),
                         array_of<const void>(b.grad, j),
                         array_of(b.m, j),
                         array_of(b.v, j),
                         array_of(b.vmax, j),
                         array_of(b.buffer, j),
                         array_of(b.mean, j),
                         array_of(b.master, j),
                         b.id};
  }
  return handle.tensors;
}

Step converted(const truestep_step* step) {
  return {given(step, "the step")->t, step->grad_scale, step->skip != 0, step->buffer_is_new != 0};
}

Setting setting_named(std::string_view name) {
  for (const Setting setting : kSettingsOfAxes) {
    if (name == name_of(setting)) return setting;
  }
  std::vector<std::string> names;
  names.reserve(kSettingsOfAxes.size());
  for (const Setting setting : kSettingsOfAxes) names.push_back(to_string(setting));
  throw InputError("there is no setting " + quote(name) + "; did you mean " + nearest(name, names) +
                   "?");
}

}  // namespace
}  // namespace truestep::fast

using namespace truestep;
using namespace truestep::fast;

const char* truestep_last_error() { return last_error.c_str(); }

int truestep_cpu_stepper([[maybe_unused]] const char* rule, [[maybe_unused]] std::uint64_t seed,
                         [[maybe_unused]] int threads, truestep_stepper** made) {
  return guarded([&] {
    *given(made, "the place for the stepper") = nullptr;
#if TRUESTEP_CPU
    *made = new truestep_stepper{
        cpu::Stepper(parse_rule(given(rule, "the rule")), seed, {.threads = threads})};
#else
    throw Unsupported("this truestep was built without the CPU kernels");
#endif
  });
}

int truestep_cuda_stepper([[maybe_unused]] const char* rule, [[maybe_unused]] std::uint64_t seed,
                          truestep_stepper** made) {
  return guarded([&] {
    *given(made, "the place for the stepper") = nullptr;
#if TRUESTEP_CUDA
    *made = new truestep_stepper{cuda::Stepper(parse_rule(given(rule, "the rule")), seed)};
#else
    throw Unsupported("this truestep was built without CUDA");
#endif
  });
}

void truestep_free_stepper(truestep_stepper* stepper) { delete stepper; }

int truestep_set(truestep_stepper* stepper, const char* setting, double value) {
  return guarded([&] {
    std::visit(
        [&](Stepper& either) { either.set(setting_named(given(setting, "the name")), value); },
        given(stepper, "the stepper")->stepper);
  });
}

int truestep_cpu_step(truestep_stepper* stepper, [[maybe_unused]] const truestep_buffers* tensors,
                      [[maybe_unused]] std::size_t count,
                      [[maybe_unused]] const truestep_step* step) {
  return guarded([&] {
    [[maybe_unused]] auto& own = stepper_in<cpu::Stepper>(stepper, "truestep_cpu_stepper");
#if TRUESTEP_CPU
    own.step(converted(*stepper, tensors, count), converted(step));
#endif
  });
}

int truestep_cuda_workspace(truestep_stepper* stepper, const truestep_buffers* tensors,
                            std::size_t count, std::size_t* bytes) {
  return guarded([&] {
    const auto& own = stepper_in<cuda::Stepper>(stepper, "truestep_cuda_stepper");
    *given(bytes, "the place for the size") =
        own.workspace_bytes(converted(*stepper, tensors, count));
  });
}

int truestep_cuda_step(truestep_stepper* stepper, const truestep_buffers* tensors,
                       std::size_t count, const truestep_step* step, const truestep_queue* queue) {
  return guarded([&] {
    auto& own = stepper_in<cuda::Stepper>(stepper, "truestep_cuda_stepper");
    const truestep_queue& q = *given(queue, "the queue");
    own.step(converted(*stepper, tensors, count), converted(step),
             {static_cast<CUstream_st*>(q.stream), q.workspace, q.workspace_bytes},
             {q.steps_taken, q.lr, q.grad_scale, q.skip});
  });
}
