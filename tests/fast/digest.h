#pragma once

// Needs rules and fast alone, so that it also builds for other architectures.

#include <algorithm>
#include <bit>
#include <sstream>
#include <string>
#include <vector>

#include "fast/cases.h"
#include "support/dice.h"
#include "truestep/fast/scalar.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/state.h"
#include "truestep/rules/subject.h"

namespace truestep::testing {

inline double any_bit_pattern(Dice& dice, Format format) {
  const std::uint64_t bits = dice.bits();
  if (format == Format::float64) return std::bit_cast<double>(bits);
  if (format == Format::float32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  const auto half = static_cast<std::uint16_t>(bits);
  return fast::scalar::read(&half, format, 0);
}

/// The data of a digest.
struct Trial {
  std::vector<std::size_t> sizes;
  bool wild = false;  ///< half of the inputs are random bit patterns
  std::uint64_t seed = 0;
};

/// Takes three steps, and after each calls visit(t, name, tensors) for every array. Each array but
/// the first tensor's is misaligned at random, and the second step's gradients are scaled.
template <class Visit>
void run_trial(Subject& subject, const std::string& rule_text, const Storage& storage,
               const Trial& trial, const Visit& visit) {
  Dice dice(trial.seed);
  const Format format = storage.format;
  const auto draw_tensors = [&] {
    Tensors tensors;
    for (const std::size_t size : trial.sizes) {
      Tensor& tensor = tensors.emplace_back(Tensor{{size}, std::vector<double>(size)});
      for (double& value : tensor.values) {
        value = trial.wild && dice.coin() ? any_bit_pattern(dice, format)
                : dice.one_in(16)         ? 0
                                          : dice.sized(-12, 2);
      }
    }
    return tensors;
  };
  std::vector<Placement> placements(trial.sizes.size(), {format});
  for (std::size_t j = 1; j < placements.size(); ++j) {
    for (Layout* layout : {&placements[j].param, &placements[j].grad, &placements[j].state})
      *layout = dice.coin() ? Layout::misaligned : Layout::contiguous;
  }

  const Rule rule = parse_rule(rule_text + storage.profile);
  Tensors params = draw_tensors();
  subject.start_placed(rule, placements, params);
  for (std::int64_t t = 1; t <= 3; ++t) {
    Tensors grads = draw_tensors();
    subject.answer({std::vector(params.size(), Turn{t, rule.settings}), t == 2 ? 3.0 : 1.0}, params,
                   grads);
    visit(t, "param", params);
    visit(t, "grad", grads);
    for (const Slot slot : kElementSlots) {
      if (affects_the_step(rule, slot)) visit(t, name_of(slot), subject.state(slot));
    }
  }
}

/// All NaNs count as one value.
inline std::uint64_t comparable_bits(double value) {
  return std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value);
}

/// A hash of every bit that a subject produces in a trial.
inline std::uint64_t digest(Subject& subject, const std::string& rule, const Storage& storage,
                            const Trial& trial) {
  std::uint64_t hash = 0;
  run_trial(subject, rule, storage, trial, [&](auto /*t*/, auto /*name*/, const Tensors& tensors) {
    for (const Tensor& tensor : tensors) {
      for (const double value : tensor.values) hash = Dice(hash ^ comparable_bits(value)).bits();
    }
  });
  return hash;
}

/// Names the first element whose bits differ, or is empty.
inline std::string first_difference(const std::vector<double>& found,
                                    const std::vector<double>& expected) {
  const auto [at, wanted] =
      std::ranges::mismatch(found, expected, {}, comparable_bits, comparable_bits);
  if (at == found.end() || wanted == expected.end())
    return found.size() == expected.size() ? "" : "the sizes differ";
  std::ostringstream text;
  text << "element " << at - found.begin() << " is " << std::hexfloat << *at << ", not " << *wanted;
  return text.str();
}

/// The same for a whole trial, with the step, the array and the tensor.
inline std::string first_difference(Subject& subject, Subject& standard, const std::string& rule,
                                    const Storage& storage, const Trial& trial) {
  std::vector<Tensors> expected;
  run_trial(standard, rule, storage, trial, [&](auto /*t*/, auto /*name*/, const Tensors& tensors) {
    expected.push_back(tensors);
  });
  std::string first;
  auto next = expected.begin();
  run_trial(subject, rule, storage, trial, [&](auto t, const char* name, const Tensors& tensors) {
    for (std::size_t j = 0; j < tensors.size() && first.empty(); ++j) {
      first = first_difference(tensors[j].values, (*next)[j].values);
      if (first.empty()) continue;
      first = "after step " + std::to_string(t) + ", in the " + name + " of tensor " +
              std::to_string(j) + ", " + first;
    }
    ++next;
  });
  return first;
}

}  // namespace truestep::testing
