#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace truestep {

enum class Numerator : std::uint8_t { gradient, ema, sign, nadam };
enum class Accumulator : std::uint8_t { none, sum, ema, centered, norm };
enum class Maximum : std::uint8_t { none, raw, hat };
enum class Correction : std::uint8_t { off, on, lagged, m_only, v_only };
enum class EpsPlace : std::uint8_t { none, outside, inside };
enum class EpsScale : std::uint8_t { hat, raw };
enum class Power : std::uint8_t { one, gamma };
enum class Momentum : std::uint8_t { none, heavy_ball, nesterov };
enum class FirstStep : std::uint8_t { zero, seed };
enum class LrPlace : std::uint8_t { outside, inside };
enum class Decay : std::uint8_t { none, l2, pre, post, l2_squares };
enum class SignOfZero : std::uint8_t { zero, plus, minus };
enum class Direction : std::uint8_t { minimize, maximize };
enum class DecayScale : std::uint8_t { lr, one, step };
enum class Start : std::uint8_t { zero, eps };
enum class Floor : std::uint8_t { added, clamped };
enum class Factoring : std::uint8_t { last_two, largest, none };
enum class StepSize : std::uint8_t { lr, capped, warm_up, relative };
enum class ParameterScale : std::uint8_t { off, before_decay, after_decay };

/// The discrete choices that make an optimizer. The defaults give plain gradient descent.
struct Axes {
  Numerator numerator = Numerator::gradient;
  Accumulator accumulator = Accumulator::none;
  Maximum maximum = Maximum::none;
  Correction correction = Correction::off;
  EpsPlace eps = EpsPlace::outside;
  EpsScale eps_scale = EpsScale::hat;
  Power power = Power::one;
  Momentum momentum = Momentum::none;
  FirstStep first_step = FirstStep::zero;
  LrPlace lr = LrPlace::outside;
  Decay decay = Decay::none;
  SignOfZero sign_of_zero = SignOfZero::zero;
  Direction direction = Direction::minimize;
  DecayScale decay_scale = DecayScale::lr;
  Start start = Start::zero;

  /// Adafactor, which has lines of its own. Only it reads the axes below.
  bool factored = false;
  Floor floor = Floor::added;
  Factoring factoring = Factoring::last_two;
  StepSize step_size = StepSize::lr;
  ParameterScale parameter_scale = ParameterScale::off;

  [[nodiscard]] constexpr bool averages_gradient() const {
    return numerator == Numerator::ema || numerator == Numerator::nadam;
  }
  [[nodiscard]] constexpr bool averages_square() const {
    return accumulator == Accumulator::ema || accumulator == Accumulator::centered;
  }
  [[nodiscard]] constexpr bool corrects_m() const {
    return averages_gradient() && correction != Correction::off && correction != Correction::v_only;
  }
  [[nodiscard]] constexpr bool corrects_v() const {
    return averages_square() && correction != Correction::off && correction != Correction::m_only;
  }
  [[nodiscard]] constexpr bool decouples_decay() const {
    return decay == Decay::pre || decay == Decay::post;
  }
  [[nodiscard]] constexpr bool is_element_wise() const {
    return !factored && accumulator != Accumulator::norm;
  }
  bool operator==(const Axes&) const = default;
};

struct AxisValue {
  std::string_view name;
  std::string_view alias;
  std::string_view meaning;  ///< a clause that can stand in a diagnosis
};

/// One field of Axes, for code that treats all of them alike. Values are in enumerator order.
struct Axis {
  std::string_view name;
  std::string_view alias;
  std::vector<AxisValue> values;
  std::size_t (*get)(const Axes&);
  void (*set)(Axes&, std::size_t);

  [[nodiscard]] const AxisValue& value_in(const Axes& axes) const { return values[get(axes)]; }
};

/// The axes of the element-wise rules.
const std::vector<Axis>& all_axes();

/// Those that a rule with these axes reads.
const std::vector<Axis>& axes_of(const Axes& axes);

}  // namespace truestep
