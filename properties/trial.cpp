#include "truestep/properties/trial.h"

#include "truestep/rules/rule_string.h"

namespace truestep::properties {

Trial::Trial(const Case& instance, const Implementation& implementation, const Tampering& tampering)
    : instance_(instance), implementation_(implementation), tampering_(tampering) {
  if (tampering.impostor.empty()) return;
  impostor_ = parse_rule(tampering.impostor);
  impostor_->set = instance.rule.set;
}

Path Trial::path(const Case& variant) const {
  if (variant.noise.is_on()) throw InputError("the claim is about one path, so it takes no noise");
  return {variant, implementation_, impostor_, 0};
}

void Trial::for_each_outcome(const std::function<void(Path&)>& visit) const {
  constexpr std::int64_t most_steps = 24;
  const std::int64_t draws = instance_.noise.is_on() ? instance_.steps : 0;
  if (draws > most_steps) {
    throw InputError("noise is enumerated, so a case with it can have at most " +
                     std::to_string(most_steps) + " steps");
  }
  for (std::uint64_t outcome = 0; outcome >> draws == 0; ++outcome) {
    Path path(instance_, implementation_, impostor_, outcome);
    visit(path);
  }
}

}  // namespace truestep::properties
