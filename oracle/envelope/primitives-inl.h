// The primitives of the named rules, over intervals. general-inl.h has the others.
// docs/envelope.md derives each budget. L is ScalarLanes or VectorLanes; the file is included once
// per target.
//
// An interval with NaN at both ends is "anything", and every primitive passes it on. No primitive
// widens an interval across zero if the exact operation cannot change sign, since rounding cannot.

template <class L>
class Envelope {
 protected:
  using V = typename L::V;
  using M = typename L::M;
  using Factor = ScalarEnvelope::Factor;

 public:
  struct I {
    V lo, hi;
  };
  struct Sum {
    I exact;
    V magnitude;
    double error;  ///< relative to the magnitude
  };

  struct Kept {
    I stored;
    I used;  ///< the step may go on with the value as computed, or as stored
  };

  TRUESTEP_INLINE Envelope(const Budgets& budgets, Remark* of_the_lanes)
      : remarks(of_the_lanes), b_(budgets) {}

  /// Those of the elements that are being computed.
  Remark* remarks;

  TRUESTEP_INLINE I load(V value, const Storage& storage) {
    const M wild = L::invert(L::at_most(L::abs(value), L::set(b_.largest)));
    return reload(give_up({value, value}, wild, Doubt::not_finite), storage);
  }
  /// Hidden state, as the next step reads it.
  [[nodiscard]] TRUESTEP_INLINE I reload(const I& a, const Storage& storage) const {
    if (storage.load_error == 0) return flushable(a);
    const V underflow = L::set(std::max(b_.tiny, storage.load_underflow));
    return padded(a, L::set(storage.load_error) * magnitude(a) + underflow, a);
  }

  TRUESTEP_INLINE Kept keep(Slot slot, const I& a) {
    if (!b_.state[slot].narrower) return {a, a};
    const I stored = store(a, b_.state[slot]);
    return {stored, {L::min(a.lo, stored.lo), L::max(a.hi, stored.hi)}};
  }
  /// What the parameter's store is given.
  [[nodiscard]] TRUESTEP_INLINE I unstored(const I& a) const {
    return b_.param.store_error == 0 ? a
                                     : padded(a, L::set(b_.param.store_error) * magnitude(a), a);
  }
  /// Rounding is monotone, so the sum's last rounding is applied to the two ends, exactly.
  TRUESTEP_INLINE I store_param(const I& a) { return store(unstored(a), b_.param); }

  static TRUESTEP_INLINE I spread(const Bounds& s) { return {L::set(s.lo), L::set(s.hi)}; }
  static TRUESTEP_INLINE I negate(const I& a) { return {L::neg(a.hi), L::neg(a.lo)}; }

  /// One rounding of the result.
  TRUESTEP_INLINE I rounded(const I& a) {
    const I result{a.lo - (L::set(b_.add) * L::abs(a.lo) + L::set(b_.tiny)),
                   a.hi + (L::set(b_.add) * L::abs(a.hi) + L::set(b_.tiny))};
    return in_range(same_sign(result, a), magnitude(a));
  }
  TRUESTEP_INLINE I add(const I& a, const I& c) { return rounded({a.lo + c.lo, a.hi + c.hi}); }

  /// An addition that may cancel, and may be regrouped with a neighbouring one. Its error scales
  /// with the terms, not with the result.
  TRUESTEP_INLINE I mix(const I& a, const I& c) {
    const V size = magnitude(a) + magnitude(c);
    const V error = L::set(b_.mix) * size + L::set(2 * b_.tiny);
    return in_range(padded({a.lo + c.lo, a.hi + c.hi}, error, hull(a, c)), size);
  }

  TRUESTEP_INLINE I add_norm(const I& v, const I& norm2) {
    const I sum = add(v, norm2);
    const I result{sum.lo * L::set(b_.norm.lo), sum.hi * L::set(b_.norm.hi)};
    return in_range(result, result.hi);
  }

  TRUESTEP_INLINE I square(const I& a) {
    const V least = L::max(zero(), L::max(a.lo, L::neg(a.hi)));
    const V most = magnitude(a);
    const I result{least * least * L::set(b_.one_rounding.lo),
                   most * most * L::set(b_.one_rounding.hi)};
    return in_range(padded(result, L::set(2 * b_.tiny), {zero(), most}), result.hi);
  }

  TRUESTEP_INLINE I ema(const ScalarEnvelope::Weight& w, const I& s, const I& z) {
    const V old = magnitude(s);
    const V fresh = magnitude(z);
    const V error = L::set(w.on_state) * old + L::set(w.on_input) * fresh + L::set(4 * b_.tiny);
    const I exact{L::set(w.beta) * s.lo + L::set(w.rest) * z.lo,
                  L::set(w.beta) * s.hi + L::set(w.rest) * z.hi};
    // Where beta may round to 1, z + beta (s - z) is left with z's rounding error, of either sign.
    const I signs = w.rest > w.on_input ? hull(s, z) : hull(s, {L::neg(fresh), fresh});
    return in_range(padded(exact, error, signs), old + fresh);
  }

  TRUESTEP_INLINE I scale(const Factor& f, const I& a) {
    return f.is_one ? a : product(f, spread(f), a, L::max(one(), magnitude(a)));
  }

  TRUESTEP_INLINE I ratio(const Factor& f, const I& n, const I& divisor) {
    const I h = give_up(divisor, L::at_most(divisor.lo, zero()), Doubt::zero_divisor);
    const I inverse{one() / h.hi, one() / h.lo};
    return product(f, {L::set(f.lo) * inverse.lo, L::set(f.hi) * inverse.hi}, n,
                   L::max(one(), magnitude(n)) * L::max(one(), inverse.hi));
  }

  TRUESTEP_INLINE I root(const I& radicand) {
    const I a = give_up(radicand, L::less(radicand.lo, zero()), Doubt::negative_root);
    return {L::sqrt(a.lo) * L::set(b_.root.lo), L::sqrt(a.hi) * L::set(b_.root.hi)};
  }

  TRUESTEP_INLINE I power(const I& h, const Bounds& gamma) {
    std::array<double, L::kSize> lo{};
    std::array<double, L::kSize> hi{};
    L::store(h.lo, lo.data());
    L::store(h.hi, hi.data());
    for (std::size_t lane = 0; lane < L::kSize; ++lane) {
      const Bounds result = power_bounds({lo[lane], hi[lane]}, gamma, b_.u, b_.tiny);
      lo[lane] = result.lo;
      hi[lane] = result.hi;
    }
    return {L::load(lo.data()), L::load(hi.data())};
  }

  static TRUESTEP_INLINE I max(const I& a, const I& c) {
    return {L::max(a.lo, c.lo) + nan_or_zero(a), L::max(a.hi, c.hi) + nan_or_zero(a)};
  }

  static TRUESTEP_INLINE I clamp(const I& x, const Bounds& low, const Bounds& high) {
    return {L::min(L::set(high.lo), L::max(L::set(low.lo), x.lo)),
            L::min(L::set(high.hi), L::max(L::set(low.hi), x.hi))};
  }

  static TRUESTEP_INLINE I sign(const I& a) {
    return {sign_of(a.lo) + nan_or_zero(a), sign_of(a.hi) + nan_or_zero(a)};
  }

  /// n terms in any order cost gamma(n - 2) of their magnitudes, and then the last rounding.
  [[nodiscard]] TRUESTEP_INLINE Sum begin_sum(const I& first) const {
    return {first, magnitude(first), b_.own - b_.sum_term};
  }
  [[nodiscard]] TRUESTEP_INLINE Sum subtract(const Sum& sum, const I& term) const {
    return take(sum, term, b_.sum_term);
  }
  [[nodiscard]] TRUESTEP_INLINE Sum subtract_decay(const Sum& sum, const I& term) const {
    return take(sum, term, b_.decay_term);
  }
  TRUESTEP_INLINE I end_sum(const Sum& sum) {
    const V error = L::set(sum.error) * sum.magnitude + L::set(4 * b_.tiny);
    return in_range({sum.exact.lo - error, sum.exact.hi + error}, sum.magnitude);
  }

 protected:
  static TRUESTEP_INLINE V zero() { return L::set(0); }
  static TRUESTEP_INLINE V one() { return L::set(1); }
  static TRUESTEP_INLINE V magnitude(const I& a) { return L::max(L::neg(a.lo), a.hi); }
  static TRUESTEP_INLINE V nan_or_zero(const I& a) { return a.lo * zero(); }
  static TRUESTEP_INLINE I hull(const I& a, const I& c) {
    return {L::min(a.lo, c.lo), L::max(a.hi, c.hi)};
  }
  static TRUESTEP_INLINE V sign_of(V a) {
    return L::select(L::less(a, zero()), L::set(-1), L::select(L::less(zero(), a), one(), zero()));
  }

  /// `a`, cut off at zero on each side that `signs` does not reach.
  static TRUESTEP_INLINE I same_sign(const I& a, const I& signs) {
    return {L::select(L::less(signs.lo, zero()), a.lo, L::max(zero(), a.lo)),
            L::select(L::less(zero(), signs.hi), a.hi, L::min(zero(), a.hi))};
  }
  static TRUESTEP_INLINE I padded(const I& a, V error, const I& signs) {
    return same_sign({a.lo - error, a.hi + error}, signs);
  }

  [[nodiscard]] TRUESTEP_INLINE I flushable(const I& a) const {
    return {L::select(L::less(a.lo, L::set(b_.flushed_below)), L::min(zero(), a.lo), a.lo),
            L::select(L::less(L::set(-b_.flushed_below), a.hi), L::max(zero(), a.hi), a.hi)};
  }

  TRUESTEP_INLINE I give_up(const I& a, M lanes, Doubt why) {
    if (HWY_LIKELY(!L::any(lanes))) return a;
    add_doubt(remarks, L::bits(lanes), why);
    return {L::select(lanes, L::set(kNaN), a.lo), L::select(lanes, L::set(kNaN), a.hi)};
  }
  TRUESTEP_INLINE I in_range(const I& a, V size) {
    return give_up(a, L::less(L::set(b_.limit), size), Doubt::overflow);
  }

  /// a times the non-negative `by`. In some order of the factors, a partial product reaches their
  /// whole growth, and one that is flushed is magnified by as much.
  TRUESTEP_INLINE I product(const Factor& f, const I& by, const I& a, V growth) {
    const I result{a.lo * L::select(L::less(a.lo, zero()), by.hi, by.lo),
                   a.hi * L::select(L::less(a.hi, zero()), by.lo, by.hi)};
    return give_up(padded(result, L::set(f.underflow) * growth, a),
                   L::less(L::set(f.headroom), growth), Doubt::overflow);
  }

  [[nodiscard]] TRUESTEP_INLINE Sum take(const Sum& sum, const I& term, double error) const {
    return {{sum.exact.lo - term.hi, sum.exact.hi - term.lo},
            sum.magnitude + magnitude(term),
            sum.error + error + b_.own};
  }

  static TRUESTEP_INLINE V round(V a, const Storage& to) {
    const V shift = L::max(L::set(to.smallest_normal), L::binade(a)) * L::set(to.rounder);
    return L::nearest_double(a + shift) - shift;
  }
  TRUESTEP_INLINE I store(const I& a, const Storage& to) {
    if (to.rounder == 0) return {L::nearest_double(a.lo), L::nearest_double(a.hi)};
    const I fits = give_up(a, L::less(L::set(to.largest), magnitude(a)), Doubt::overflow);
    if constexpr (L::kSize == 1) {
      if (to.rounding != Rounding::nearest) {
        const bool outward = to.rounding == Rounding::stochastic;
        return flushable({directed(fits.lo, outward || fits.lo > 0 ? -1 : 1, to),
                          directed(fits.hi, outward || fits.hi < 0 ? 1 : -1, to)});
      }
    }
    return flushable({round(fits.lo, to), round(fits.hi, to)});
  }
  /// The format's first number from `a` on, going down (-1) or up (1).
  static double directed(double a, double way, const Storage& to) {
    const double spacing = to.spacing * std::max(ScalarLanes::binade(a), to.smallest_normal);
    return way * std::ceil(way * a / spacing) * spacing;
  }

  const Budgets& b_;
};
