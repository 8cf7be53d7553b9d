#pragma once

#include <array>
#include <vector>

#include "truestep/fast/coefficients.h"
#include "truestep/fast/noise.h"
#include "truestep/fast/operands.h"

namespace truestep::fast::cpu {

/// No vector has more lanes.
inline constexpr std::size_t kMostLanes = 32;

/// Neighbouring elements of one tensor, from an even index on, as a tensor of their own. A target's
/// loops take only lengths that are multiples of its `lanes`, and its fused ones of their `vectors`
/// too.
struct Run : Operands {
  std::uint64_t key = 0;      ///< of the noise
  std::uint32_t counter = 0;  ///< of the first element
  double shared_v = 0;        ///< AdaGrad-Scalar's

  [[nodiscard]] Noise param_noise() const { return fast::param_noise(key, counter); }
  [[nodiscard]] Noise state_noise(std::size_t s) const {
    return fast::state_noise(key, counter, s);
  }
};

/// How an array is stored.
enum class Storage : std::uint8_t {
  plain,  ///< in the compute format
  bfloat16,
  bfloat16_stochastic,
  float16,
  float16_stochastic,
};
inline constexpr std::size_t kStorageCount = 5;

constexpr Storage storage_of(Format format, bool stochastic) {
  if (format == Format::bfloat16)
    return stochastic ? Storage::bfloat16_stochastic : Storage::bfloat16;
  if (format == Format::float16) return stochastic ? Storage::float16_stochastic : Storage::float16;
  return Storage::plain;
}

/// A body that is compiled together with its loads and stores, and without its branches. Any other
/// takes 16-bit arrays through a tile of floats.
struct Fusion {
  Body body = Body::adam;
  Storage param = Storage::plain, state = Storage::plain;
  Exponent exponent = Exponent::general;  ///< for Adamix

  /// How many it takes at a time. More hide the latency of roots and quotients, but leave noise too
  /// few registers.
  [[nodiscard]] constexpr std::size_t vectors() const {
    return state == Storage::bfloat16_stochastic ? 2 : 4;
  }
  bool operator==(const Fusion&) const = default;
};
inline constexpr std::array<Fusion, 9> kFusions{{
    {Body::adam, Storage::plain, Storage::plain},
    {Body::adam, Storage::plain, Storage::bfloat16_stochastic},
    {Body::adam, Storage::bfloat16, Storage::bfloat16},
    {Body::adam, Storage::bfloat16_stochastic, Storage::bfloat16_stochastic},
    {Body::adamix, Storage::plain, Storage::plain},
    {Body::adamix, Storage::plain, Storage::plain, Exponent::half},
    {Body::adamix, Storage::plain, Storage::bfloat16_stochastic, Exponent::half},
    {Body::adamix, Storage::bfloat16, Storage::bfloat16, Exponent::half},
    {Body::adamix, Storage::bfloat16_stochastic, Storage::bfloat16_stochastic, Exponent::half},
}};

constexpr bool can_fuse(const Branches& k) { return !k.boxed && !k.adds_decay; }

template <class T>
using Update = void (*)(const Coefficients<T>&, const Run&);

template <class T>
struct Loops {
  std::array<Update<T>, kBodyCount> update;
  /// Adds kNormLanes<T> squares at a time to as many running sums.
  void (*add_squares)(const Coefficients<T>&, const T* grad, std::size_t size, T* sums);
};

struct Stage {
  void (*widen)(const void* from, float* to, std::size_t size);
  void (*narrow)(const float* from, void* to, std::size_t size, Noise noise);
};

/// The loops as compiled for one instruction set.
struct Target {
  const char* name;
  std::size_t (*lanes)();
  Loops<float> float32;
  Loops<double> float64;
  std::array<Update<float>, kFusions.size()> fused;
  std::array<Stage, kStorageCount> stages;

  [[nodiscard]] const Stage& stage(Storage storage) const {
    return stages[static_cast<std::size_t>(storage)];
  }
};

/// Those that this machine can run, fastest first.
const std::vector<Target>& supported_targets();

}  // namespace truestep::fast::cpu
