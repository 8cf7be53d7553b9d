#pragma once

#include <cstdint>
#include <functional>

#include "truestep/reference/real.h"

namespace truestep::reference {

/// A value for each t = 1, 2, ...: a step size or a beta1. Any callable will do.
template <class S>
using Sequence = std::function<S(std::int64_t)>;

template <class S>
Sequence<S> constant(S value) {
  return [value](std::int64_t /*t*/) { return value; };
}

template <class S>
Sequence<S> inverse_sqrt(S value) {
  return [value](std::int64_t t) { return value / sqrt(static_cast<S>(t)); };
}

template <class S>
Sequence<S> fixed_horizon(const S& value, std::int64_t horizon) {
  return constant<S>(value / sqrt(static_cast<S>(horizon)));
}

template <class S>
Sequence<S> inverse(S value) {
  return [value](std::int64_t t) { return value / static_cast<S>(t); };
}

}  // namespace truestep::reference
