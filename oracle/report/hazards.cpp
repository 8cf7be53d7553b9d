#include "truestep/oracle/report/hazards.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/state.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

using Finding = std::optional<std::string>;

// In any format a few tiny steps are lost. This only decides when that is worth a mention.
constexpr std::uint64_t kStalledOneIn = 10;

/// Whether small steps add up, in a hidden part or on average.
bool keeps_small_steps(const TensorModel& model) {
  return model.arithmetic().carries() || model.arithmetic().stores_at_random();
}

Finding stalled_weights(const TensorModel& model, const Counts& counts) {
  if (keeps_small_steps(model)) return std::nullopt;
  if (counts.stalled == 0 || counts.stalled * kStalledOneIn < counts.judged) return std::nullopt;
  return fmt::format("{} of {} steps were too small to change a {} weight", grouped(counts.stalled),
                     grouped(counts.judged), to_string(model.arithmetic().param));
}

// Rounding to nearest undoes a relative change below u/2 for every value, and below u for some.
Finding frozen_v(const TensorModel& model, const Rule& rule) {
  const Axes axes = active_axes(rule);
  const Format format = model.arithmetic().state[Slot::v];
  const double decay = 1 - rule[Setting::beta2];
  if (axes.factored || model.arithmetic().state_rounding != Rounding::nearest) return std::nullopt;
  if (!axes.averages_square() || decay >= info(format).unit_roundoff) return std::nullopt;
  return fmt::format("1 - beta2 = {:.3g} is too small to lower {} value of a {} v", decay,
                     2 * decay < info(format).unit_roundoff ? "any" : "every", to_string(format));
}

Finding lost_decay(const TensorModel& model, const Rule& rule) {
  const Axes axes = active_axes(rule);
  const Format format = model.arithmetic().param;
  if (keeps_small_steps(model) || axes.decay_scale != DecayScale::lr) return std::nullopt;
  const double decay = rule[Setting::lr] * rule[Setting::weight_decay];
  if (!axes.decouples_decay() || decay == 0 || 2 * decay >= info(format).unit_roundoff)
    return std::nullopt;
  return fmt::format("lr * weight_decay = {:.3g} is too small to shrink a {} weight by itself",
                     decay, to_string(format));
}

/// Gradients that add nothing to a v of 0, though they reach m and far outweigh eps.
class UnderflowingGradients {
 public:
  UnderflowingGradients(const TensorModel& model, const Rule& rule)
      : to_v_(active_axes(rule).averages_square() ? 1 - rule[Setting::beta2] : 1),
        to_m_(active_axes(rule).averages_gradient() ? 1 - rule[Setting::beta1] : 1),
        v_format_(of_least_range(model, Slot::v)),
        m_format_(active_axes(rule).averages_gradient() ? of_least_range(model, Slot::m)
                                                        : model.arithmetic().compute) {
    // Without v the divisor is eps alone, where it should be about |g| + eps.
    const double eps = active_axes(rule).eps == EpsPlace::none ? 0 : rule[Setting::eps];
    const bool inside = active_axes(rule).eps == EpsPlace::inside;
    const double divisor =
        std::sqrt(rule[Setting::eps_root] + (inside ? eps : 0)) + (inside ? 0 : eps);
    const double gamma = active_axes(rule).power == Power::gamma ? rule[Setting::gamma] : 1;
    least_harmful_ = divisor * std::pow(kFarLarger, 1 / gamma);
  }

  [[nodiscard]] Format format() const { return v_format_; }
  [[nodiscard]] bool exist() const { return leave_v_subnormal(least_harmful_); }
  [[nodiscard]] bool leave_v_subnormal(double g) const {
    return to_v_ * g * g < info(v_format_).smallest_normal;
  }
  [[nodiscard]] bool leave_v_zero(double g) const {
    return round_to(v_format_, to_v_ * g * g) == 0;
  }
  [[nodiscard]] bool do_harm(double g) const {
    return std::abs(g) > least_harmful_ && round_to(m_format_, to_m_ * g) != 0;
  }

 private:
  static constexpr double kFarLarger = 10;  // this only decides what is worth a mention

  static Format of_least_range(const TensorModel& model, Slot slot) {
    return std::min(model.arithmetic().state[slot], model.arithmetic().compute,
                    [](Format a, Format b) {
                      return info(a).smallest_normal * info(a).unit_roundoff >
                             info(b).smallest_normal * info(b).unit_roundoff;
                    });
  }

  double to_v_, to_m_;
  Format v_format_, m_format_;
  double least_harmful_ = 0;
};

// A v that is shown is seen to be 0. A hidden one is 0 while no gradient has added to it.
Finding underflowing_v(const Judge& judge, std::size_t j, const Rule& rule) {
  const TensorModel& model = judge.models()[j];
  const Axes axes = active_axes(rule);
  if (rule.formula || !axes.is_element_wise() || !affects_the_step(rule, Slot::v))
    return std::nullopt;
  const UnderflowingGradients gradients(model, rule);
  if (!gradients.exist()) return std::nullopt;
  const Slot divisor = axes.maximum == Maximum::none ? Slot::v : Slot::vmax;
  const bool can_be_followed =
      model.tensor().step(0) == 1 && model.initial_state(Slot::v).hi == 0 &&
      axes.maximum != Maximum::hat && model.arithmetic().state_rounding != Rounding::stochastic;
  const double l2 =
      axes.decay == Decay::l2 || axes.decay == Decay::l2_squares ? rule[Setting::weight_decay] : 0;
  const double sign = axes.direction == Direction::maximize ? -1 : 1;
  Chunks sample = sample_of(all_chunks({.tensors = {model.tensor()}}));
  for (Chunk& chunk : sample) chunk.tensor = j;
  std::vector<bool> is_zero;
  std::uint64_t harmed = 0, examined = 0;
  judge.observe(sample, [&](const Chunk& /*chunk*/, std::size_t row, const Block& block) {
    if (row == 0 || model.tensor().jumps_at(row))
      is_zero.assign(block.size, row == 0 && can_be_followed);
    const double* const shown = block.after[divisor];
    for (std::size_t i = 0; i < block.size; ++i) {
      const double g = sign * block.grad[i] + l2 * block.x[i];
      is_zero[i] = shown != nullptr ? shown[i] == 0 && gradients.leave_v_subnormal(g)
                                    : is_zero[i] && gradients.leave_v_zero(g);
      harmed += is_zero[i] && gradients.do_harm(g) ? 1 : 0;
    }
    examined += block.size;
  });
  if (harmed == 0) return std::nullopt;
  return fmt::format(
      "v underflows to 0 in {} while {} does not, in {} of {} examined; the step can then be far "
      "larger than in exact arithmetic",
      to_string(gradients.format()), axes.averages_gradient() ? "m" : "the gradient",
      grouped(harmed), counted(examined, "update"));
}

/// Adds one hazard for all tensors that have it, in the words of the first.
template <class Find>
void add_for_tensors(std::vector<Hazard>& hazards, const char* name, const Judge& judge,
                     const Find& find) {
  std::size_t affected = 0;
  std::string description;
  for (std::size_t j = 0; j < judge.models().size(); ++j) {
    const Finding finding = find(judge.models()[j], j);
    if (!finding || ++affected > 1) continue;
    const std::string& tensor = judge.models()[j].tensor().name;
    description = (tensor.empty() ? "" : "in " + quote(tensor) + ", ") + *finding;
  }
  if (affected > 1)
    description += fmt::format("; likewise in {}", counted(affected - 1, "more tensor"));
  if (affected > 0) hazards.push_back({name, description});
}

void add_doubts(std::vector<Hazard>& hazards, const Counts& counts) {
  const PerDoubt<Hazard> meanings{{{
      {"not finite", "an input is NaN or infinite"},
      {"overflow", "a value may overflow"},
      {"0/0", "the divisor may be zero"},
      {"negative variance", "the value under the root may round below zero"},
      {"undefined", "a logarithm or a power may have no value"},
  }}};
  for (const Doubt doubt : kDoubts) {
    if (counts.doubts[doubt] == 0) continue;
    hazards.push_back(
        {meanings[doubt].name,
         fmt::format("{} in {}, where no single answer is right", meanings[doubt].description,
                     counted(counts.doubts[doubt], "update"))});
  }
}

}  // namespace

std::vector<Hazard> find_hazards(const Rule& rule, const Judge& judge, const Tally& tally) {
  std::vector<Hazard> hazards;
  add_for_tensors(hazards, "stalled weights", judge, [&](const TensorModel& model, std::size_t j) {
    return stalled_weights(model, tally.by_tensor[j]);
  });
  add_for_tensors(hazards, "frozen v", judge, [&](const TensorModel& model, std::size_t /*j*/) {
    return frozen_v(model, model.tensor().loudest(rule));
  });
  add_for_tensors(hazards, "underflowing v", judge, [&](const TensorModel& model, std::size_t j) {
    return underflowing_v(judge, j, model.tensor().loudest(rule));
  });
  add_for_tensors(hazards, "lost decay", judge, [&](const TensorModel& model, std::size_t /*j*/) {
    return lost_decay(model, model.tensor().loudest(rule));
  });
  std::ranges::move(codec_hazards(judge), std::back_inserter(hazards));
  add_doubts(hazards, tally.all);
  return hazards;
}

}  // namespace truestep::oracle
