// Compares what a program allows with what was seen. Included once per target, after pass-inl.h.

template <class L>
struct Comparison {
  using I = typename Envelope<L>::I;
  using M = typename L::M;

  static TRUESTEP_INLINE I get(const Cells& from, std::size_t i) {
    return {L::load(from.lo + i), L::load(from.hi + i)};
  }
  static TRUESTEP_INLINE M known(const I& a) { return L::at_most(a.lo, a.hi); }
  static TRUESTEP_INLINE M contains(const I& a, typename L::V seen) {
    return L::both(L::at_most(a.lo, seen), L::at_most(seen, a.hi));
  }
  /// A NaN that is seen lies outside every known interval.
  static TRUESTEP_INLINE M excludes(const I& a, typename L::V seen) {
    return L::unless(known(a), contains(a, seen));
  }
  static TRUESTEP_INLINE void write(const I& a, const Range& to, std::size_t at) {
    L::store(a.lo, to.lo + at);
    L::store(a.hi, to.hi + at);
  }

  /// The lanes in which a step was asked for, beside decay and away from the box.
  static TRUESTEP_INLINE unsigned pushed(const Work& work, std::size_t i) {
    const program::Program& program = *work.model.program;
    I push{L::set(0), L::set(0)};
    for (const program::Register term : program.pushes)
      push = {push.lo + get(work.cells[term], i).lo, push.hi + get(work.cells[term], i).hi};
    if (!program.box) return L::bits(excludes(push, L::set(0)));
    const program::Instruction& clamp = program.code[*program.box];
    const I x = get(work.cells[clamp[0]], i);
    const M is_near = L::either(L::at_most(x.lo, L::set(work.model.shared[clamp[1]].scalar.hi)),
                                L::at_most(L::set(work.model.shared[clamp[2]].scalar.lo), x.hi));
    return L::bits(L::unless(excludes(push, L::set(0)), is_near));
  }

  /// Each of the masks has a bit for each lane.
  static TRUESTEP_INLINE void count(const Work& work, std::size_t i, unsigned is_known,
                                    unsigned is_unchanged, unsigned param_outside, unsigned outside,
                                    Counts& counts) {
    const unsigned still = is_known & is_unchanged;
    counts.judged += std::popcount(is_known | outside);
    counts.moved += std::popcount(is_known & ~still);
    if (still != 0 && work.block.radius.x == nullptr)
      counts.stalled += std::popcount(still & ~outside & pushed(work, i));
    if (HWY_LIKELY(outside == 0)) return;
    counts.outside += std::popcount(outside);
    counts.param_outside += std::popcount(param_outside);
    counts.outside_and_still += std::popcount(param_outside & still);
    counts.lowest_outside =
        std::min(counts.lowest_outside, work.first + i + std::countr_zero(outside));
    counts.highest_outside = work.first + i + std::bit_width(outside) - 1;
  }
};

/// Whole vectors take L, and the rest single lanes. So do inexact loads and unusual stores.
template <class L>
void run_tile(const Work& work, std::span<const program::Register> code, std::size_t size) {
  using program::Op;
  Tile& tile = *work.tile;
  tile.remarks = {};
  const bool is_plain = work.budgets.stores_plainly && work.block.is_exact;
  for (const program::Register k : code) {
    if (tile.is_done[k] != 0) continue;
    const Op op = work.model.program->code[k].op;
    const bool touches_memory =
        op <= Op::state || op == Op::keep || op == Op::store_param || op == Op::new_parameter;
    const std::size_t in_vectors = is_plain || !touches_memory ? size - size % L::kSize : 0;
    if (in_vectors > 0) runner_for<L>(op)(work, k, 0, in_vectors);
    if (in_vectors < size) run_on_single_lanes(work, k, in_vectors, size);
    tile.is_done[k] = op == Op::spread || op == Op::exact || op == Op::total;
  }
}

template <class L>
Counts judge_tiles(const StepModel& model, const Block& block) {
  using Compare = Comparison<L>;
  const program::Program& program = *model.program;
  Tile& tile = prepared_tile(model);
  Counts counts{.total = block.size};
  std::array<Slot, kSlots.size()> kept{};
  Slot* end_of_kept = kept.data();
  for (const Slot slot : kSlots) {
    if (program.new_state[slot]) *end_of_kept++ = slot;
  }
  const bool is_plain = model.budgets.stores_plainly && block.is_exact &&
                        !(model.sums != nullptr && model.sums->may_spread_nan);
  for (std::size_t first = 0; first < block.size; first += kTileSize) {
    const std::size_t size = std::min(kTileSize, block.size - first);
    const Work work{model, model.budgets, block, first, tile.cells.data(), tile.remarks.data(),
                    &tile};
    run_tile<L>(work, program.update, size);
    const Cells new_x = tile.cells[program.new_x], old_x = tile.cells[program.parameter];
    for (std::size_t i = 0; i < size; i += L::kSize) {
      std::uint64_t remarks = 0;
      std::memcpy(&remarks, &tile.remarks[i], L::kSize);
      if (HWY_UNLIKELY(!is_plain || remarks != 0 || size - i < L::kSize)) {
        for (std::size_t one = i; one < std::min(size, i + L::kSize); ++one)
          judge_element(work, one, counts);
        continue;
      }
      const std::size_t at = first + i;
      const auto seen = L::load(block.new_x + at);
      const auto allowed = Compare::get(new_x, i);
      Compare::write(allowed, block.allowed_x, at);
      const unsigned param_outside = L::bits(Compare::excludes(allowed, seen));
      unsigned outside = param_outside;
      for (const Slot* slot = kept.data(); slot != end_of_kept; ++slot) {
        const auto state = Compare::get(tile.stored[*slot], i);
        Compare::write(state, block.state[*slot], at);
        if (block.after[*slot] != nullptr)
          outside |= L::bits(Compare::excludes(state, L::load(block.after[*slot] + at)));
      }
      Compare::count(work, i, L::bits(Compare::known(allowed)),
                     L::bits(Compare::contains(Compare::get(old_x, i), seen)), param_outside,
                     outside, counts);
    }
  }
  return counts;
}

template <class L>
void add_tiles(const StepModel& model, const Block& block, std::size_t stage, TermSums& sums) {
  const program::Stage& own = model.program->stages[stage];
  Tile& tile = prepared_tile(model);
  for (std::size_t first = 0; first < block.size; first += kTileSize) {
    const std::size_t size = std::min(kTileSize, block.size - first);
    run_tile<L>({model, model.budgets, block, first, tile.cells.data(), tile.remarks.data(), &tile},
                own.code, size);
    for (const program::Term& term : own.terms)
      add_terms(model, tile, term, block.first + first, size, sums);
  }
}
