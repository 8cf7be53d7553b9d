#include "truestep/fast/cpu/norm.h"

#include <algorithm>
#include <cstring>

#include "truestep/fast/norm_order.h"
#include "truestep/fast/scalar.h"

namespace truestep::fast::cpu {
namespace {

/// Adds whole rows of kNormLanes<T> gradients.
void add_rows(const Target& target, const Coefficients<float>& k, const std::byte* grad,
              Format format, std::size_t size, float* sums) {
  if (format == Format::float32)
    return target.float32.add_squares(k, reinterpret_cast<const float*>(grad), size, sums);
  std::array<float, kNormLanes<float>> row{};
  for (std::size_t i = 0; i < size; i += row.size()) {
    target.stage(storage_of(format, false)).widen(grad + 2 * i, row.data(), row.size());
    target.float32.add_squares(k, row.data(), row.size(), sums);
  }
}

void add_rows(const Target& target, const Coefficients<double>& k, const std::byte* grad,
              Format /*format*/, std::size_t size, double* sums) {
  target.float64.add_squares(k, reinterpret_cast<const double*>(grad), size, sums);
}

}  // namespace

template <class T>
double sum_of_squares(const Target& target, const Coefficients<T>& k, const Operands& tensor,
                      std::size_t begin, std::size_t end) {
  const std::size_t width = info(tensor.format).bytes;
  const auto* const grad = static_cast<const std::byte*>(tensor.grad);
  const std::size_t tail = (end - begin) % kNormLanes<T>;
  alignas(64) std::array<T, kNormLanes<T>> sums{};
  add_rows(target, k, grad + begin * width, tensor.format, end - begin - tail, sums.data());
  if (tail > 0) {
    std::array<T, kNormLanes<T>> padded{};
    std::memcpy(padded.data(), grad + (end - tail) * width, tail * width);
    add_rows(target, k, reinterpret_cast<const std::byte*>(padded.data()), tensor.format,
             padded.size(), sums.data());
  }
  std::array<double, kNormGroups> groups{};
  for (std::size_t lane = 0; lane < sums.size(); ++lane) groups[lane / kGroupSize<T>] += sums[lane];
  return add_in_order(groups.data(), groups.size());
}

template double sum_of_squares(const Target&, const Coefficients<float>&, const Operands&,
                               std::size_t, std::size_t);
template double sum_of_squares(const Target&, const Coefficients<double>&, const Operands&,
                               std::size_t, std::size_t);

void add_to_v(const Operands& tensor, double norm2, bool stochastic, std::int64_t t) {
  const Noise noise = state_noise(noise_key(tensor.noise_key, t, 0), 0, 0);
  const double v = scalar::read(tensor.state[0], tensor.state_format[0], 0);
  scalar::write(
      v + norm2, tensor.state[0], tensor.state_format[0], 0,
      stochastic ? std::optional(scalar::noise_of_element(WordOps{}, noise)) : std::nullopt);
}

}  // namespace truestep::fast::cpu
