#pragma once

// The bodies and formats that have a kernel of their own.

#include <array>

#include "truestep/fast/coefficients.h"
#include "truestep/fast/operands.h"

namespace truestep::fast::cuda {

/// What an update kernel branches on. What has no effect keeps its default, so that forms which
/// compute the same are equal.
struct Form {
  Body body = Body::sgd;
  std::uint8_t state_arrays = 0;  ///< count_state_arrays(body)
  Format param = Format::float32;
  std::array<Format, kMostStates> state{Format::float32, Format::float32, Format::float32};
  bool has_master = false, boxed = false;
  bool stochastic_param = false, stochastic_state = false;

  constexpr bool operator==(const Form&) const = default;
};

constexpr bool is_narrow(Format format) {
  return format == Format::bfloat16 || format == Format::float16;
}

constexpr Form form_of(const Branches& branches, const std::array<Format, kMostStates>& state,
                       Format param, bool has_master) {
  Form form{.body = branches.body,
            .state_arrays = static_cast<std::uint8_t>(count_state_arrays(branches.body)),
            .param = param,
            .has_master = has_master,
            .boxed = branches.boxed,
            .stochastic_param = branches.stochastic_param && is_narrow(param)};
  for (std::size_t s = 0; s < states_of(branches.body).count; ++s) {
    form.state[s] = state[s];
    form.stochastic_state |= branches.stochastic_state && is_narrow(state[s]);
  }
  return form;
}

constexpr Form form_of(const Branches& branches, const Operands& tensor) {
  return form_of(branches, tensor.state_format, tensor.format, tensor.master != nullptr);
}

/// Each costs a kernel's compile time. Any other form takes a kernel that branches as it runs.
inline constexpr auto kCompiledForms = [] {
  using enum Format;
  enum Stores { nearest, stochastic, mastered };
  const auto form = [](Body body, Format param, Format state, Stores stores = nearest) {
    const bool noisy = stores == stochastic;
    return form_of({.body = body, .stochastic_param = noisy, .stochastic_state = noisy},
                   {state, state, state}, param, stores == mastered);
  };
  return std::array{form(Body::adam, float32, float32),
                    form(Body::adam, float32, bfloat16, stochastic),
                    form(Body::adam, bfloat16, bfloat16),
                    form(Body::adam, bfloat16, bfloat16, stochastic),
                    form(Body::adam, bfloat16, float32, stochastic),
                    form(Body::adam, bfloat16, float32, mastered),
                    form(Body::adam, float16, float16),
                    form(Body::adam, float16, float32, stochastic),
                    form(Body::adam, float16, float32, mastered),
                    form(Body::adamix, float32, float32),
                    form(Body::adamix, float32, bfloat16, stochastic),
                    form(Body::adamix, bfloat16, bfloat16, stochastic),
                    form(Body::momentum, float32, float32),
                    form(Body::lion, bfloat16, bfloat16, stochastic)};
}();

}  // namespace truestep::fast::cuda
