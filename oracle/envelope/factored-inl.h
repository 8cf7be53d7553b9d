// Adafactor's template over intervals, for a block that is a whole tensor. Scalar code only.

class FactoredEnvelope : public Envelope<ScalarLanes> {
 public:
  FactoredEnvelope(const Budgets& budgets, PerDoubt<std::uint64_t>& doubts)
      : Envelope(budgets, doubts), arithmetic_(budgets.arithmetic), doubts_(doubts) {}

  /// Of terms that are not negative. The sum may also be taken as a norm, and squared again.
  I mean(const char* /*over*/, const std::vector<I>& terms) {
    const auto count = static_cast<double>(terms.size());
    Bounds sum;
    for (const I& term : terms) sum = {sum.lo + term.lo, sum.hi + term.hi};
    if (sum.hi > arithmetic_.limit()) {
      ++doubts_[Doubt::overflow];
      return {kNaN, kNaN};
    }
    const double roundings = std::min(count, arithmetic_.sum_depth) +
                             4 * arithmetic_.root_roundings + 2 * arithmetic_.division_roundings +
                             3;
    const Bounds b = widened(sum, roundings, arithmetic_.unit(), count + 1);
    const double lo = b.lo / count - arithmetic_.tiny();
    return {lo < 0 ? 0 : lo, b.hi / count + arithmetic_.tiny()};
  }

  /// A gradient of zero adds nothing, whatever its divisor is, unless the result is NaN.
  I square_for_the_mean(const I& d, const I& g) { return g.lo == 0 && g.hi == 0 ? g : square(d); }

 private:
  const Arithmetic& arithmetic_;
  PerDoubt<std::uint64_t>& doubts_;
};

inline Counts judge_factored(const StepModel& model, const Block& block) {
  using I = FactoredEnvelope::I;
  using Step = LaneStep<ScalarLanes>;
  const reference::FactoredPlan& plan = *model.factored;
  const Budgets& budgets = model.budgets;
  Counts counts{.total = block.size};
  FactoredEnvelope ops(budgets, counts.doubts);
  std::vector<I> x, g;
  for (std::size_t i = 0; i < block.size; ++i) {
    x.push_back(load_printed(ops, block.x[i], reach_at(block.reach.x, i), budgets.param));
    g.push_back(load_printed(ops, block.grad[i], reach_at(block.reach.grad, i), budgets.grad));
  }
  PerSlot<std::vector<I>> state;
  for (const Slot slot : kSlots) {
    const Range& hidden = block.state[slot];
    for (std::size_t i = 0; i < block.state_size[slot]; ++i) {
      state[slot].push_back(block.before[slot] != nullptr
                                ? load_printed(ops, block.before[slot][i],
                                               reach_at(block.reach.before[slot], i),
                                               budgets.state[slot], is_never_negative(slot))
                                : ops.reload({hidden.lo[i], hidden.hi[i]}, budgets.state[slot]));
    }
  }
  ScalarEnvelope algebra(budgets.arithmetic);
  reference::FactoredStep(algebra, ops, plan, state).take(x, g);
  for (const Slot slot : kSlots) {
    for (std::size_t i = 0; i < state[slot].size(); ++i) {
      state[slot][i] = as_printed(state[slot][i], reach_at(block.reach.after[slot], i));
      Step::write(state[slot][i], block.state[slot], i);
    }
  }

  for (std::size_t i = 0; i < block.size; ++i) {
    const double seen = block.new_x[i];
    // One 0/0 reaches every element through the root mean square.
    if (std::isnan(seen) && counts.doubts[Doubt::zero_divisor] > 0) x[i] = {kNaN, kNaN};
    x[i] = as_printed(x[i], reach_at(block.reach.new_x, i));
    Step::write(x[i], block.allowed_x, i);
    const bool param_outside = Step::excludes(x[i], seen);
    const bool outside = param_outside || std::ranges::any_of(kSlots, [&](Slot slot) {
                           const std::size_t at = state_index(model, slot, i);
                           return block.after[slot] != nullptr &&
                                  Step::excludes(state[slot][at], block.after[slot][at]);
                         });
    const bool still = Step::known(x[i]) && seen == block.x[i];
    counts.judged += Step::known(x[i]) || outside ? 1 : 0;
    counts.moved += Step::known(x[i]) && !still ? 1 : 0;
    counts.stalled += still && !outside && block.grad[i] != 0 ? 1 : 0;
    if (!outside) continue;
    ++counts.outside;
    counts.param_outside += param_outside ? 1 : 0;
    counts.outside_and_still += param_outside && still ? 1 : 0;
    counts.lowest_outside = std::min(counts.lowest_outside, i);
    counts.highest_outside = i;
  }
  return counts;
}
