#include "truestep/properties/run.h"

#include "truestep/reference/make_method.h"
#include "truestep/reference/schedules.h"

namespace truestep::properties {
namespace {

/// The documents' algorithm for the case. Null if they have none, so that its program steps.
template <class S>
std::unique_ptr<reference::Method<S>> written_method(const Case& instance, const Vector<S>& x1) {
  if (!reference::is_written(instance.rule)) return nullptr;
  for (const Setting setting : kSettings) {
    if (setting != Setting::lr && !instance.per_step[setting].empty()) return nullptr;
  }
  std::vector<Number> step_sizes;
  for (std::int64_t t = 1; t <= instance.steps && !instance.per_step[Setting::lr].empty(); ++t) {
    step_sizes.push_back(instance.settings_at(t)[Setting::lr]);
  }
  return reference::as_written(instance.rule, x1, step_sizes);
}

/// The projection onto a box in any diagonal metric.
template <class S>
void clip(const Box& box, Vector<S>& x) {
  for (Index i = 0; i < std::ssize(box.low); ++i)
    x[i] = std::clamp<S>(x[i], box.low[i], box.high[i]);
}

}  // namespace

template <class S>
Run<S>::Run(const Case& instance, const Implementation& implementation,
            const std::optional<Rule>& substitute)
    : case_(instance),
      exact_(instance.rule, {{instance.start.size()}}),
      next_(vector_of<S>(instance.start)),
      delta_(Vector<S>::Zero(next_.size())),
      drift_(delta_) {
  if (implementation.subject != nullptr) {
    subject_.emplace(*implementation.subject, implementation.format, instance.rule, instance.start,
                     instance.box);
    next_ = vector_of<S>(subject_->x());
  } else if (substitute) {
    method_ = reference::from_template(*substitute, next_);
  } else if constexpr (std::is_same_v<S, Real>) {  // a long run in doubles is not taken twice
    method_ = written_method(instance, next_);
  }
  x_ = next_;
}

template <class S>
void Run<S>::step(const Vector<S>& g) {
  const Settings settings = case_.settings_at(++steps_);
  eta_ = reference::scheduled(reference::to_scalar<S>(settings[Setting::lr]), case_.rule.schedule,
                              case_.rule.horizon)(steps_);
  exact_next_ = x_ = next_;
  exact_.step(steps_, settings, {&exact_next_, 1}, {&g, 1});
  clip(case_.box, exact_next_);
  if (subject_) {
    const oracle::Range allowed = subject_->step(settings, row_of(g));
    for (Index i = 0; i < g.size(); ++i) {
      next_[i] = subject_->x()[i];
      delta_[i] = std::max<S>(allowed.hi[i] - exact_next_[i], exact_next_[i] - allowed.lo[i]);
    }
    drift_ += delta_;
  } else if (method_ && case_.box.is_on()) {  // the method runs free, and x takes its move
    next_ -= method_->x();
    method_->step(g);
    next_ += method_->x();
    clip(case_.box, next_);
  } else if (method_) {
    method_->step(g);
    next_ = method_->x();
  } else {
    next_ = exact_next_;
  }
}

template <class S>
Vector<S> Run<S>::m() const {
  Vector<S> result = Vector<S>::Zero(x_.size());
  std::ranges::copy(exact_.state(0, Slot::m), result.begin());
  return result;
}

template class Run<Real>;
template class Run<double>;

}  // namespace truestep::properties
