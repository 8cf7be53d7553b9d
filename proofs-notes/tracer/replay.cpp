#include "replay.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <random>

#include "term.h"
#include "truestep/fast/cpu/step.h"

namespace truestep::tracer {
namespace {

/// Binary exponents of the parameter, of the gradient and the first moments, and of the second
/// moments.
struct Scales {
  int x, g, v;
};
constexpr Scales kOrdinary{0, -2, -1};
/// g^2 underflows; all is subnormal; gradient and state are zero; g^2 overflows.
constexpr std::array<Scales, 4> kExtremes{
    {{-30, -66, -130}, {-130, -128, -140}, {0, -200, -200}, {0, 80, 100}}};

/// All of its bits are drawn, and its size is from 2^(scale - 1) to 2^scale.
float draw(std::mt19937& random, int scale, bool may_be_negative) {
  const auto word = static_cast<std::uint32_t>(random());
  const float size = std::ldexp(static_cast<float>(word >> 8 | 1U << 23), scale - 24);
  return may_be_negative && word % 2 == 1 ? -size : size;
}

std::string bits(float value) { return fmt::format("{:#x}", std::bit_cast<std::uint32_t>(value)); }
std::string bits(double value) { return fmt::format("{:#x}", std::bit_cast<std::uint64_t>(value)); }

struct OneElement {
  float x = 0;
  PerSlot<float> state{};

  [[nodiscard]] std::string text() const {
    std::string fields = bits(x);
    for (const Slot slot : kElementSlots) fields += " " + bits(state[slot]);
    return "Element " + fields;
  }
};

std::string settings_text(const Rule& rule, const StandIns& numbers, std::int64_t t) {
  using enum Setting;
  std::string text = "Settings";
  for (const Setting setting :
       {lr, beta1, beta2, eps, gamma, weight_decay, momentum, dampening, lr_decay}) {
    text += " " + bits(rule[setting]);
  }
  return fmt::format("{} {} {} {} {} {}", text, bits(numbers.low), bits(numbers.high),
                     bits(numbers.grad_scale), t, numbers.horizon);
}

}  // namespace

std::string record_step(const Variant& variant, std::uint32_t seed) {
  const StandIns& numbers = stand_ins()[0];
  const fast::Recipe recipe = variant.recipe(numbers);
  const fast::States states = fast::states_of(recipe.branches.body);
  fast::cpu::Stepper stepper(variant.rule(numbers));
  std::mt19937 random(seed);

  std::vector<std::string> cases;
  for (const Scales& scales : {kOrdinary, kExtremes.at(seed % kExtremes.size())}) {
    OneElement before{.x = draw(random, scales.x, true)};
    const float g = draw(random, scales.g, true);
    for (const Slot slot : kElementSlots) {
      const bool is_square = slot == Slot::v || slot == Slot::vmax;
      before.state[slot] = draw(random, is_square ? scales.v : scales.g, !is_square);
    }
    OneElement after = before;
    fast::Buffers tensor{.param = {&after.x, 1, Format::float32}, .grad = {&g, 1, Format::float32}};
    for (const Slot slot : std::span(states.slots).first(states.count)) {
      tensor.state(slot) = {&after.state[slot], 1, Format::float32};
    }
    stepper.step(
        {&tensor, 1},
        {.t = recipe.t, .grad_scale = recipe.grad_scale, .buffer_is_new = recipe.buffer_is_new});
    // This body runs after the reduce phase, which has already written v.
    if (recipe.branches.body == fast::Body::adagrad_scalar) before.state = after.state;
    cases.push_back(fmt::format("({}, {},\n   {})", before.text(), bits(g), after.text()));
  }
  return fmt::format("({})\n  {}", settings_text(stepper.rule(), numbers, recipe.t),
                     list_of(cases));
}

}  // namespace truestep::tracer
