// The element half of the library template: every dialect's step, written once.
//
// O supplies the primitives and V is its number: exact, an interval, a vector of intervals or a
// formula. K is Coefficients of the matching algebra. Branches depend on the plan, never on data.
//
// There is no include guard and there are no includes, so that the file can stand in one namespace
// per SIMD target. Include coefficients.h first, and define TRUESTEP_INLINE.

/// g as the numerator sees it.
template <class O, class K, class V>
TRUESTEP_INLINE V effective_gradient(O& o, const K& k, const V& x, V g) {
  if (k.plan.axes.direction == Direction::maximize) g = o.let("g", o.negate(g));
  if (k.plan.axes.decay == Decay::l2) g = o.let("g", o.mix(g, o.scale(k.l2, x)));
  return g;
}

/// g as the accumulator sees it.
template <class O, class K, class V>
TRUESTEP_INLINE V accumulated_gradient(O& o, const K& k, const V& x, const V& g) {
  return k.plan.axes.decay == Decay::l2_squares ? o.mix(g, o.scale(k.l2, x)) : g;
}

/// The reduce phase: this element's term of |g|^2. Only a norm accumulator needs it.
template <class O, class K, class V>
TRUESTEP_INLINE V norm_term(O& o, const K& k, const V& x, const V& grad) {
  return o.square(accumulated_gradient(o, k, x, effective_gradient(o, k, x, grad)));
}

/// n, which says where to go.
template <class O, class K, class V>
TRUESTEP_INLINE V numerator(O& o, const K& k, const V& g, PerSlot<V>& state) {
  const Numerator kind = k.plan.axes.numerator;
  if (kind == Numerator::gradient) return g;
  const V average = o.ema(k.beta1, state[Slot::m], g);
  if (kind == Numerator::sign) {
    V sign = o.let("n", o.sign(average, k.plan.axes.sign_of_zero));
    o.keep(state, Slot::m, o.ema(k.beta2, state[Slot::m], g));
    return sign;
  }
  V m = o.keep(state, Slot::m, average);
  if (kind == Numerator::ema) return m;
  const V ahead = o.scale(k.ahead, m);
  return o.let("n", o.mix(ahead, o.scale(k.now, g)));
}

/// The accumulated square of g, moved between its raw form and its corrected ("hat") form.
template <class O, class K, class V>
TRUESTEP_INLINE V rescaled(O& o, const K& k, const V& s, bool is_hat, bool want_hat) {
  return is_hat == want_hat ? s : o.scale(want_hat ? k.to_hat : k.to_raw, s);
}

/// h, which says how far.
template <class O, class K, class V>
TRUESTEP_INLINE V divisor(O& o, const K& k, const V& g, const V& norm2, PerSlot<V>& state) {
  const Axes& axes = k.plan.axes;
  V s = axes.accumulator == Accumulator::norm  ? o.add_norm(state[Slot::v], norm2)
        : axes.accumulator == Accumulator::sum ? o.add(state[Slot::v], o.square(g))
                                               : o.ema(k.beta2, state[Slot::v], o.square(g));
  s = o.keep(state, Slot::v, s);

  bool is_hat = false;
  if (axes.accumulator == Accumulator::centered) {
    const V mean = o.keep(state, Slot::mean, o.ema(k.beta2, state[Slot::mean], g));
    const V squared_mean = o.square(o.scale(k.to_hat, mean));
    s = o.mix(o.scale(k.to_hat, s), o.negate(squared_mean));
    is_hat = true;
  }
  if (axes.maximum != Maximum::none) {
    s = rescaled(o, k, s, is_hat, axes.maximum == Maximum::hat);
    s = o.keep(state, Slot::vmax, o.max(state[Slot::vmax], s));
    is_hat = axes.maximum == Maximum::hat;
  }
  s = rescaled(o, k, s, is_hat, axes.eps_scale == EpsScale::hat);

  if (k.plan.adds_inside()) s = o.add(s, o.spread(k.eps_inside));
  V h = o.root(s);
  if (axes.eps == EpsPlace::outside) h = o.add(h, o.spread(k.eps_outside));
  if (axes.power == Power::gamma) h = o.power(h, k.gamma);
  return o.let_divisor(h);
}

/// factor n/h, where a rule without an accumulator has no h.
template <class O, class K, class F, class V>
TRUESTEP_INLINE V direction(O& o, const K& k, const F& factor, const V& n, const V& h) {
  return k.plan.axes.accumulator == Accumulator::none ? o.scale(factor, n) : o.ratio(factor, n, h);
}

/// Ends the parameter's sum, and begins another: (1 - rate) times the first.
template <class O, class F, class Sum>
TRUESTEP_INLINE void shrink_after(O& o, const F& rate, Sum& next) {
  const auto stepped = o.let("x", o.rounded(o.end_sum(next)));
  next = o.begin_sum(stepped);
  o.subtract_decay(next, o.scale(rate, stepped));
}

/// The update phase. Returns the new parameter, and leaves the new state in `state`.
template <class O, class K, class V>
TRUESTEP_INLINE V update(O& o, const K& k, const V& x, const V& grad, const V& norm2,
                         PerSlot<V>& state) {
  const Axes& axes = k.plan.axes;
  const V g = effective_gradient(o, k, x, grad);
  const V n = numerator(o, k, g, state);
  const V h = axes.accumulator == Accumulator::none
                  ? n
                  : divisor(o, k, accumulated_gradient(o, k, x, g), norm2, state);

  auto next = o.begin_sum(x);
  if (axes.decay == Decay::pre) o.subtract_decay(next, o.scale(k.shrink, x));
  if (axes.momentum != Momentum::heavy_ball) o.subtract(next, direction(o, k, k.step, n, h));
  if (axes.momentum != Momentum::none) {
    const V fed = direction(o, k, k.feed, n, h);
    const V buffer = o.mix(o.scale(k.keep, state[Slot::buffer]), fed);
    o.subtract(next, o.scale(k.apply, o.keep(state, Slot::buffer, buffer)));
  }
  if (axes.decay == Decay::post) shrink_after(o, k.shrink, next);
  if (k.plan.has_post_decay) shrink_after(o, k.post, next);
  V result = o.end_sum(next);
  if (k.plan.boxed) result = o.clamp(result, k.low, k.high);
  return o.store_param(result);
}
