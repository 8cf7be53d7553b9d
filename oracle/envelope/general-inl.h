// The primitives without preconditions, over intervals. docs/envelope.md derives each budget.
// Included once per target, after primitives-inl.h.

template <class L>
class GeneralEnvelope : public Envelope<L> {
  using Base = Envelope<L>;
  using V = typename L::V;
  using M = typename L::M;
  using Base::b_, Base::give_up, Base::hull, Base::magnitude, Base::nan_or_zero, Base::one,
      Base::padded, Base::zero;

 public:
  using I = typename Base::I;
  using Base::in_range;

  TRUESTEP_INLINE GeneralEnvelope(const Budgets& budgets, Remark* of_the_lanes)
      : Base(budgets, of_the_lanes) {}

  static TRUESTEP_INLINE V size_of(const I& a) { return magnitude(a); }

  /// Any number of terms, in any order.
  struct Terms {
    I exact, signs;
    V size;
  };
  static TRUESTEP_INLINE Terms no_terms() { return {{zero(), zero()}, {zero(), zero()}, zero()}; }
  static TRUESTEP_INLINE void add_term(Terms& sum, const I& a, program::Role role) {
    sum.size = sum.size + magnitude(a);
    if (role == program::Role::size_only) return;
    sum.exact = {sum.exact.lo + a.lo, sum.exact.hi + a.hi};
    sum.signs = hull(sum.signs, a);
  }
  /// `error` is that of all its roundings, relative to the terms' sizes.
  TRUESTEP_INLINE I sum(const Terms& terms, double roundings, double error) {
    return in_range(
        padded(terms.exact, L::set(error) * terms.size + L::set(roundings * b_.tiny), terms.signs),
        terms.size);
  }

  /// Any number of factors and divisors, of any sign and in any order. A partial product reaches
  /// at most their growth: with each root taken whole, or taken apart.
  struct Factors {
    I exact;
    V whole, apart;
    M may_be_negative, may_be_positive;
  };
  static TRUESTEP_INLINE Factors first_factor(const ScalarEnvelope::Factor& f) {
    return {Base::spread(f), one(), one(), L::never(), L::invert(L::never())};
  }
  TRUESTEP_INLINE void add_factor(Factors& p, I a, const program::Operand& how) {
    if (how.role == program::Role::under_root) {
      const V size = how.is_inverse ? one() / abs(a).lo : magnitude(a);
      p.apart = p.apart * L::sqrt(L::max(one(), size));
      return;
    }
    if (how.is_inverse) {
      a = give_up(a, L::both(L::at_most(a.lo, zero()), L::at_most(zero(), a.hi)),
                  Doubt::zero_divisor);
      a = {one() / a.hi, one() / a.lo};
    }
    const V growth = L::max(one(), magnitude(a));
    p.whole = p.whole * growth;
    if (how.role == program::Role::plain) p.apart = p.apart * growth;
    const V ll = p.exact.lo * a.lo, lh = p.exact.lo * a.hi, hl = p.exact.hi * a.lo,
            hh = p.exact.hi * a.hi;
    p.exact = {L::min(L::min(ll, lh), L::min(hl, hh)), L::max(L::max(ll, lh), L::max(hl, hh))};
    const M negative = L::less(a.lo, zero()), positive = L::less(zero(), a.hi),
            was_negative = p.may_be_negative;
    p.may_be_negative =
        L::either(L::both(was_negative, positive), L::both(p.may_be_positive, negative));
    p.may_be_positive =
        L::either(L::both(was_negative, negative), L::both(p.may_be_positive, positive));
  }
  TRUESTEP_INLINE I product(const Factors& p, const ScalarEnvelope::Factor& f) {
    const V growth = L::max(p.whole, p.apart);
    const I signs{L::select(p.may_be_negative, L::set(-1), zero()),
                  L::select(p.may_be_positive, one(), zero())};
    return give_up(padded(p.exact, L::set(f.underflow) * growth, signs),
                   L::less(L::set(f.headroom), growth), Doubt::overflow);
  }

  /// The parameter's sum, with `beyond` more error than sums of four roundings are given.
  TRUESTEP_INLINE I end_long_sum(typename Base::Sum sum, double roundings, double beyond) {
    sum.error += beyond;
    const I result = Base::end_sum(sum);
    return {result.lo - L::set(roundings * b_.tiny), result.hi + L::set(roundings * b_.tiny)};
  }

  /// A relative error of `error` more.
  static TRUESTEP_INLINE I loosen(const I& a, double error) {
    return Base::same_sign(
        {a.lo - L::set(error) * L::abs(a.lo), a.hi + L::set(error) * L::abs(a.hi)}, a);
  }

  static TRUESTEP_INLINE I abs(const I& a) {
    return {L::max(zero(), L::max(a.lo, L::neg(a.hi))), magnitude(a)};
  }

  /// Those in the interval. It has none only if the data or a supposed fault make it no count.
  static TRUESTEP_INLINE I whole_numbers(const I& a) {
    const I inside{L::ceil(a.lo), L::neg(L::ceil(L::neg(a.hi)))};
    const M has_one = L::at_most(inside.lo, inside.hi);
    return {L::select(has_one, inside.lo, a.lo), L::select(has_one, inside.hi, a.hi)};
  }

  static TRUESTEP_INLINE I less(const I& a, const I& c) {
    return truth(L::less(a.hi, c.lo), L::less(a.lo, c.hi), a, c);
  }
  static TRUESTEP_INLINE I at_most(const I& a, const I& c) {
    return truth(L::at_most(a.hi, c.lo), L::at_most(a.lo, c.hi), a, c);
  }
  static TRUESTEP_INLINE I equal(const I& a, const I& c) {
    return truth(L::both(L::at_most(a.hi, c.lo), L::at_most(c.hi, a.lo)),
                 L::both(L::at_most(a.lo, c.hi), L::at_most(c.lo, a.hi)), a, c);
  }

  static TRUESTEP_INLINE I either(const I& a, const I& c) {
    const I both = hull(a, c);
    return {both.lo + nan_or_zero(a), both.hi + nan_or_zero(a)};
  }
  /// What is not chosen may be anything.
  static TRUESTEP_INLINE I select(const I& condition, const I& yes, const I& no) {
    const M holds = L::equal(condition.lo, one()), fails = L::equal(condition.hi, zero());
    const I open = either(yes, no);
    return {L::select(holds, yes.lo, L::select(fails, no.lo, open.lo + nan_or_zero(condition))),
            L::select(holds, yes.hi, L::select(fails, no.hi, open.hi + nan_or_zero(condition)))};
  }

  /// exp, log, cos or a^exponent, a lane at a time.
  TRUESTEP_INLINE I elementary(const program::Instruction& instruction, const I& a,
                               const I& exponent) {
    std::array<std::array<double, L::kSize>, 4> ends{};
    L::store(a.lo, ends[0].data());
    L::store(a.hi, ends[1].data());
    L::store(exponent.lo, ends[2].data());
    L::store(exponent.hi, ends[3].data());
    for (std::size_t lane = 0; lane < L::kSize; ++lane) {
      const Bounds own{ends[0][lane], ends[1][lane]};
      const Bounds power{ends[2][lane], ends[3][lane]};
      const Bounds result = instruction.op == program::Op::exp   ? exp_bounds(own, b_.u, b_.tiny)
                            : instruction.op == program::Op::log ? log_bounds(own, b_.u, b_.tiny)
                            : instruction.op == program::Op::cos ? cos_bounds(own, b_.u)
                            : instruction.index == 1
                                ? whole_power_bounds(own, power.lo, b_.u, b_.tiny)
                                : any_power_bounds(own, power, b_.u, b_.tiny);
      if (std::isnan(result.lo) && !std::isnan(own.lo + power.lo))
        add_doubt(this->remarks + lane, 1, Doubt::undefined);
      ends[0][lane] = result.lo;
      ends[1][lane] = result.hi;
    }
    const I result{L::load(ends[0].data()), L::load(ends[1].data())};
    return in_range(result, magnitude(result));
  }

 private:
  static TRUESTEP_INLINE I truth(M surely, M possibly, const I& a, const I& c) {
    const V unknown = nan_or_zero(a) + nan_or_zero(c);
    return {L::select(surely, one(), zero()) + unknown,
            L::select(possibly, one(), zero()) + unknown};
  }
};
