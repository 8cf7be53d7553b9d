#include "truestep/properties/path.h"

#include "truestep/properties/calculus.h"

namespace truestep::properties {

Path::Path(const Case& instance, const Implementation& implementation,
           const std::optional<Rule>& substitute, std::uint64_t outcome)
    : Run(instance, implementation, substitute),
      instance_(instance),
      outcome_(outcome),
      start_(next()),
      next_n_(gradient(instance.objective, start_)),
      q_(Vec::Zero(start_.size())) {}

bool Path::advance() {
  if (t() == instance_.steps) return false;
  g_ = n_ = next_n_;
  if (const auto& list = instance_.gradients; !list.empty()) {
    g_ += vector_of(list[t() % std::ssize(list)]);
  }
  if (const auto& choose = instance_.adversary.gradient) {
    g_ += vector_of(choose(t() + 1, row_of(next()), static_cast<double>(q_.sum())));
  }
  if (const Noise& noise = instance_.noise; noise.is_on() && t() % noise.period == 0) {
    const std::size_t digit = outcome_ % noise.outcomes();
    outcome_ /= noise.outcomes();
    g_ += noise_at(noise, digit);
    probability_ *= probability_of(noise, digit);
  }
  q_ += g_.cwiseProduct(g_);
  step(g_);
  if (instance_.objective.is_on()) next_n_ = gradient(instance_.objective, next());
  return true;
}

Real Path::regret_slack() const {
  return rounds() ? g_.cwiseAbs().dot(drift() - delta()) : Real(0);
}

// The descent lemma, from x_{t+1} back to y_{t+1}.
Real Path::value_slack(double l) const {
  if (!rounds()) return 0;
  return next_n_.cwiseAbs().dot(delta()) + l * delta().squaredNorm() / 2;
}

void Regret::add(const Path& path) {
  total_ += path.g();
  loss_ += path.g().dot(path.x());
  slack_ += path.regret_slack();
}

Real Regret::value() const { return loss_ - least_product(instance_, total_); }

}  // namespace truestep::properties
