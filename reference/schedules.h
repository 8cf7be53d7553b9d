#pragma once

#include <cstdint>
#include <functional>

#include "truestep/reference/real.h"
#include "truestep/rules/rule.h"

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

/// The sequence that a rule string names.
template <class S>
Sequence<S> scheduled(const S& value, Schedule schedule, std::int64_t horizon) {
  switch (schedule) {
    case Schedule::inverse_sqrt:
      return inverse_sqrt(value);
    case Schedule::fixed_horizon:
      return fixed_horizon(value, horizon);
    case Schedule::inverse:
      return inverse(value);
    case Schedule::constant:
      break;
  }
  return constant(value);
}

}  // namespace truestep::reference
