#include "truestep/properties/trial.h"

#include "truestep/rules/rule_string.h"

namespace truestep::properties {

Trial::Trial(const Case& instance, const Implementation& implementation, const Tampering& tampering)
    : instance_(instance), implementation_(implementation), tampering_(tampering) {
  if (tampering.substitute.empty()) return;
  substitute_ = parse_rule(tampering.substitute);
  substitute_->set = instance.rule.set;
}

Path Trial::path(const Case& variant) const {
  if (variant.noise.is_on()) throw InputError("the claim is about one path, so it takes no noise");
  return {variant, implementation_, substitute_, 0};
}

Vec Trial::widths() const {
  Vec sides = properties::widths(instance_);
  if (tampering_.least_width) sides.fill(sides.minCoeff());
  return sides;
}

Real Trial::diameter() const {
  return instance_.box.is_on() ? widths().norm() : properties::diameter(instance_);
}

void Trial::for_each_outcome(const std::function<void(Path&)>& visit) const {
  const double paths = instance_.noise.paths(instance_.steps);
  if (paths > 0x1p24) {
    throw InputError(
        "noise is enumerated, so a case can have at most 2^24 paths: with two outcomes at each "
        "step, at most 24 steps");
  }
  for (std::uint64_t outcome = 0; outcome < static_cast<std::uint64_t>(std::round(paths));
       ++outcome) {
    Path path(instance_, implementation_, substitute_, outcome);
    visit(path);
  }
}

void Trial::noisy_bound(Label label, const Real& lhs,
                        const std::function<Real(const NoiseLevel&)>& rhs, const Real& slack) {
  const Real quiet = rhs(noise_level(instance_.objective, {}));
  const bool noisy = instance_.noise.is_on() && !tampering_.noiseless;
  bound(label, lhs, noisy ? rhs(noise_level(instance_.objective, instance_.noise)) : quiet, slack);
  entries_.back().noise_decides = noisy && lhs > quiet + slack;
}

}  // namespace truestep::properties
