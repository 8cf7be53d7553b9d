#include "truestep/oracle/judge/run_envelope.h"

#include "truestep/oracle/judge/reductions.h"
#include "truestep/oracle/trace/formats.h"
#include "truestep/rules/error.h"

namespace truestep::oracle {

RunEnvelope::RunEnvelope(Rule rule, Format format, std::size_t size)
    : rule_(std::move(rule)),
      formula_(formula::formula_of(rule_)),
      facts_{formula_->grid_for({size}), format},
      run_(for_a_run(*formula_, rule_, rule_.settings, ~formula::bit(Setting::momentum), &facts_)),
      budgets_(declared_arithmetic(rule_, format, size)),
      allowed_{std::vector<double>(size), std::vector<double>(size)} {
  if (!rule_.profile.stores_plainly() || rule_.profile.codec) {
    throw Unsupported("a live run has a bound only for a plain rounding to nearest");
  }
  if (!rule_.set.is_element_wise()) {
    throw Unsupported("there is no rounding bound for a set other than a box");
  }
  for (const Slot slot : kSlots) {
    if (!formula::has(run_.kept, slot)) continue;
    const Bounds start = initial_state(slot, rule_, rule_.settings, budgets_.arithmetic);
    state_[slot] = {std::vector(size, start.lo), std::vector(size, start.hi)};
  }
}

Range RunEnvelope::step(const Settings& settings, std::span<const double> x,
                        std::span<const double> grad) {
  if (x.size() != allowed_.lo.size() || grad.size() != x.size()) {
    throw InputError("the tensors do not have the size that the run began with");
  }
  ++steps_;
  // Nothing is judged here, so x also stands in for the result.
  Block block{.size = x.size(),
              .grad = grad.data(),
              .x = x.data(),
              .new_x = x.data(),
              .allowed_x = allowed_.range()};
  for (const Slot slot : kSlots) {
    if (formula::has(run_.kept, slot)) block.state[slot] = state_[slot].range();
  }
  const Target& target = target_named("");
  StepSums sums;
  Summand tensor{{budgets_,
                  *formula_,
                  for_a_step(*formula_, rule_, run_, settings, steps_, facts_),
                  {settings, steps_, facts_}},
                 &sums,
                 [&](const auto& visit) { visit(block); }};
  reduce_step({&tensor, 1}, target);
  target.judge(tensor.model, block);
  return block.allowed_x;
}

}  // namespace truestep::oracle
