// Runs a program's instructions over a tile of intervals. Included once per target, after the
// primitives.

/// One instruction, on L::kSize elements at a time.
template <class L, program::Op kOp>
class Runner {
  using Op = program::Op;
  using Ops = GeneralEnvelope<L>;
  using I = typename Ops::I;

 public:
  static void run(const Work& work, program::Register k, std::size_t begin, std::size_t end) {
    // Of a copy, the compiler keeps in registers what the loop reads.
    const std::conditional_t<L::kSize == 1 || kOp == Op::keep, const Budgets&, Budgets> budgets =
        work.budgets;
    Runner runner(work, budgets, k);
    for (std::size_t i = begin; i < end; i += L::kSize) {
      runner.ops_.remarks = work.remarks + i;
      put(runner.result(i), runner.out_, i);
    }
    work.cells[k].error = runner.out_.error;
  }

  static TRUESTEP_INLINE I get(const Cells& from, std::size_t i) {
    return {L::load(from.lo + i), L::load(from.hi + i)};
  }
  static TRUESTEP_INLINE void put(const I& a, const Cells& to, std::size_t i) {
    L::store(a.lo, to.lo + i);
    L::store(a.hi, to.hi + i);
  }

 private:
  // What the loop reads is copied here, where no store can change it.
  TRUESTEP_INLINE Runner(const Work& work, const Budgets& budgets, program::Register k)
      : work_(work),
        instruction_(work.model.program->code[k]),
        ops_(budgets, work.remarks),
        out_(work.cells[k]),
        a_(work.cells[operand(0)]),
        b_(work.cells[operand(1)]),
        c_(work.cells[operand(2)]),
        factor_(shared(0).factor),
        weight_(shared(0).weight),
        storage_(kOp == Op::state      ? work.model.old_state[slot()]
                 : kOp == Op::gradient ? work.budgets.grad
                                       : work.budgets.param),
        is_new_state_(kOp == Op::keep && work.model.program->new_state[slot()] == k) {
    const auto [plain, divisions, roots] = instruction_.roundings;
    const Arithmetic& arithmetic = work.budgets.arithmetic;
    if constexpr (kOp == Op::sum || kOp == Op::loosen) {
      error_ = slack(
          plain + divisions * arithmetic.division_roundings + roots * arithmetic.root_roundings,
          work.budgets.u, plain + 3);
    } else if constexpr (kOp == Op::end_long_sum) {
      const double u = arithmetic.scalar_unit();
      error_ = slack(plain, u, 0) - plain * slack(4, u, 0) / 4;
    }
  }

  [[nodiscard]] TRUESTEP_INLINE program::Register operand(std::size_t n) const {
    return n < instruction_.in.size() ? instruction_[n] : 0;
  }
  [[nodiscard]] TRUESTEP_INLINE const Shared& shared(std::size_t n) const {
    return work_.model.shared[operand(n)];
  }
  [[nodiscard]] TRUESTEP_INLINE Slot slot() const { return static_cast<Slot>(instruction_.index); }

  TRUESTEP_INLINE I result(std::size_t i) {
    // clang-format off
    if constexpr (kOp <= Op::reduction) return read(work_.first + i, i);
    else if constexpr (kOp == Op::spread) return Ops::spread(shared(0).scalar);
    else if constexpr (kOp == Op::exact) return Ops::spread({instruction_.number.value(), instruction_.number.value()});
    else if constexpr (kOp == Op::broadcast) return ops_.rounded(Ops::spread(shared(0).scalar));
    else if constexpr (kOp == Op::negate) return Ops::negate(get(a_, i));
    else if constexpr (kOp == Op::add) return ops_.add(get(a_, i), get(b_, i));
    else if constexpr (kOp == Op::mix) return ops_.mix(get(a_, i), get(b_, i));
    else if constexpr (kOp == Op::add_norm) return ops_.add_norm(get(a_, i), get(b_, i));
    else if constexpr (kOp == Op::rounded) return ops_.rounded(get(a_, i));
    else if constexpr (kOp == Op::square) return ops_.square(get(a_, i));
    else if constexpr (kOp == Op::ema) return ops_.ema(weight_, get(b_, i), get(c_, i));
    else if constexpr (kOp == Op::scale) return ops_.scale(factor_, get(b_, i));
    else if constexpr (kOp == Op::ratio) return ops_.ratio(factor_, get(b_, i), get(c_, i));
    else if constexpr (kOp == Op::root) return ops_.root(get(a_, i));
    else if constexpr (kOp == Op::power) return ops_.power(get(a_, i), shared(1).scalar);
    else if constexpr (kOp == Op::max) return Ops::max(get(a_, i), get(b_, i));
    else if constexpr (kOp == Op::clamp) return Ops::clamp(get(a_, i), shared(1).scalar, shared(2).scalar);
    else if constexpr (kOp == Op::sign) return chosen(Ops::sign(get(a_, i)));
    else if constexpr (kOp == Op::less) return chosen(Ops::less(get(a_, i), get(b_, i)));
    else if constexpr (kOp == Op::at_most) return chosen(Ops::at_most(get(a_, i), get(b_, i)));
    else if constexpr (kOp == Op::equal) return chosen(Ops::equal(get(a_, i), get(b_, i)));
    else if constexpr (kOp == Op::select) return Ops::select(get(a_, i), get(b_, i), get(c_, i));
    else if constexpr (kOp == Op::either) return Ops::either(get(a_, i), get(b_, i));
    else if constexpr (kOp == Op::begin_sum) return partial(ops_.begin_sum(get(a_, i)), i);
    else if constexpr (kOp == Op::subtract) return partial(ops_.subtract(sum_so_far(i), scaled(get(b_, i), push_scale_)), i);
    else if constexpr (kOp == Op::subtract_decay) return partial(ops_.subtract_decay(sum_so_far(i), get(b_, i)), i);
    else if constexpr (kOp == Op::end_sum) return ops_.end_sum(sum_so_far(i));
    else if constexpr (kOp == Op::end_long_sum) return ops_.end_long_sum(sum_so_far(i), instruction_.roundings.plain, error_);
    else if constexpr (kOp == Op::keep) return kept(i);
    else if constexpr (kOp == Op::store_param) return stored_parameter(i);
    else if constexpr (kOp == Op::new_parameter) return new_parameter(i);
    else if constexpr (kOp == Op::sum) return sum(i);
    else if constexpr (kOp == Op::product) return product(i);
    else if constexpr (kOp == Op::loosen) return Ops::loosen(get(a_, i), error_);
    else if constexpr (kOp == Op::whole_numbers) return Ops::whole_numbers(get(a_, i));
    else if constexpr (kOp == Op::abs) return Ops::abs(get(a_, i));
    else if constexpr (kOp == Op::raise) return ops_.elementary(instruction_, get(a_, i), get(b_, i));
    else return ops_.elementary(instruction_, get(a_, i), get(a_, i));
    // clang-format on
  }

  /// Element `at` of the block is element i of the tile.
  TRUESTEP_INLINE I read(std::size_t at, std::size_t i) {
    const Block& block = work_.block;
    const Budgets& budgets = work_.budgets;
    if constexpr (kOp == Op::gradient) {
      return loaded(block.grad, block.radius.grad, at, storage_, false);
    } else if constexpr (kOp == Op::state) {
      const auto& hidden = block.state[slot()];
      const I old = block.before[slot()] == nullptr
                        ? ops_.reload({L::load(hidden.lo + at), L::load(hidden.hi + at)}, storage_)
                        : loaded(block.before[slot()], block.radius.before[slot()], at, storage_,
                                 work_.model.formula.state[slot()].is_never_negative);
      if (storage_.largest == budgets.state[slot()].largest) return old;
      return ops_.in_range(old, Ops::size_of(old) * L::set(budgets.limit / storage_.largest));
    } else if constexpr (kOp == Op::total) {
      return Ops::spread(work_.model.sums->reductions[instruction_.index].total);
    } else if constexpr (kOp == Op::reduction) {
      const I value = gathered(block.first + at);
      return ops_.in_range(value, Ops::size_of(value));
    } else {
      const I visible =
          kOp == Op::parameter ? loaded(block.x, block.radius.x, at, storage_, false) : get(a_, i);
      if constexpr (L::kSize == 1) {
        if (budgets.arithmetic.carries()) return with_its_hidden_part(visible, at);
      }
      return visible;
    }
  }

  TRUESTEP_INLINE I loaded(const double* values, const double* radius, std::size_t at,
                           const Storage& storage, bool never_negative) {
    if constexpr (L::kSize == 1) {
      return load_within(ops_, values[at], radius_at(radius, at), storage, never_negative);
    } else {
      return ops_.load(L::load(values + at), storage);
    }
  }

  /// Only the parameter's own sum starts at the whole of it. Other lines may read either.
  [[nodiscard]] I with_its_hidden_part(const I& visible, std::size_t at) const {
    if (radius_at(work_.block.radius.x, at) != 0 || std::isnan(visible.lo)) return {kNaN, kNaN};
    const Bounds hidden = hidden_before(work_.budgets, work_.block, at);
    return kOp == Op::parameter ? Ops::either(visible, Ops::spread(hidden)) : Ops::spread(hidden);
  }

  [[nodiscard]] TRUESTEP_INLINE I gathered(std::size_t element) const {
    const std::vector<Bounds>& values = work_.model.sums->reductions[instruction_.index].values;
    if (values.size() == 1) return Ops::spread(values[0]);
    std::array<double, L::kSize> lo{}, hi{};
    for (std::size_t lane = 0; lane < L::kSize; ++lane) {
      const Bounds& own = work_.model.reduced_at(instruction_.index, element + lane);
      lo[lane] = own.lo;
      hi[lane] = own.hi;
    }
    return {L::load(lo.data()), L::load(hi.data())};
  }

  TRUESTEP_INLINE I chosen(const I& outcomes) {
    const auto is_open = L::less(outcomes.lo, outcomes.hi);
    if (HWY_LIKELY(!L::any(is_open))) return outcomes;
    if constexpr (L::kSize == 1) {
      if (work_.choices != nullptr)
        return Ops::spread(work_.choices->pick({outcomes.lo, outcomes.hi}));
    }
    const unsigned lanes = L::bits(is_open);
    for (std::size_t lane = 0; lane < L::kSize; ++lane) {
      if ((lanes >> lane & 1U) != 0) ops_.remarks[lane].has_an_open_choice = true;
    }
    return outcomes;
  }

  [[nodiscard]] TRUESTEP_INLINE typename Ops::Sum sum_so_far(std::size_t i) const {
    return {get(a_, i), L::load(a_.size + i), a_.error};
  }
  TRUESTEP_INLINE I partial(const typename Ops::Sum& sum, std::size_t i) {
    L::store(sum.magnitude, out_.size + i);
    out_.error = sum.error;
    return sum.exact;
  }
  static TRUESTEP_INLINE I scaled(const I& term, double by) {
    if (HWY_LIKELY(by == 1)) return term;
    return {term.lo * L::set(by), term.hi * L::set(by)};
  }

  TRUESTEP_INLINE I kept(std::size_t i) {
    const typename Ops::Kept state = ops_.keep(slot(), get(a_, i));
    // A start is kept too, before step 1.
    if (is_new_state_) put(state.stored, work_.tile->stored[slot()], i);
    return state.used;
  }

  TRUESTEP_INLINE I stored_parameter(std::size_t i) {
    I computed = get(a_, i);
    if (HWY_UNLIKELY(move_scale_ != 1)) {
      const auto x = L::load(work_.block.x + work_.first + i);
      const I move = scaled({computed.lo - x, computed.hi - x}, move_scale_);
      computed = {x + move.lo, x + move.hi};
    }
    if constexpr (L::kSize == 1) {
      const I unstored = ops_.unstored(computed);
      work_.tile->unstored[i] = {unstored.lo, unstored.hi};
    }
    return ops_.store_param(computed);
  }

  /// Later lines may read it as it was computed, or as it was stored.
  TRUESTEP_INLINE I new_parameter(std::size_t i) {
    if constexpr (L::kSize == 1) {
      if (work_.budgets.arithmetic.carries()) {
        const std::size_t at = work_.first + i;
        const I computed = ops_.rounded(get(a_, i));
        const Bounds whole =
            with_hiding_error(work_.budgets, work_.block, at, {computed.lo, computed.hi});
        return Ops::either(Ops::spread(whole), ops_.store_param(Ops::spread(whole)));
      }
    }
    return Ops::either(ops_.rounded(get(a_, i)), ops_.store_param(get(a_, i)));
  }

  TRUESTEP_INLINE I sum(std::size_t i) {
    typename Ops::Terms terms = Ops::no_terms();
    for (const program::Operand& term : instruction_.in)
      Ops::add_term(terms, get(work_.cells[term.from], i), term.role);
    return ops_.sum(terms, instruction_.roundings.plain, error_);
  }

  TRUESTEP_INLINE I product(std::size_t i) {
    typename Ops::Factors factors = Ops::first_factor(factor_);
    for (const program::Operand& factor : std::span(instruction_.in).subspan(1))
      ops_.add_factor(factors, get(work_.cells[factor.from], i), factor);
    return ops_.product(factors, factor_);
  }

  const Work& work_;
  const program::Instruction& instruction_;
  Ops ops_;
  Cells out_;
  const Cells a_, b_, c_;
  const ScalarEnvelope::Factor factor_;
  const ScalarEnvelope::Weight weight_;
  const Storage storage_;  ///< of what it loads
  const bool is_new_state_;
  // A rival scales the terms that are subtracted, or else the whole move.
  const double push_scale_ = work_.model.program->subtracts ? work_.model.step_scale : 1;
  const double move_scale_ = work_.model.program->subtracts ? 1 : work_.model.step_scale;
  double error_ = 0;
};

using RunInstruction = void (*)(const Work&, program::Register, std::size_t, std::size_t);
inline constexpr auto kFirstOp = static_cast<std::size_t>(program::Op::parameter);
inline constexpr std::size_t kOpCount =
    static_cast<std::size_t>(program::Op::new_parameter) + 1 - kFirstOp;

template <class L, std::size_t... kOps>
RunInstruction runner_for(program::Op op, std::index_sequence<kOps...> /*all*/) {
  static constexpr std::array<RunInstruction, kOpCount> table{
      &Runner<L, static_cast<program::Op>(kFirstOp + kOps)>::run...};
  return table[static_cast<std::size_t>(op) - kFirstOp];
}

template <class L>
RunInstruction runner_for(program::Op op) {
  return runner_for<L>(op, std::make_index_sequence<kOpCount>());
}
