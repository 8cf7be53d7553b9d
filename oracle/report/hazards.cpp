#include "truestep/oracle/report/hazards.h"

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/trace/wording.h"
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
  const Format format = model.arithmetic().state[Slot::v];
  const double decay = 1 - rule[Setting::beta2];
  if (model.axes().factored || model.arithmetic().state_rounding != Rounding::nearest)
    return std::nullopt;
  if (!model.axes().averages_square() || decay >= info(format).unit_roundoff) return std::nullopt;
  return fmt::format("1 - beta2 = {:.3g} is too small to lower {} value of a {} v", decay,
                     2 * decay < info(format).unit_roundoff ? "any" : "every", to_string(format));
}

Finding lost_decay(const TensorModel& model, const Rule& rule) {
  const Format format = model.arithmetic().param;
  if (keeps_small_steps(model) || model.axes().decay_scale != DecayScale::lr) return std::nullopt;
  const double decay = rule[Setting::lr] * rule[Setting::weight_decay];
  if (!model.axes().decouples_decay() || decay == 0 || 2 * decay >= info(format).unit_roundoff)
    return std::nullopt;
  return fmt::format("lr * weight_decay = {:.3g} is too small to shrink a {} weight by itself",
                     decay, to_string(format));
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
  }}};
  for (const Doubt doubt : kDoubts) {
    if (counts.doubts[doubt] == 0) continue;
    hazards.push_back(
        {meanings[doubt].name,
         fmt::format("{} in {}, where no single answer is right", meanings[doubt].description,
                     counted(counts.doubts[doubt], "element-step"))});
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
  add_for_tensors(hazards, "lost decay", judge, [&](const TensorModel& model, std::size_t /*j*/) {
    return lost_decay(model, model.tensor().loudest(rule));
  });
  add_doubts(hazards, tally.all);
  return hazards;
}

}  // namespace truestep::oracle
