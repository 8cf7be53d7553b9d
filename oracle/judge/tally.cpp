#include "truestep/oracle/judge/tally.h"

#include <cmath>

#include "truestep/oracle/judge/shown_arrays.h"

namespace truestep::oracle {

void Errors::add(const TensorModel& model, std::size_t row, const Block& block,
                 const Counts& counts) {
  const TraceTensor& tensor = model.tensor();
  const std::int64_t step = tensor.step(row);
  if (counts.param_outside > 0) param_from = std::min(param_from, step);
  all_unchanged &= counts.outside_and_still == counts.param_outside;
  const auto& lr = tensor.columns[Setting::lr];
  all_not_finite_at_zero_lr &= (lr ? lr->values[row] : model.rule()[Setting::lr]) == 0;
  for_each_shown(block, [&](const ShownArray& array) {
    const auto is_open = [&] {  // nothing more is learnt from the array once it is not
      return all_not_finite_at_zero_lr ||
             (array.slot && (all_unchanged || step < state_from[*array.slot]));
    };
    for (std::size_t i = 0; i < array.size && is_open(); ++i) {
      if (!array.is_outside(i)) continue;
      all_not_finite_at_zero_lr &= !array.slot && !std::isfinite(array.seen[i]);
      if (!array.slot) continue;
      state_from[*array.slot] = std::min(state_from[*array.slot], step);
      all_unchanged &= array.before != nullptr && array.seen[i] == array.before[i];
    }
  });
}

void Errors::add(const Errors& other) {
  param_from = std::min(param_from, other.param_from);
  for (const Slot slot : kSlots)
    state_from[slot] = std::min(state_from[slot], other.state_from[slot]);
  all_unchanged &= other.all_unchanged;
  all_not_finite_at_zero_lr &= other.all_not_finite_at_zero_lr;
}

}  // namespace truestep::oracle
