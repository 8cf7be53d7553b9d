#include "truestep/oracle/judge/quantised_state.h"

#include <algorithm>

#include "truestep/oracle/envelope/codes.h"
#include "truestep/oracle/judge/dense_matrices.h"
#include "truestep/oracle/judge/shown_arrays.h"
#include "truestep/oracle/judge/trial.h"

namespace truestep::oracle {
namespace {

/// Runs the step again with the stored state in the place of the computed one.
Counts step_as_stored(const TensorModel& model, StepModel step, const Block& stored,
                      const Target& target) {
  auto program = std::make_shared<program::Program>(*step.program);
  std::vector<program::Instruction>& code = program->code;
  for (program::Register k = 0; k < code.size(); ++k) {
    const auto slot = static_cast<Slot>(code[k].index);
    if (code[k].op != program::Op::state || !model.is_quantised(slot)) continue;
    if (const auto kept = program->new_state[slot]; kept && *kept > k) code[*kept].in = {{k}};
  }
  step.program = std::move(program);
  Trial again(stored);
  const Counts counts = target.judge(step, again.block);
  std::copy_n(again.block.allowed_x.lo, stored.size, stored.allowed_x.lo);
  std::copy_n(again.block.allowed_x.hi, stored.size, stored.allowed_x.hi);
  return counts;
}

std::vector<bool> outside_in(const Block& block) {
  std::vector<bool> is_outside(block.size);
  for_each_shown(block, [&](const ShownArray& array) {
    for (std::size_t i = 0; i < array.size; ++i) {
      if (array.is_outside(i)) is_outside[i] = true;
    }
  });
  return is_outside;
}

}  // namespace

Counts QuantisedSteps::judge(const TensorModel& model, const StepModel& step, const Block& block,
                             const Target& target, bool is_first) {
  const Codec& codec = model.codec().value();
  const CodecSlip slip = model.tensor().quirks.codec;
  Block unquantised = block;
  for (const Slot slot : kSlots) {
    if (model.is_quantised(slot))
      unquantised.after[slot] = unquantised.radius.after[slot] = nullptr;
  }
  Counts counts = judge_with_dense_matrices(step, unquantised, target);
  for (const Slot slot : kSlots) {
    if (!model.is_quantised(slot)) continue;
    const Range& range = block.state[slot];
    if (step.sums != nullptr && step.sums->may_spread_nan && block.after[slot] != nullptr) {
      for (std::size_t i = 0; i < block.size; ++i) {
        if (std::isnan(block.after[slot][i])) range.lo[i] = range.hi[i] = kNaN;
      }
    }
    scales_[slot].resize(codec.blocks_in(block.size));
    CodeEnvelope(codec, model.formula().state[slot].is_never_negative, model.arithmetic(), slip)
        .store(range, block.size, block.after[slot], scales_[slot], is_first);
    const double* const radius = block.radius.after[slot];
    for (std::size_t i = 0; radius != nullptr && i < block.size; ++i) {
      range.lo[i] -= radius[i];
      range.hi[i] += radius[i];
    }
  }
  if (slip == CodecSlip::steps_as_stored) counts = step_as_stored(model, step, unquantised, target);
  const std::vector<bool> is_outside = outside_in(block), was_outside = outside_in(unquantised);
  for (std::size_t i = 0; i < block.size; ++i) {
    if (!is_outside[i] || was_outside[i]) continue;
    counts.add(
        {.judged = std::isnan(block.allowed_x.lo[i]) ? 1U : 0U, .outside = 1, .lowest_outside = 0},
        i);
  }
  counts.outside = std::min(counts.outside, counts.judged);  // an open choice may have counted it
  return counts;
}

}  // namespace truestep::oracle
