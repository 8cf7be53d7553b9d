// Adafactor's template over intervals, for a block that is a whole tensor. Scalar code only.

class FactoredEnvelope : public Envelope<ScalarLanes> {
 public:
  FactoredEnvelope(const Budgets& budgets, PerDoubt<std::uint64_t>& doubts, Floor floor)
      : Envelope(budgets, doubts),
        arithmetic_(budgets.arithmetic),
        doubts_(doubts),
        floor_(floor) {}

  /// Whether an element that the root mean square leaves out may yet make all of it NaN.
  bool may_spread_nan = false;
  /// As `hidden_x` and `unstored`, for each element: the template takes their sums in order.
  /// `all_hidden` is empty if the parameter has no hidden part.
  std::vector<Bounds> all_hidden, all_unstored;

  Sum begin_sum(const I& x) {
    if (!all_hidden.empty()) hidden_x = all_hidden[all_unstored.size()];
    return Envelope::begin_sum(x);
  }
  I store_param(const I& a) {
    const I stored = Envelope::store_param(a);
    all_unstored.push_back(unstored);
    return stored;
  }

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
  I square_for_the_mean(const I& d, const I& g) {
    if (g.lo != 0 || g.hi != 0) return square(d);
    may_spread_nan |= std::isnan(d.lo);
    return g;
  }

  /// Before the divisors are formed, this is V = col row/level. Afterwards it divides by the root
  /// of V, which may be two factors: the larger can then flush a product that the smaller
  /// magnifies.
  I ratio(ScalarEnvelope::Factor f, const I& n, const I& divisor) {
    if (has_divisors_) {
      f.underflow *= std::sqrt(largest_factor_);
      f.headroom /= std::sqrt(largest_factor_);
    } else if (floor_ == Floor::added && divisor.lo > 0) {
      largest_factor_ = std::max({largest_factor_, f.hi, n.hi / divisor.lo});
    }
    return Envelope::ratio(f, n, divisor);
  }
  I let_divisor(const I& h) {
    has_divisors_ = true;
    return h;
  }

 private:
  const Arithmetic& arithmetic_;
  PerDoubt<std::uint64_t>& doubts_;
  Floor floor_;
  bool has_divisors_ = false;
  double largest_factor_ = 1;
};

inline Counts judge_factored(const StepModel& model, const Block& block) {
  using I = FactoredEnvelope::I;
  using Step = LaneStep<ScalarLanes>;
  const reference::FactoredPlan& plan = *model.factored;
  const Budgets& budgets = model.budgets;
  Counts counts{.total = block.size};
  FactoredEnvelope ops(budgets, counts.doubts, plan.axes.floor);
  std::vector<I> x, g;
  for (std::size_t i = 0; i < block.size; ++i) {
    x.push_back(load_within(ops, block.x[i], radius_at(block.radius.x, i), budgets.param));
    g.push_back(load_within(ops, block.grad[i], radius_at(block.radius.grad, i), budgets.grad));
    if (block.carried.lo == nullptr) continue;
    const Bounds before =
        hidden_before(budgets, {block.carried.lo[i], block.carried.hi[i]}, block.x[i]);
    ops.all_hidden.push_back(before);
    x[i] = radius_at(block.radius.x, i) == 0 ? visible_or_hidden(x[i], before) : I{kNaN, kNaN};
  }
  PerSlot<std::vector<I>> state;
  for (const Slot slot : kSlots) {
    const Range& hidden = block.state[slot];
    for (std::size_t i = 0; i < block.state_size[slot]; ++i) {
      state[slot].push_back(block.before[slot] != nullptr
                                ? load_within(ops, block.before[slot][i],
                                              radius_at(block.radius.before[slot], i),
                                              budgets.state[slot], is_never_negative(slot))
                                : ops.reload({hidden.lo[i], hidden.hi[i]}, budgets.state[slot]));
    }
  }
  ScalarEnvelope algebra(budgets.arithmetic);
  reference::FactoredStep(algebra, ops, plan, state).take(x, g);
  for (const Slot slot : kSlots) {
    for (std::size_t i = 0; i < state[slot].size(); ++i) {
      if (ops.may_spread_nan && slot == Slot::m && block.after[slot] != nullptr &&
          std::isnan(block.after[slot][i]))
        state[slot][i] = {kNaN, kNaN};
      state[slot][i] = widened_by(state[slot][i], radius_at(block.radius.after[slot], i));
      Step::write(state[slot][i], block.state[slot], i);
    }
  }

  for (std::size_t i = 0; i < block.size; ++i) {
    const double seen = block.new_x[i];
    ops.unstored = ops.all_unstored[i];
    if (block.carried.lo != nullptr) {
      HiddenStore stored = store_with_a_hidden_part<Envelope<ScalarLanes>>(ops, budgets, block.x[i],
                                                                           ops.all_hidden[i], seen);
      if (!is_stored_in_full(block, i)) stored = {{kNaN, kNaN}, {kNaN, kNaN}};
      x[i] = FactoredEnvelope::spread(stored.visible);
      Step::write(FactoredEnvelope::spread(stored.carried), block.carried, i);
    }
    if (ops.may_spread_nan && std::isnan(seen)) x[i] = {kNaN, kNaN};
    x[i] = widened_by(x[i], radius_at(block.radius.new_x, i));
    Step::write(x[i], block.allowed_x, i);
    const bool param_outside = Step::excludes(x[i], seen);
    if (!param_outside && Step::known(x[i]))
      add_to_bias(budgets, block, i, ops.unstored, counts.bias);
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
