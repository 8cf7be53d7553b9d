#pragma once

// An object is built, its members are overwritten with variables, and it takes a step.

#include <functional>

#include "real.h"
#include "variants.h"
#include "written_members.h"

namespace truestep::tracer::classes {

using Factory = std::function<std::unique_ptr<Method>(const Rule&, const Vector& x1,
                                                      const std::vector<Number>& step_sizes)>;

/// A class, and the rule that it is built from.
class Case {
 public:
  Case(const Variant& variant, SetKind set, Index d, Factory factory)
      : d_(d), factory_(std::move(factory)) {
    for (std::size_t i = 0; i < rules_.size(); ++i) {
      const StandIns& numbers = stand_ins()[i];
      rules_[i] = variant.rule(numbers);
      rules_[i].settings[Setting::initial_accumulator] = Number::binary(kQ0.at(i));
      rules_[i].set = {set, {Number::binary(numbers.low), Number::binary(numbers.high)}};
    }
  }

  [[nodiscard]] bool is_written() const { return product::is_written(rules_[0]); }

  /// Of s, q0 and x1.
  [[nodiscard]] Term start() const {
    return on_every_path([&] {
      const auto built = [&](std::size_t which) {
        return unless_thrown([&] { return Members(*build(which, {})).term(0); });
      };
      return same(built(0), built(1));
    });
  }

  /// Of s, o and g. One object takes steps 1 and 2, with a list of step sizes, and another takes a
  /// late step at other settings. They differ if a class keeps more than Members knows of.
  [[nodiscard]] Term step() const {
    const std::vector<Number> listed{Number::binary(kListed[0]), Number::binary(kListed[1])};
    return on_every_path([&] {
      std::unique_ptr<Method> method;
      const auto step_at = [&](std::int64_t t, std::size_t which, const std::vector<Number>& list) {
        return unless_thrown([&] {
          if (!method) method = build(which, list);
          give_meanings(which, t, list.empty() ? rules_[which][Setting::lr] : list[t - 1].value());
          Members(*method).assume(t - 1);
          method->step(vector_from(Term("g"), d_));
          return Members(*method).term(t);
        });
      };
      const Term first = step_at(1, 0, listed);
      const Term second = step_at(2, 0, listed);
      method.reset();
      return same(same(first, second), step_at(stand_ins()[1].t, 1, {}));
    });
  }

 private:
  /// Stand-ins for Q_0 in each rule, and for the step sizes of steps 1 and 2.
  static constexpr std::array kQ0{0.0321, 12.5}, kListed{0.0456, 0.0789};
  /// Beside a list of step sizes, the rule's own lr stands for nothing.
  static constexpr double kNoSetting = -1;

  static Term unless_thrown(const std::function<Term()>& code) {
    try {
      return Term("Some", {code()});
    } catch (const InputError&) {
      return Term("None");
    }
  }

  [[nodiscard]] Term same(const Term& a, const Term& b) const {
    if (a == b) return a;
    throw std::logic_error("the class for " + rules_[0].dialect +
                           " depends on its numbers, or on a member that is not traced");
  }

  void give_meanings(std::size_t which, std::int64_t t, double lr) const {
    const StandIns& numbers = stand_ins()[which];
    auto& [settings, counts] = Symbol::meanings();
    counts = {{t, Term("INR (t_of s)")}, {numbers.horizon, Term("INR (horizon s)")}};
    settings = {{lr, field("lr", "s")},
                {numbers.low, field("low", "s")},
                {numbers.high, field("high", "s")},
                {rules_[which][Setting::initial_accumulator], Term("q0")}};
    for (const Setting setting : {Setting::beta1, Setting::beta2, Setting::eps, Setting::gamma}) {
      settings[numbers.settings.at(setting)] = field(to_string(setting), "s");
    }
  }

  [[nodiscard]] std::unique_ptr<Method> build(std::size_t which,
                                              const std::vector<Number>& step_sizes) const {
    give_meanings(which, 1, step_sizes.empty() ? rules_[which][Setting::lr] : kNoSetting);
    return factory_(rules_[which], vector_from(Term("x1"), d_), step_sizes);
  }

  std::array<Rule, 2> rules_;
  Index d_;
  Factory factory_;
};

}  // namespace truestep::tracer::classes
