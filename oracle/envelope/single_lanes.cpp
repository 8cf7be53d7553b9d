// The envelope on one element at a time. It serves machines without vectors, the ends of tiles, and
// every element that has something unusual: a doubt, an open choice, printed digits or a special
// store.

#include <hwy/base.h>

#include <bit>
#include <cstring>

#include "truestep/oracle/envelope/elementary.h"
#include "truestep/oracle/envelope/stores.h"
#include "truestep/oracle/envelope/tile.h"

#define TRUESTEP_INLINE HWY_INLINE

namespace truestep::oracle {
namespace {

// clang-format off
#include "truestep/oracle/envelope/primitives-inl.h"
#include "truestep/oracle/envelope/general-inl.h"
#include "truestep/oracle/envelope/pass-inl.h"
#include "truestep/oracle/envelope/judge_block-inl.h"
// clang-format on

using Compare = Comparison<ScalarLanes>;

bool excludes(Bounds allowed, double seen) {
  return Compare::excludes({allowed.lo, allowed.hi}, seen);
}

/// What a tile that has been run allows for one of its elements.
class Allowed {
 public:
  Allowed(const Work& work, std::size_t i)
      : work_(work), block_(work.block), i_(i), at_(work.first + i) {
    const Cells& stored = work.cells[work.model.program->new_x];
    x = {stored.lo[i], stored.hi[i]};
    if (work.budgets.arithmetic.carries()) store_with_a_hidden_part();
    x = as_shown(x, block_.new_x, block_.radius.new_x);
  }

  Bounds x;
  Bounds carried;  ///< what the step and the value seen both allow for the whole parameter

  [[nodiscard]] Bounds state(Slot slot) const {
    if (work_.tile->has_lost(work_.model.program->dropped[slot], i_)) return {kNaN, kNaN};
    const Cells& stored = work_.tile->stored[slot];
    return as_shown({stored.lo[i_], stored.hi[i_]}, block_.after[slot], block_.radius.after[slot]);
  }

 private:
  [[nodiscard]] Bounds as_shown(Bounds allowed, const double* seen, const double* radius) const {
    const bool may_be_nan = work_.model.sums != nullptr && work_.model.sums->may_spread_nan;
    if (may_be_nan && seen != nullptr && std::isnan(seen[at_])) return {kNaN, kNaN};
    return widened_by(allowed, radius_at(radius, at_));
  }

  /// A hidden part is finer than any radius, so with printed digits it is not followed.
  void store_with_a_hidden_part() {
    const Budgets& b = work_.budgets;
    const Bounds unstored = work_.tile->unstored[i_];
    const double error = hiding_error(b, block_, at_, unstored);
    const Bounds after = widened_by(unstored, error);
    const auto visible =
        Envelope<ScalarLanes>(b, work_.remarks + i_).store_param({after.lo, after.hi});
    const double seen = block_.new_x[at_];
    const double radius = store_radius(b, seen) + error;
    x = {visible.lo, visible.hi};
    carried = {std::max(after.lo, seen - radius), std::min(after.hi, seen + radius)};
    if (!is_stored_in_full(block_, at_)) x = carried = {kNaN, kNaN};
  }

  const Work& work_;
  const Block& block_;
  std::size_t i_, at_;
};

/// Of the ranges that the outcomes of an element's open choices allow, those nearest to what was
/// seen. Nothing between two outcomes is honest.
class NearestOutcomes {
 public:
  NearestOutcomes(const Work& whole, std::size_t i) {
    thread_local Tile tile;
    tile.prepare(whole.model);
    Choices choices;
    const Block& block = whole.block;
    const Work work{whole.model,       whole.budgets,       block, whole.first + i,
                    tile.cells.data(), tile.remarks.data(), &tile, &choices};
    do {
      run_tile<ScalarLanes>(work, work.model.program->update, 1);
      const Allowed allowed(work, 0);
      consider(allowed.x, block.new_x[work.first], x);
      for (const Slot slot : kSlots) {
        if (block.after[slot] != nullptr)
          consider(allowed.state(slot), block.after[slot][work.first], state[slot]);
      }
    } while (choices.advance());
  }

  std::optional<Bounds> x;
  PerSlot<std::optional<Bounds>> state;

 private:
  static void consider(Bounds outcome, double seen, std::optional<Bounds>& nearest) {
    const auto distance = [&](Bounds b) {
      return ScalarLanes::nearest_double(excludes(b, seen) ? std::max(b.lo - seen, seen - b.hi)
                                                           : 0);
    };
    if (!nearest || distance(outcome) < distance(*nearest)) nearest = outcome;
  }
};

bool stays_at(const Work& work, std::size_t at) {
  Remark noted_already{};
  Envelope<ScalarLanes> ops(work.budgets, &noted_already);
  const Block& block = work.block;
  return Compare::contains(
      load_within(ops, block.x[at], radius_at(block.radius.x, at), work.budgets.param, false),
      block.new_x[at]);
}

}  // namespace

void run_on_single_lanes(const Work& work, program::Register k, std::size_t begin,
                         std::size_t end) {
  runner_for<ScalarLanes>(work.model.program->code[k].op)(work, k, begin, end);
}

void run_uniform(const StepModel& model, const Budgets& budgets, program::Register k,
                 Cells* cells) {
  static const Block none;
  Remark ignored{};
  run_on_single_lanes({model, budgets, none, 0, cells, &ignored}, k, 0, 1);
}

void judge_element(const Work& work, std::size_t i, Counts& counts) {
  const Block& block = work.block;
  const std::size_t at = work.first + i;
  const Allowed allowed(work, i);
  const Remark remark = work.remarks[i];
  std::optional<NearestOutcomes> nearest;
  if (remark.has_an_open_choice) nearest.emplace(work, i);

  const double seen = block.new_x[at];
  const bool is_known = allowed.x.lo <= allowed.x.hi;
  const bool param_outside =
      excludes(allowed.x, seen) || (nearest && is_known && excludes(nearest->x.value(), seen));
  bool outside = param_outside, is_all_known = is_known;
  Compare::write({allowed.x.lo, allowed.x.hi}, block.allowed_x, at);
  if (block.carried.lo != nullptr)
    Compare::write({allowed.carried.lo, allowed.carried.hi}, block.carried, at);
  if (!param_outside && is_known)
    add_to_bias(work.budgets, block, at, work.tile->unstored[i], counts.bias);
  for (const Slot slot : kSlots) {
    if (!work.model.program->new_state[slot]) continue;
    Bounds state = allowed.state(slot);
    is_all_known &= state.lo <= state.hi;
    if (const double* const shown = block.after[slot]) {
      if (nearest && state.lo <= state.hi && excludes(nearest->state[slot].value(), shown[at]))
        state = nearest->state[slot].value();
      outside |= excludes(state, shown[at]);
    }
    Compare::write({state.lo, state.hi}, block.state[slot], at);
  }
  // A doubt in a branch that is not taken leaves everything known.
  if (remark.has_a_doubt && !is_all_known) ++counts.doubts[remark.first_doubt];
  Compare::count(work, i, is_known ? 1 : 0, stays_at(work, at) ? 1 : 0, param_outside ? 1 : 0,
                 outside ? 1 : 0, counts);
}

Counts judge_on_single_lanes(const StepModel& model, const Block& block) {
  return judge_tiles<ScalarLanes>(model, block);
}

void add_on_single_lanes(const StepModel& model, const Block& block, std::size_t stage,
                         TermSums& sums) {
  add_tiles<ScalarLanes>(model, block, stage, sums);
}

}  // namespace truestep::oracle
