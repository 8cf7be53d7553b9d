#include "truestep/oracle/judge/run_envelope.h"

#include "truestep/oracle/judge/tensor_model.h"
#include "truestep/oracle/trace/formats.h"
#include "truestep/rules/error.h"

namespace truestep::oracle {

RunEnvelope::RunEnvelope(Rule rule, Format format, std::size_t size)
    : rule_(std::move(rule)),
      axes_(active_axes(rule_)),
      arithmetic_(declared_arithmetic(rule_, format, size)),
      budgets_(arithmetic_),
      allowed_{std::vector<double>(size), std::vector<double>(size)} {
  axes_.eps = rule_.axes.eps;  // a later step may have an eps
  if (!rule_.profile.stores_plainly()) {
    throw Unsupported("a live run has a bound only for a plain rounding to nearest");
  }
  if (!rule_.set.is_element_wise()) {
    throw Unsupported("there is no rounding bound for a set other than a box");
  }
  for (const Slot slot : kSlots) {
    const Bounds start = initial_state(slot, rule_.axes, rule_.settings, arithmetic_);
    state_[slot] = {std::vector(size, start.lo), std::vector(size, start.hi)};
  }
}

Range RunEnvelope::step(const Settings& settings, std::span<const double> x,
                        std::span<const double> grad) {
  if (x.size() != allowed_.lo.size() || grad.size() != x.size()) {
    throw InputError("the tensors do not have the size that the run began with");
  }
  ++steps_;
  const reference::Plan plan = reference::plan_step(rule_, axes_, settings, steps_, steps_ == 1);
  ScalarEnvelope algebra(arithmetic_);
  StepModel model{budgets_, reference::coefficients(algebra, rule_, settings, plan), {}};

  // Nothing is judged here, so x also stands in for the result.
  Block block{.size = x.size(),
              .grad = grad.data(),
              .x = x.data(),
              .new_x = x.data(),
              .allowed_x = allowed_.range()};
  for (const Slot slot : kSlots) {
    if (keeps(axes_, slot)) block.state[slot] = state_[slot].range();
  }
  if (axes_.accumulator == Accumulator::norm) model.norm2 = norm_of_block(model, block);
  block_judge("")(model, block);
  return block.allowed_x;
}

}  // namespace truestep::oracle
