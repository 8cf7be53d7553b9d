#include "truestep/oracle/witness/replay.h"

#include <fmt/format.h>

#include "truestep/oracle/envelope/inexact.h"
#include "truestep/oracle/envelope/tile.h"
#include "truestep/oracle/witness/enclosed.h"

namespace truestep::oracle {
namespace {

std::optional<Ends> ends_of(const Range& range) {
  return range.lo == nullptr ? std::nullopt : std::optional(Ends{*range.lo, *range.hi});
}

std::optional<Recorded> recorded(const double* value, const double* radius) {
  return value == nullptr ? std::nullopt : std::optional(Recorded{*value, radius_at(radius, 0)});
}

/// Of a block of one element.
ElementStep step_of(StepPlan plan, const StepModel& model, const Block& one) {
  ElementStep step{std::move(plan),
                   {*one.grad, radius_at(one.radius.grad, 0)},
                   {*one.x, radius_at(one.radius.x, 0)},
                   {*one.new_x, radius_at(one.radius.new_x, 0)}};
  step.hidden.carried = ends_of(one.carried);
  for (const Slot slot : kSlots) {
    step.before[slot] = recorded(one.before[slot], one.radius.before[slot]);
    step.after[slot] = recorded(one.after[slot], one.radius.after[slot]);
    step.hidden.state[slot] = ends_of(one.state[slot]);
  }
  if (model.sums == nullptr) return step;
  step.may_spread_nan = model.sums->may_spread_nan;
  for (std::size_t k = 0; k < model.sums->reductions.size(); ++k) {
    const Reduced& reduced = model.sums->reductions[k];
    const Bounds own = reduced.values.empty() ? Bounds{kNaN, kNaN} : model.reduced_at(k, one.first);
    step.reductions.push_back({{own.lo, own.hi}, {reduced.total.lo, reduced.total.hi}});
  }
  return step;
}

void write_ranges(const ElementRanges& allowed, const Block& one) {
  const auto write = [](const std::optional<Ends>& ends, const Range& to) {
    if (!ends) return;
    *to.lo = ends->lo;
    *to.hi = ends->hi;
  };
  write(allowed.x, one.allowed_x);
  write(allowed.carried, one.carried);
  for (const Slot slot : kSlots) write(allowed.state[slot], one.state[slot]);
}

/// With its budgets in full, too.
JudgeOptions without_vectors(const JudgeOptions& options) {
  return {.dtype = options.dtype, .threads = 1, .target = "scalar"};
}

}  // namespace

Target enclosing(std::size_t element, const TensorModel& model, std::size_t row,
                 const EnclosureListener& told) {
  const auto judge = [=, &model](const StepModel& step, const Block& block) {
    const std::size_t i = element - block.first;
    Counts counts = judge_on_single_lanes(step, block.part(block.first, i));
    const Block one = block.part(element, 1);
    const ElementStep given = step_of(model.plan(row), step, one);
    const EnclosedStep enclosed = enclose(given, model.arithmetic());
    told(given, enclosed);
    write_ranges(enclosed.allowed, one);
    counts.add({.total = 1,
                .judged = enclosed.is_judged ? 1U : 0U,
                .outside = enclosed.is_outside ? 1U : 0U,
                .param_outside = enclosed.param_is_outside ? 1U : 0U,
                .lowest_outside = 0},
               i);
    counts.add(judge_on_single_lanes(step, block.part(element + 1, block.size - i - 1)), i + 1);
    return counts;
  };
  return {"mpfi", judge, add_on_single_lanes};
}

Replay::Replay(const Trace& trace, const Rule& rule, const JudgeOptions& options,
               const Position& position)
    : judge_(trace, rule, without_vectors(options)), position_(position) {
  const auto target_at = [&](std::size_t row) {
    if (model().tensor().jumps_at(row)) {  // hidden state starts afresh
      rows_.clear();
      steps_.clear();
    }
    rows_.push_back(row);
    return enclosing(position.element, model(), row,
                     [&](const ElementStep& step, const EnclosedStep& found) {
                       ends_in_an_open_choice_ = found.has_an_open_choice;
                       if (steps_.size() < std::min(rows_.size(), kMostSteps))
                         steps_.push_back(step);
                     });
  };
  std::string outcome = "MPFI finds it inside";
  try {
    if (judge_.is_outside(position, target_at)) {
      witness_ = judge_.explain(position);
      return;
    }
  } catch (const UndecidedComparison& undecided) {
    outcome = undecided.what();
  }
  throw Disagreement(fmt::format(
      "element {} of tensor {} seemed to be outside the envelope at step {}, but {}. This is a "
      "fault of truestep, and says nothing of the optimizer",
      position.element, position.tensor, position.step, outcome));
}

// The parameter's range is the hull of the outcomes. That of state is the nearest one.
bool Replay::may_lie_between_outcomes() const {
  const auto [lo, hi] = witness_.allowed.bounds;
  return witness_.slot ? ends_in_an_open_choice_ : lo <= witness_.seen && witness_.seen <= hi;
}

}  // namespace truestep::oracle
