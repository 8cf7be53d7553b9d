#pragma once

#include <array>
#include <cstdint>

#include "truestep/rules/slots.h"

namespace truestep::fast {

/// The functions of bodies-inl.h.
enum class Body : std::uint8_t {
  sgd,
  momentum,
  adagrad,
  adagrad_scalar,
  rmsprop,
  rmsprop_momentum,
  centered,
  centered_momentum,
  averaged,  ///< Adamix at gamma = 0
  lion,
  adam,  ///< also AdamW, and Adamix at gamma = 1
  amsgrad,
  adamix,
  adamix_max,
};
inline constexpr std::size_t kBodyCount = static_cast<std::size_t>(Body::adamix_max) + 1;

inline constexpr std::size_t kMostStates = 3;

/// A body's state, in the order of its arguments.
struct States {
  std::size_t count = 0;
  std::array<Slot, kMostStates> slots{};
};

constexpr States states_of(Body body) {
  switch (body) {
    case Body::sgd:
      break;
    case Body::momentum:
      return {1, {Slot::buffer}};
    case Body::adagrad:
    case Body::adagrad_scalar:
    case Body::rmsprop:
      return {1, {Slot::v}};
    case Body::rmsprop_momentum:
      return {2, {Slot::v, Slot::buffer}};
    case Body::centered:
      return {2, {Slot::v, Slot::mean}};
    case Body::centered_momentum:
      return {3, {Slot::v, Slot::mean, Slot::buffer}};
    case Body::averaged:
    case Body::lion:
      return {1, {Slot::m}};
    case Body::adam:
    case Body::adamix:
      return {2, {Slot::m, Slot::v}};
    case Body::amsgrad:
    case Body::adamix_max:
      return {3, {Slot::m, Slot::v, Slot::vmax}};
  }
  return {};
}

/// The state arrays that the update phase reads and writes. AdaGrad-Scalar's v is the reduce
/// phase's to write.
constexpr std::size_t count_state_arrays(Body body) {
  return body == Body::adagrad_scalar ? 0 : states_of(body).count;
}

}  // namespace truestep::fast
