#include "honest_codec.h"

#include <algorithm>

namespace truestep::testing {
namespace {

class HonestEncoder {
 public:
  HonestEncoder(const Codec& codec, bool is_never_negative, Dice& dice)
      : codec_(codec),
        book_(codec.book(is_never_negative)),
        divides_(dice.coin()),
        fuses_(dice.coin()),
        ties_up_(dice.coin()),
        by_midpoints_(dice.coin()) {}

  void pass_through(std::span<double> block) const {
    auto largest = static_cast<float>(codec_.floor());
    for (const double value : block) {
      const float size = std::abs(static_cast<float>(value));
      largest = size > largest || std::isnan(size) ? size : largest;
    }
    const float scale = over(largest, static_cast<float>(book_.back()));
    for (double& value : block) {
      const float z = scale == 0 ? 0 : over(static_cast<float>(value), scale);
      std::size_t code = nearest(codec_.encoder == Encoder::grid ? on_the_grid(z) : z);
      if (codec_.encoder == Encoder::keep_sign && book_[code] == 0 && value < 0 && code > 0) --code;
      value = static_cast<float>(book_[code]) * scale;
    }
  }

 private:
  [[nodiscard]] float over(float a, float b) const { return divides_ ? a / b : a * (1 / b); }

  [[nodiscard]] float on_the_grid(float z) const {
    const float shifted = std::clamp(z, -1.0F, 1.0F) + 1;
    const float index =
        std::floor(fuses_ ? std::fma(shifted, 32767.5F, 0.5F) : shifted * 0.5F * 65535 + 0.5F);
    return fuses_ ? std::fma(index, 2.0F / 65535, -1.0F) : over(2 * index, 65535) - 1;
  }

  [[nodiscard]] std::size_t nearest(float z) const {
    const auto above = static_cast<std::size_t>(
        std::upper_bound(book_.begin() + 1, book_.end() - 1, z) - book_.begin());
    const auto low = static_cast<float>(book_[above - 1]), high = static_cast<float>(book_[above]);
    const float past = by_midpoints_ ? z - (low + high) / 2 : (z - low) - (high - z);
    return past > 0 || (past == 0 && ties_up_) ? above : above - 1;
  }

  const Codec& codec_;
  std::span<const double> book_;
  bool divides_, fuses_, ties_up_, by_midpoints_;
};

}  // namespace

void pass_through(const Codec& codec, bool is_never_negative, std::span<double> values,
                  Dice& dice) {
  const HonestEncoder encoder(codec, is_never_negative, dice);
  for (std::size_t first = 0; first < values.size(); first += codec.block_size)
    encoder.pass_through(values.subspan(first, std::min(codec.block_size, values.size() - first)));
}

}  // namespace truestep::testing
