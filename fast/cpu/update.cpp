#include "truestep/fast/cpu/update.h"

#include <algorithm>
#include <cstring>

#include "truestep/fast/master.h"
#include "truestep/fast/scalar.h"

namespace truestep::fast::cpu {
namespace {

constexpr std::size_t kTile = 256;  // short enough for the memory of all arrays to stay in step

/// `size` of the run's elements, from `first` on.
Run part_of(Run run, std::size_t states, std::size_t first, std::size_t size) {
  const auto bytes = [&](Format format) { return first * info(format).bytes; };
  run.size = size;
  run.counter += static_cast<std::uint32_t>(first);
  run.param = static_cast<std::byte*>(run.param) + bytes(run.format);
  run.grad = static_cast<const std::byte*>(run.grad) + bytes(run.format);
  if (run.master != nullptr) run.master += first;
  for (std::size_t s = 0; s < states; ++s) {
    run.state[s] = static_cast<std::byte*>(run.state[s]) + bytes(run.state_format[s]);
  }
  return run;
}

/// Steps as many elements as a loop can take from the arrays as they are, and returns how many.
std::size_t update_directly(const Target& target, const Coefficients<float>& k, const Run& run) {
  const std::size_t states = count_state_arrays(k.body);
  const Format state = states > 0 ? run.state_format[0] : Format::float32;
  const Fusion wanted{k.body, storage_of(run.format, k.stochastic_param),
                      storage_of(state, k.stochastic_state),
                      k.body == Body::adamix ? k.exponent : Exponent::general};
  const bool is_mixed =
      (states > 1 && run.state_format[1] != state) || (states > 2 && run.state_format[2] != state);
  if (run.master != nullptr || is_mixed) return 0;
  std::size_t done = 0;
  const auto* const fusion = std::ranges::find(kFusions, wanted);
  if (fusion != kFusions.end() && can_fuse(k)) {
    done = run.size - run.size % (fusion->vectors() * target.lanes());
    target.fused[fusion - kFusions.begin()](k, part_of(run, states, 0, done));
  }
  if (done == run.size || wanted.param != Storage::plain || wanted.state != Storage::plain)
    return done;
  target.float32.update[static_cast<std::size_t>(k.body)](
      k, part_of(run, states, done, run.size - done));
  return run.size;
}

/// Of at most kTile elements, those whose parameter was edited take it as their master.
void take_up_edits(const Target& target, const Run& run, bool stochastic) {
  // NOLINTBEGIN(cppcoreguidelines-pro-type-member-init): each is written before it is read
  alignas(64) std::array<std::uint16_t, kTile> bits;
  alignas(64) std::array<float, kTile> nearest, param;
  // NOLINTEND(cppcoreguidelines-pro-type-member-init)
  const Stage& stage = target.stage(storage_of(run.format, false));
  const auto* const stored = static_cast<const std::uint16_t*>(run.param);
  stage.narrow(run.master, bits.data(), run.size, {});
  if (std::equal(stored, stored + run.size, bits.data())) return;
  stage.widen(bits.data(), nearest.data(), run.size);
  stage.widen(stored, param.data(), run.size);
  for (std::size_t i = 0; i < run.size; ++i) {
    const float master = run.master[i];
    run.master[i] =
        is_a_store_of(master, nearest[i], bits[i], stored[i], stochastic) ? master : param[i];
  }
}

/// Widens the 16-bit arrays of at most kTile elements, steps them as floats, and stores them.
void update_tile(const Target& target, const Coefficients<float>& k, const Run& run) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): each is written before it is read
  alignas(64) std::array<std::array<float, kTile>, 2 + kMostStates> tiles;
  const std::size_t states = count_state_arrays(k.body);
  const Stage& param = target.stage(storage_of(run.format, k.stochastic_param));
  const auto stage_of = [&](std::size_t s) -> const Stage& {
    return target.stage(storage_of(run.state_format[s], k.stochastic_state));
  };

  if (run.master != nullptr) take_up_edits(target, run, k.stochastic_param);
  Run wide = run;
  if (run.format != Format::float32) {
    param.widen(run.grad, tiles[0].data(), run.size);
    if (run.master == nullptr) param.widen(run.param, tiles[1].data(), run.size);
    wide.grad = tiles[0].data();
    wide.param = run.master != nullptr ? run.master : tiles[1].data();
  }
  for (std::size_t s = 0; s < states; ++s) {
    if (run.state_format[s] == Format::float32) continue;
    stage_of(s).widen(run.state[s], tiles[2 + s].data(), run.size);
    wide.state[s] = tiles[2 + s].data();
  }

  target.float32.update[static_cast<std::size_t>(k.body)](k, wide);

  if (run.format != Format::float32) {
    param.narrow(static_cast<const float*>(wide.param), run.param, run.size, run.param_noise());
  }
  for (std::size_t s = 0; s < states; ++s) {
    if (run.state_format[s] == Format::float32) continue;
    stage_of(s).narrow(tiles[2 + s].data(), run.state[s], run.size, run.state_noise(s));
  }
}

void update_vectors(const Target& target, const Coefficients<float>& k, const Run& run) {
  for (std::size_t i = update_directly(target, k, run); i < run.size; i += kTile) {
    update_tile(target, k,
                part_of(run, count_state_arrays(k.body), i, std::min(kTile, run.size - i)));
  }
}

void update_vectors(const Target& target, const Coefficients<double>& k, const Run& run) {
  target.float64.update[static_cast<std::size_t>(k.body)](k, run);
}

/// Less than a vector: the same loop runs on a copy that is filled up with zeros.
template <class T>
void update_tail(const Target& target, const Coefficients<T>& k, const Run& run) {
  std::array<std::array<T, kMostLanes>, 3 + kMostStates> copies{};
  const std::size_t states = count_state_arrays(k.body);
  const auto copy = [&](void* to, const void* from, Format format) {
    return std::memcpy(to, from, run.size * info(format).bytes);
  };
  Run padded = run;
  padded.size = target.lanes();
  padded.grad = copy(&copies[0], run.grad, run.format);
  padded.param = copy(&copies[1], run.param, run.format);
  if (run.master != nullptr)
    padded.master = static_cast<float*>(copy(&copies[2], run.master, Format::float32));
  for (std::size_t s = 0; s < states; ++s)
    padded.state[s] = copy(&copies[3 + s], run.state[s], run.state_format[s]);

  update_vectors(target, k, padded);

  copy(run.param, padded.param, run.format);
  if (run.master != nullptr) copy(run.master, padded.master, Format::float32);
  for (std::size_t s = 0; s < states; ++s) copy(run.state[s], padded.state[s], run.state_format[s]);
}

}  // namespace

template <class T>
void update(const Target& target, const Coefficients<T>& k, std::int64_t t, const Operands& tensor,
            std::size_t begin, std::size_t end) {
  const std::size_t states = count_state_arrays(k.body);
  Run whole{tensor};
  if (k.body == Body::adagrad_scalar)
    whole.shared_v = scalar::read(tensor.state[0], tensor.state_format[0], 0);
  while (begin < end) {
    const std::uint64_t counters_left =
        (std::uint64_t{1} << 32) - static_cast<std::uint32_t>(begin);
    const std::size_t size = std::min<std::uint64_t>(end - begin, counters_left);
    const std::size_t tail = size % target.lanes();
    if (k.stochastic_param || k.stochastic_state) whole.key = noise_key(tensor.noise_key, t, begin);
    if (size > tail) update_vectors(target, k, part_of(whole, states, begin, size - tail));
    if (tail > 0) update_tail(target, k, part_of(whole, states, begin + size - tail, tail));
    begin += size;
  }
}

template void update(const Target&, const Coefficients<float>&, std::int64_t, const Operands&,
                     std::size_t, std::size_t);
template void update(const Target&, const Coefficients<double>&, std::int64_t, const Operands&,
                     std::size_t, std::size_t);

}  // namespace truestep::fast::cpu
