#include "truestep/oracle/probe/deciding_course.h"

#include <algorithm>
#include <cmath>

#include "truestep/oracle/probe/families.h"
#include "truestep/reference/reference_subject.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/state.h"

namespace truestep::oracle {
namespace {

// These choose inputs, and no more: the envelope judges what comes of them.
constexpr double kRung = 1.125;
constexpr double kFalling = 0.25, kVisibleShare = 1.0 / 64;
constexpr std::size_t kMostFurtherSteps = 3;  // Optax's Rprop needs so many

struct StateFault {
  Slot slot = Slot::m;
  double factor = 0;  ///< it is scaled once, or for 0 it is never stored again
};

/// Runs the exact rule on courses of one length. Each has a tensor, in which a second element keeps
/// a norm or a mean from cancelling the first.
class CourseTrials {
 public:
  CourseTrials(Rule rule, std::size_t lead) : rule_(std::move(rule)), lead_(lead) {
    rule_.profile = {};
    rule_.set = {};
    rule_.schedule = rule_.beta1_schedule = Schedule::constant;  // as run_script tells it
  }

  /// For each course, the faults that its last step does not show.
  [[nodiscard]] std::vector<std::vector<StateFault>> missed(
      const std::vector<Course>& courses, const std::vector<StateFault>& faults) const {
    std::vector<std::vector<StateFault>> all(courses.size());
    const std::vector<double> right = last_moves(courses, std::nullopt);
    for (const StateFault& fault : faults) {
      const std::vector<double> wrong = last_moves(courses, fault);
      for (std::size_t j = 0; j < courses.size(); ++j) {
        if (std::abs(wrong[j] - right[j]) <= kVisibleShare * std::abs(right[j]))
          all[j].push_back(fault);
      }
    }
    return all;
  }

 private:
  [[nodiscard]] std::vector<double> last_moves(const std::vector<Course>& courses,
                                               std::optional<StateFault> fault) const {
    const Tensors start(courses.size(), Tensor{{2}, {0.0625, 0.0625}});
    const auto exact = reference::make_subject(20);
    exact->start(rule_, Format::float64, start);
    const Tensors initial = fault ? exact->state(fault->slot) : Tensors();
    Tensors params;
    for (std::size_t t = 1; t <= courses.front().size(); ++t) {
      if (fault && (fault->factor == 0 ? t > lead_ : t == lead_ + 1)) {
        Tensors state = exact->state(fault->slot);
        for (std::size_t j = 0; j < state.size(); ++j) {
          double& value = state[j].values[0];
          value = fault->factor == 0 ? initial[j].values[0] : value * fault->factor;
        }
        exact->set_state(fault->slot, state);
      }
      Tensors grads;
      for (const Course& course : courses) grads.push_back({{2}, {course[t - 1], 1}});
      params = start;
      exact->step(static_cast<std::int64_t>(t), rule_.settings, params, grads);
    }
    std::vector<double> moves;
    for (const Tensor& param : params) moves.push_back(param.values[0] - start[0].values[0]);
    return moves;
  }

  Rule rule_;
  std::size_t lead_;
};

std::vector<Course> continued(const Course& course, const std::vector<double>& next) {
  std::vector<Course> courses(next.size(), course);
  for (std::size_t j = 0; j < next.size(); ++j) courses[j].push_back(next[j]);
  return courses;
}

/// State that is off by this factor moves a threshold over some rungs, and the middle one is taken.
/// Coarse arithmetic leaves either side open near the threshold, so it needs more of them.
double factor_to_show(const Profile& profile, Format format) {
  const auto is_narrow = [](std::optional<Format> one) { return one && info(*one).bytes == 2; };
  const bool is_coarse = is_narrow(format) || is_narrow(profile.compute) ||
                         is_narrow(profile.scalars) || profile.codec ||
                         std::ranges::any_of(profile.state.values, is_narrow);
  return std::pow(kRung, is_coarse ? 15 : 3);
}

/// A gradient that falls, and then a ladder of those that turn.
std::vector<double> next_gradients() {
  std::vector<double> next{kFalling, -1.0 / 32};
  while (next.back() > -2) next.push_back(next.back() * kRung);
  return next;
}

}  // namespace

// Step by step, it takes the gradient that shows the most faults which have not yet shown.
Course deciding_course(const Rule& rule, Format format, const PerSlot<bool>& is_hidden,
                       std::size_t lead) try {
  const double off = factor_to_show(rule.profile, format);
  std::vector<StateFault> faults;
  for (const Slot slot : kSlots) {
    if (!is_hidden[slot] || !affects_the_step(rule, slot) ||
        state_shape(rule, slot, {2}) != io::Shape{2})
      continue;
    for (const double factor : {0.0, 1 / off, off}) faults.push_back({slot, factor});
  }
  if (faults.empty() || rule.orthogonalises() || !has_a_branch(*formula::formula_of(rule)))
    return {};
  const CourseTrials trials(rule, lead);
  const auto count = [](const std::vector<StateFault>& some) { return some.size(); };
  Course course(lead, 1), shortest;
  const auto by_chance = trials.missed(continued(course, {kFalling, -kFalling, 2, -2}), faults);
  const std::size_t most_missed_by_chance = count(std::ranges::max(by_chance, {}, count));
  if (most_missed_by_chance == 0) return {};

  while (!faults.empty() && course.size() < lead + kMostFurtherSteps) {
    const std::vector<Course> courses = continued(course, next_gradients());
    const auto missed = trials.missed(courses, faults);
    const std::size_t fewest = count(std::ranges::min(missed, {}, count));
    std::vector<std::size_t> best;
    for (std::size_t j = 0; j < courses.size(); ++j) {
      if (missed[j].size() == fewest) best.push_back(j);
    }
    const std::size_t chosen = best.front() == 0 ? 0 : best[best.size() / 2];
    course = courses[chosen];
    if (fewest < faults.size()) shortest = course;
    faults = missed[chosen];
  }
  return faults.size() < most_missed_by_chance ? shortest : Course();
} catch (const Unsupported&) {  // the formula is undefined on these numbers
  return {};
}

void follow(const Course& course, Script& script) {
  if (course.empty() || script.steps.empty()) return;
  while (script.steps.size() < course.size()) {
    script.steps.push_back(script.steps.back());
    for (Turn& turn : script.steps.back().request.turns) ++turn.t;
  }
  for (std::size_t j = 0; j < script.start.size(); ++j) {
    for (std::size_t i = 0; i < script.start[j].values.size(); ++i) {
      // From 1 to 16, so that neither eps nor a decay that is added to it changes the course.
      int exponent = 0;
      const double fraction = std::frexp(script.steps[0].grads[j].values[i], &exponent);
      const double first = std::ldexp(fraction, 1 + (exponent & 3));
      for (std::size_t k = 0; k < course.size(); ++k) {
        double& g = script.steps[k].grads[j].values[i];
        if (g != 0) g = round_to(script.placements[j].format, course[k] * first);
      }
    }
  }
}

}  // namespace truestep::oracle
