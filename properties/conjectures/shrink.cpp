#include "truestep/properties/conjectures/shrink.h"

#include <fmt/format.h>

#include <algorithm>

namespace truestep::properties::conjectures {
namespace {

double to_digits(double value, int digits) {
  return parse_double(fmt::format("{:.{}e}", value, digits - 1)).value_or(value) + 0.0;
}

/// Shrinking lowers this, so it ends.
std::pair<std::size_t, double> complexity_of(double value) {
  return {fmt::format("{}", value).size(), std::abs(value)};
}

std::vector<double> simpler_than(double value) {
  std::vector<double> list{0, 1, 2, -1, 3, 4, -2, 10, 0.5, 0.1, 100, std::round(value) + 0.0};
  if (value != 0) {
    const double power = std::pow(10, std::round(std::log10(std::abs(value))));
    for (const double near : {power, power / 10, power * 10})
      list.push_back(to_digits(std::copysign(near, value), 1));
  }
  for (const int digits : {1, 2, 3, 4, 6, 9}) list.push_back(to_digits(value, digits));
  std::erase_if(list, [&](double other) { return complexity_of(other) >= complexity_of(value); });
  return list;
}

class Shrinker {
 public:
  Instance best;
  const Question& question;
  const FailingStep& failing_step;
  const std::function<bool()>& has_time;
  bool has_changed = true;

  void run() {
    attempt(best);
    while (std::exchange(has_changed, false) && has_time()) {
      drop_elements();
      restore_settings();
      drop_steps();
      simplify_together();
      level_steps();
      simplify_each();
    }
  }

 private:
  bool attempt(Instance other) {
    const std::size_t step = has_time() ? failing_step(other) : 0;
    if (step == 0) return false;
    other.keep_steps(step);
    best = std::move(other);
    return has_changed = true;
  }

  [[nodiscard]] std::size_t size() const { return best.start.size(); }

  void drop_elements() {
    for (std::size_t shape = 0; shape < best.shape; ++shape) {
      const std::size_t fewer = formula::Grid(question.shapes[shape]).size;
      for (std::size_t first = 0; fewer <= size() && first < size() && shape < best.shape;
           ++first) {
        Instance other{best.settings, shape};
        for (std::size_t k = 0; k < fewer * best.steps(); ++k) {
          const std::size_t element = (first + k % fewer) % size();
          if (k < fewer) other.start.push_back(best.start[element]);
          other.gradients.push_back(best.gradients[k / fewer * size() + element]);
        }
        attempt(other);
      }
    }
  }

  void restore_settings() {
    for (const Setting setting : question.drawn) {
      Instance other = best;
      other.settings[setting] = question.rule[setting];
      if (!std::isnan(other.settings[setting]) && other.settings[setting] != best.settings[setting])
        attempt(other);
    }
  }

  /// Calls `change` on runs of steps, from long to short, with their ends among the gradients.
  template <class Change>
  void for_each_run(const Change& change) {
    for (std::size_t length = best.steps(); length > 0; length /= 2) {
      if (best.steps() / length > 64) return;
      for (std::size_t t = 0; t + length <= best.steps() && has_time(); t += length) {
        Instance other = best;
        const auto first = other.gradients.begin() + static_cast<std::ptrdiff_t>(t * size());
        change(other, first, first + static_cast<std::ptrdiff_t>(length * size()));
      }
    }
  }

  void drop_steps() {
    for_each_run([&](Instance& other, auto first, auto last) {
      other.gradients.erase(first, last);
      if (!other.gradients.empty()) attempt(other);
    });
  }

  void level_steps() {
    for_each_run([&](Instance& other, auto first, auto last) {
      for (const double level : {0.0, 1.0}) {
        if (std::all_of(first, last, [&](double g) { return g == 0 || g == level; })) return;
        std::fill(first, last, level);
        if (attempt(other)) return;
        std::copy_n(best.gradients.begin() + (first - other.gradients.begin()), last - first,
                    first);
      }
    });
  }

  static std::size_t length_of(const Instance& instance) {
    std::size_t length = 0;
    for (const double g : instance.gradients) length += complexity_of(g).first;
    return length;
  }

  /// Many rules do not mind the gradients' scale, so one of them may be made 1.
  void simplify_together() {
    const auto [least, greatest] =
        std::minmax_element(best.gradients.begin(), best.gradients.end(),
                            [](double a, double b) { return std::abs(a) < std::abs(b); });
    for (const double unit : {*least, *greatest, 1.0}) {
      for (const int digits : {1, 2, 3, 6}) {
        Instance other = best;
        for (double& g : other.gradients) g = unit == 0 ? g : to_digits(g / unit, digits);
        if (length_of(other) < length_of(best) && attempt(other)) return;
      }
    }
  }

  template <class Place>
  void simplify(const Place& place, Kind kind = Kind::any) {
    Instance other = best;
    for (const double value : simpler_than(place(best))) {
      place(other) = value;
      if (is_in_range(kind, value) && attempt(other)) return;
    }
  }

  void simplify_each() {
    for (const Setting setting : question.drawn) {
      if (best.settings[setting] == question.rule[setting]) continue;
      simplify([&](Instance& one) -> double& { return one.settings[setting]; },
               question.rule.kind_of(setting));
    }
    for (std::size_t i = 0; i < size(); ++i)
      simplify([&](Instance& one) -> double& { return one.start[i]; });
    for (std::size_t k = 0; k < best.gradients.size() && has_time(); ++k)
      simplify([&](Instance& one) -> double& { return one.gradients[k]; });
  }
};

}  // namespace

Instance shrunk(Instance witness, const Question& question, const FailingStep& failing_step,
                const std::function<bool()>& has_time) {
  Shrinker shrinker{std::move(witness), question, failing_step, has_time};
  shrinker.run();
  return shrinker.best;
}

Instance rounded(Instance instance, const Question& question, int digits) {
  for (double& number : instance.start) number = to_digits(number, digits);
  for (double& number : instance.gradients) number = to_digits(number, digits);
  for (const Setting setting : question.drawn) {
    double& value = instance.settings[setting];
    const double shorter = to_digits(value, digits);
    if (value != question.rule[setting] && is_in_range(question.rule.kind_of(setting), shorter))
      value = shorter;
  }
  return instance;
}

}  // namespace truestep::properties::conjectures
