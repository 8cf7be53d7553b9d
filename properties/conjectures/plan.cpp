#include "truestep/properties/conjectures/plan.h"

#include <algorithm>

namespace truestep::properties::conjectures {
namespace {

/// The search keeps starts, peaks and settings at 0 or between these sizes.
constexpr double kLeastSize = 1e-12, kGreatestSize = 1e12;
constexpr std::size_t kMostStretches = 32;

class Mutation {
 public:
  Mutation(Plan& plan, const Question& question, std::mt19937_64& random)
      : plan_(plan), question_(question), random_(random) {}

  void apply() {
    const std::size_t choice = below(question_.drawn.empty() ? 16 : 22);
    if (choice >= 16) return change_a_setting();
    if (choice < 4) return change(any_of(any_of(plan_.stretches).peak));
    if (choice == 4) return change(any_of(plan_.instance.start));
    if (choice == 5) return scale_gradients();
    if (choice < 12) return reshape(any_of(plan_.stretches));
    rearrange();
  }

 private:
  // The standard distributions differ between libraries, and a seed is to fix the report.
  std::size_t below(std::size_t count) { return random_() % count; }
  double uniform() { return static_cast<double>(random_() >> 11U) * 0x1p-53; }
  template <class Item>
  Item& any_of(std::vector<Item>& list) {
    return list[below(list.size())];
  }

  /// Of either sign, and of any size from 0.003 to 8.
  double nudge() { return (below(2) == 0 ? 8 : -8) * std::exp(-8 * uniform()); }

  static double bounded(double value) {
    if (std::abs(value) < kLeastSize) return 0;
    return std::clamp(value, -kGreatestSize, kGreatestSize);
  }

  void change(double& number) {
    const std::size_t choice = below(10);
    const double other = any_of(any_of(plan_.stretches).peak);
    number = bounded(choice == 0   ? 0
                     : choice == 1 ? -number
                     : choice == 2 ? other
                     : choice == 3 ? number + nudge() * (other == 0 ? 1 : other)
                     : number == 0 ? nudge()
                                   : number * std::exp(nudge()));
  }

  void change_a_setting() {
    const Setting setting = question_.drawn[below(question_.drawn.size())];
    const Kind kind = question_.rule.kind_of(setting);
    double value = plan_.instance.settings[setting];
    const bool is_a_share = kind == Kind::weight || kind == Kind::fraction;
    if (below(10) == 0) {
      value = below(2) == 0 ? question_.rule[setting] : static_cast<double>(below(2));
    } else if (is_a_share && below(2) == 0) {
      value = 1 - std::max(1e-6, (1 - value) * std::exp(nudge()));
    } else if (is_whole(kind) || kind == Kind::size) {
      value = std::round(below(2) == 0 ? value + nudge() : value * std::exp(nudge()));
    } else {
      value =
          value == 0 || (is_signed(kind) && below(4) == 0) ? nudge() : value * std::exp(nudge());
    }
    if (is_in_range(kind, value)) plan_.instance.settings[setting] = bounded(value);
  }

  void scale_gradients() {
    const double factor = std::exp(nudge());
    const std::size_t size = plan_.instance.start.size();
    const std::size_t only = below(2) == 0 ? below(size) : size;
    for (Stretch& stretch : plan_.stretches) {
      for (std::size_t i = 0; i < size; ++i) {
        if (only == size || only == i) stretch.peak[i] = bounded(stretch.peak[i] * factor);
      }
    }
  }

  std::size_t resized(std::size_t count) {
    const double factor = std::exp2(4 * uniform() - 1.5);
    const double wanted = below(3) == 0 ? count + nudge() : std::round(count * factor);
    return static_cast<std::size_t>(std::clamp<double>(wanted, 1, kLongestRun));
  }

  void reshape(Stretch& stretch) {
    const std::size_t choice = below(12), before = stretch.steps;
    if (choice < 5 || before == 1) stretch.steps = resized(before);
    if (choice < 2) stretch.growth *= static_cast<double>(before) / stretch.steps;
    if (choice == 5) stretch.growth = 0;
    if (choice == 6) stretch.alternates = !stretch.alternates;
    if (choice == 7 || (choice > 7 && stretch.growth == 0)) {
      stretch.growth += 4 * nudge() / stretch.steps;
    } else if (choice > 7) {
      stretch.growth = std::clamp(stretch.growth * std::exp(nudge() / 4), -30.0, 30.0);
    }
  }

  /// One stretch in place of several, from the size of the first to that of the last.
  void merge(std::vector<Stretch>::iterator first, std::vector<Stretch>::iterator last) {
    for (auto one = first; one != last; ++one) last->steps += one->steps;
    last->steps = std::min(last->steps, kLongestRun);
    const double rise = std::log(std::abs(last->peak[0] / first->peak[0]));
    if (std::isfinite(rise) && (last->growth == 0 || below(2) == 0))
      last->growth = rise / static_cast<double>(last->steps - 1);
    if (last->growth < 0) last->peak = first->peak;
    plan_.stretches.erase(first, last);
  }

  void rearrange() {
    std::vector<Stretch>& list = plan_.stretches;
    const std::size_t choice = below(10);
    const auto place = list.begin() + static_cast<std::ptrdiff_t>(below(list.size()));
    if (choice == 0) {
      plan_.repeats = resized(plan_.repeats);
    } else if (choice == 1) {
      list = {Stretch(*place)};
      plan_.repeats = 1;
      reshape(list[0]);
    } else if (choice > 7 && place != list.begin()) {
      merge(choice == 8 ? list.begin() : place - 1, place);
    } else if (choice < 5 && list.size() > 1) {
      list.erase(choice == 2 ? list.begin() : place, choice == 2 ? place : place + 1);
    } else if (list.size() < kMostStretches) {
      Stretch added{place->peak};
      change(any_of(added.peak));
      if (below(2) == 0) reshape(added);
      list.insert(choice == 5 ? list.end() : place, added);
    }
  }

  Plan& plan_;
  const Question& question_;
  std::mt19937_64& random_;
};

}  // namespace

Instance instance_of(const Plan& plan, std::size_t most_steps) {
  Instance instance = plan.instance;
  for (std::size_t round = 0, t = 0; round < plan.repeats && t < most_steps; ++round) {
    for (const auto& [peak, steps, growth, alternates] : plan.stretches) {
      for (std::size_t k = 0; k < steps && t < most_steps; ++k, ++t) {
        const std::size_t distance = growth > 0 ? steps - 1 - k : k;
        const double fall = std::abs(growth) * static_cast<double>(distance);
        const double size = fall == 0 ? 1 : fall > 60 ? 0 : std::exp(-fall);
        const double factor = alternates && distance % 2 == 1 ? -size : size;
        for (const double entry : peak) instance.gradients.push_back(factor * entry + 0.0);
      }
    }
  }
  return instance;
}

Plan plan_of(const Instance& instance) {
  Plan plan{instance};
  plan.instance.gradients.clear();
  for (auto g = instance.gradients.begin(); g != instance.gradients.end();) {
    const std::vector<double> peak(g, g + std::ssize(instance.start));
    g += std::ssize(peak);
    if (!plan.stretches.empty() && plan.stretches.back().peak == peak) {
      ++plan.stretches.back().steps;
    } else {
      plan.stretches.push_back({peak});
    }
  }
  return plan;
}

void mutate(Plan& plan, const Question& question, std::mt19937_64& random) {
  do {
    Mutation(plan, question, random).apply();
  } while (random() % 3 == 0);
}

}  // namespace truestep::properties::conjectures
