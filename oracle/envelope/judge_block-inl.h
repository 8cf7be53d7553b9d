// Runs the template over a block and compares what it allows with what was seen.
// Included once per target, after the primitives and the template.

/// The envelope of one step of L::kSize neighbouring elements.
template <class L>
struct LaneStep {
  using I = typename Envelope<L>::I;
  using M = typename L::M;

  Envelope<L> ops;
  // Each starts as a copy: NEON's vectors cannot be default-constructed by the containers' code,
  // which is not compiled for the target.
  I old_x{L::set(0), L::set(0)};
  I x = old_x;
  PerSlot<I> state{{old_x, old_x, old_x, old_x, old_x, old_x, old_x}};

  TRUESTEP_INLINE LaneStep(const StepModel& model, const Block& block, std::size_t i,
                           PerDoubt<std::uint64_t>& doubts, double sign_choice)
      : ops(model.budgets, doubts) {
    ops.sign_choice = sign_choice;
    HWY_UNROLL(5)
    for (const Slot slot : kElementSlots) {
      const Range& hidden = block.state[slot];
      const Storage& storage = model.budgets.state[slot];
      if (hidden.lo == nullptr) continue;
      state[slot] = block.before[slot] != nullptr
                        ? load(block.before[slot], block.radius.before[slot], i, storage,
                               is_never_negative(slot))
                        : ops.reload({L::load(hidden.lo + i), L::load(hidden.hi + i)}, storage);
    }
    old_x = load(block.x, block.radius.x, i, model.budgets.param);
    const I grad = load(block.grad, block.radius.grad, i, model.budgets.grad);
    if constexpr (L::kSize == 1) {
      if (block.carried.lo != nullptr) {
        step_with_a_hidden_part(model, block, i, grad);
        allow_for_printing(block, i);
        return;
      }
    }
    x = update(ops, model.k, old_x, grad, ops.spread(model.norm2), state);
    if constexpr (L::kSize == 1) allow_for_printing(block, i);
  }

  TRUESTEP_INLINE I load(const double* values, const double* radius, std::size_t i,
                         const Storage& storage, bool never_negative = false) {
    if constexpr (L::kSize == 1) {
      return load_within(ops, values[i], radius_at(radius, i), storage, never_negative);
    } else {
      return ops.load(L::load(values + i), storage);
    }
  }

  /// A hidden part of the parameter is finer than any radius, so it is not followed.
  TRUESTEP_INLINE void allow_for_printing(const Block& block, std::size_t i) {
    const double radius = radius_at(block.radius.new_x, i);
    if (radius != 0) x = widened_by(x, radius);
    if (block.carried.lo != nullptr && !is_stored_in_full(block, i)) {
      x = {kNaN, kNaN};
      carried = {kNaN, kNaN};
    }
    for (const Slot slot : kElementSlots) {
      if (const double* after = block.radius.after[slot])
        state[slot] = widened_by(state[slot], after[i]);
    }
  }

  /// The whole parameter after the step, if it has a hidden part.
  Bounds carried;
  void step_with_a_hidden_part(const StepModel& model, const Block& block, std::size_t i,
                               const I& grad) {
    const Budgets& b = model.budgets;
    const Bounds before = hidden_before(b, {block.carried.lo[i], block.carried.hi[i]}, block.x[i]);
    ops.hidden_x = before;
    update(ops, model.k, visible_or_hidden(old_x, before), grad, ops.spread(model.norm2), state);
    const HiddenStore stored = store_with_a_hidden_part(ops, b, block.x[i], before, block.new_x[i]);
    x = ops.spread(stored.visible);
    carried = stored.carried;
  }

  static TRUESTEP_INLINE M known(const I& a) { return L::at_most(a.lo, a.hi); }
  static TRUESTEP_INLINE M contains(const I& a, typename L::V seen) {
    return L::both(L::at_most(a.lo, seen), L::at_most(seen, a.hi));
  }
  /// A NaN that is seen lies outside every known interval.
  static TRUESTEP_INLINE M excludes(const I& a, typename L::V seen) {
    return L::unless(known(a), contains(a, seen));
  }
  static TRUESTEP_INLINE void write(const I& a, const Range& to, std::size_t i) {
    L::store(a.lo, to.lo + i);
    L::store(a.hi, to.hi + i);
  }
};

/// An uncertain sign allows up to three steps, and nothing between them. Returns the lanes whose
/// parameter took none, one bit each. This is rare, so it is done one element at a time.
inline HWY_NOINLINE unsigned between_signs(const StepModel& model, const Block& block,
                                           std::size_t first, unsigned lanes) {
  using Step = LaneStep<ScalarLanes>;
  PerDoubt<std::uint64_t> counted_already;
  for (unsigned lane = 0; (lanes >> lane) != 0; ++lane) {
    for (double choice = -1; choice <= 1 && ((lanes >> lane) & 1U) != 0; ++choice) {
      const Step step(model, block, first + lane, counted_already, choice);
      if (!Step::excludes(step.x, block.new_x[first + lane])) lanes &= ~(1U << lane);
    }
  }
  return lanes;
}

/// Judges whole vectors from element i on, and returns the first element left over.
template <class L>
HWY_NOINLINE std::size_t judge_vectors(const StepModel& model, const Block& block, std::size_t i,
                                       Counts& counts) {
  using Step = LaneStep<L>;
  for (; block.size - i >= L::kSize; i += L::kSize) {
    const Step step(model, block, i, counts.doubts, kNaN);
    const auto seen = L::load(block.new_x + i);
    unsigned param_outside = L::bits(Step::excludes(step.x, seen));
    if (L::any(step.ops.uncertain_sign)) {
      param_outside |= between_signs(model, block, i, L::bits(step.ops.uncertain_sign));
    }
    unsigned outside = param_outside;
    Step::write(step.x, block.allowed_x, i);
    if constexpr (L::kSize == 1) {
      if (block.carried.lo != nullptr)
        Step::write({step.carried.lo, step.carried.hi}, block.carried, i);
      if (param_outside == 0 && Step::known(step.x))
        add_to_bias(model.budgets, block, i, step.ops.unstored, counts.bias);
    }
    HWY_UNROLL(5)
    for (const Slot slot : kElementSlots) {
      if (block.state[slot].lo == nullptr) continue;
      Step::write(step.state[slot], block.state[slot], i);
      if (block.after[slot] == nullptr) continue;
      outside |= L::bits(Step::excludes(step.state[slot], L::load(block.after[slot] + i)));
    }

    const unsigned known = L::bits(Step::known(step.x));
    const unsigned still = known & L::bits(Step::contains(step.old_x, seen));
    counts.judged += std::popcount(known | outside);
    counts.moved += std::popcount(known & ~still);
    if (still != 0 && block.radius.x == nullptr) {
      const auto pushed =
          L::unless(Step::excludes(step.ops.push, L::set(0)), step.ops.near_the_box);
      counts.stalled += std::popcount(still & ~outside & L::bits(pushed));
    }
    if (HWY_LIKELY(outside == 0)) continue;
    counts.outside += std::popcount(outside);
    counts.param_outside += std::popcount(param_outside);
    counts.outside_and_still += std::popcount(param_outside & still);
    counts.lowest_outside = std::min(counts.lowest_outside, i + std::countr_zero(outside));
    counts.highest_outside = i + std::bit_width(outside) - 1;
  }
  return i;
}
