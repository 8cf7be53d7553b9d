#pragma once

// Subjects that run in this process, on arrays that truestep lays out. One that crashes or hangs
// takes the process with it; process.h has those that cannot.

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>

#include "truestep/oracle/subjects/truestep_subject.h"
#include "truestep/rules/subject.h"

namespace truestep::oracle {

/// Returns null, or why the request is not supported. An exception is the subject's failure.
using StepCallback = std::function<const char*(const truestep_request&)>;

/// `dtypes` and `features` are sums of the C header's constants. The callback always runs in the
/// floating-point environment that this call is made in.
std::unique_ptr<Subject> callback_subject(std::string name, unsigned dtypes, unsigned features,
                                          StepCallback step);

/// Throws InputError if it is malformed, or from a later ABI.
std::unique_ptr<Subject> callback_subject(const truestep_subject& subject);

/// Loads a shared library that defines truestep_get_subject, for good. Throws InputError if it
/// cannot.
std::unique_ptr<Subject> library_subject(const std::filesystem::path& path);

/// One step of one contiguous tensor. The state is there to use, and is not looked at.
template <class T>
struct FlatStep {
  std::int64_t t = 0;
  const truestep_settings& settings;
  std::span<T> param;
  std::span<const T> grad;
  std::span<T> m, v, vmax, buffer, mean;
  const truestep_tensor* tensor = nullptr;

  /// By the names that a formula gives them. State that the tensor lacks is empty.
  [[nodiscard]] double setting(const char* name) const { return truestep_setting(&settings, name); }
  [[nodiscard]] std::span<T> state(std::string_view name) const {
    for (std::int32_t k = 0; k < tensor->state_count; ++k) {
      if (name == tensor->state_names[k])
        return {static_cast<T*>(tensor->state[k].data),
                static_cast<std::size_t>(tensor->state_sizes[k])};
    }
    return {};
  }
};

/// The subject of a callable on float or double.
template <class T>
std::unique_ptr<Subject> callable_subject(std::function<void(const FlatStep<T>&)> step) {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>);
  constexpr int dtype = std::is_same_v<T, float> ? TRUESTEP_FLOAT32 : TRUESTEP_FLOAT64;
  return callback_subject(
      "a callable", dtype, 0,
      [step = std::move(step)](const truestep_request& request) -> const char* {
        const truestep_tensor& x = *request.tensors[0];
        for (const truestep_array& state : {x.m, x.v, x.vmax, x.buffer, x.mean}) {
          if (state.dtype != dtype || state.data == nullptr)
            return "it has one format and one shape for all of its arrays";
        }
        for (const truestep_array& state : std::span(x.state, x.state_count)) {
          if (state.dtype != dtype) return "it has one format for all of its arrays";
        }
        const auto all = [&](const truestep_array& array) {
          return std::span(static_cast<T*>(array.data), x.size);
        };
        step({x.step, *x.settings, all(x.param), all(x.grad), all(x.m), all(x.v), all(x.vmax),
              all(x.buffer), all(x.mean), &x});
        return nullptr;
      });
}

}  // namespace truestep::oracle
