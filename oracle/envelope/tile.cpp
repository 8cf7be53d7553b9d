#include "truestep/oracle/envelope/tile.h"

#include <cmath>
#include <utility>

namespace truestep::oracle {

using program::Op;

Bounds Choices::pick(Bounds open) {
  if (met_ == made_.size()) return open;
  Choice& choice = made_[met_++];
  choice.last = open.hi - open.lo;
  return {open.lo + choice.taken, open.lo + choice.taken};
}

bool Choices::advance() {
  for (; met_ > 0; made_[--met_].taken = 0) {
    Choice& choice = made_[met_ - 1];
    choice.taken += 1;
    if (choice.taken > choice.last) continue;
    met_ = 0;
    return true;
  }
  return false;
}

void Tile::prepare(const StepModel& model) {
  const program::Program& program = *model.program;
  const std::size_t arrays = 4 * (program.code.size() - program.once.size());
  memory_.resize(std::max(memory_.size(), arrays * kTileSize));
  double* next = memory_.data();
  const auto array = [&] { return std::exchange(next, next + kTileSize); };

  cells.assign(program.code.size(), {});
  is_done.assign(program.code.size(), 0);
  for (program::Register k = 0; k < program.code.size(); ++k) {
    const program::Instruction& instruction = program.code[k];
    const Op op = instruction.op;
    if (instruction.is_uniform || is_scalar(op)) continue;
    const bool is_rounded =
        op == Op::keep && model.budgets.state[static_cast<Slot>(instruction.index)].narrower;
    is_done[k] = (op == Op::keep && !is_rounded) ||
                 (op == Op::whole_parameter && !model.budgets.arithmetic.carries());
    cells[k] = is_done[k] != 0 ? cells[instruction[0]] : Cells{array(), array()};
    if (op >= Op::begin_sum && op < Op::end_sum) cells[k].size = array();
    for (const Slot slot : kSlots) {
      if (program.new_state[slot] == k)
        stored[slot] = is_rounded ? Cells{array(), array()} : cells[k];
    }
  }
}

Tile& prepared_tile(const StepModel& model) {
  thread_local Tile tile;
  tile.prepare(model);
  return tile;
}

void add_terms(const StepModel& model, const Tile& tile, const program::Term& term,
               std::size_t first, std::size_t size, TermSums& sums) {
  const formula::Reduction& reduction = model.formula.reductions[term.reduction];
  std::vector<TermSum>& own = sums.reductions[term.reduction];
  const Cells& values = tile.cells[term.undivided.value_or(term.value)];
  const Cells* const numerator = term.numerator ? &tile.cells[*term.numerator] : nullptr;
  for (std::size_t i = 0; i < size; ++i) {
    if (reduction.of_terms != formula::kElement && !model.grid.leads(reduction.of_terms, first + i))
      continue;
    const bool may_be_nan = tile.has_lost(term.dropped, i);
    if (!may_be_nan && numerator != nullptr && numerator->lo[i] == 0 && numerator->hi[i] == 0) {
      sums.may_spread_nan |= std::isnan(values.lo[i]);
    } else {
      own[own.size() == 1 ? 0 : model.grid.index(reduction.of_result, first + i)].add(
          may_be_nan ? Bounds{kNaN, kNaN} : Bounds{values.lo[i], values.hi[i]});
    }
  }
}

}  // namespace truestep::oracle
