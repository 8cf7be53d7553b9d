// Each rule's step for one element. Included as arithmetic-inl.h describes.
//
// The code is straight-line: it has no operators on V and no branches on data. A call has at most
// one operation among its arguments, because C++ leaves their order open and a trace must not
// depend on the compiler.

/// g = +-grad/grad_scale + wd x
template <class O, class K, class V>
TRUESTEP_KERNEL V gradient(O o, const K& k, V grad, V x) {
  const V g = o.mul(o.splat(k.unscale), grad);
  return k.adds_decay ? o.fma(o.splat(k.decay), x, g) : g;
}

/// s = beta s + rest g
template <class O, class S, class V>
TRUESTEP_KERNEL V average(O o, const S& beta, const S& rest, V s, V g) {
  const V fresh = o.mul(o.splat(rest), g);
  return o.fma(o.splat(beta), s, fresh);
}

/// v = beta2 v + (1 - beta2) g^2
template <class O, class K, class V>
TRUESTEP_KERNEL V average_square(O o, const K& k, V v, V g) {
  const V weighted = o.mul(o.splat(k.rest2), g);
  return o.fma(weighted, g, o.mul(o.splat(k.beta2), v));
}

/// Native maximum instructions disagree about NaN and zero.
template <class O, class V>
TRUESTEP_KERNEL V maximum(O o, V a, V b) {
  return o.if_less(b, a, a, b);
}

/// -1, 0 or 1; NaN stays NaN.
template <class O, class V>
TRUESTEP_KERNEL V sign(O o, V a) {
  const V zero = o.constant(0);
  const V unless_positive = o.if_less(a, zero, o.constant(-1), a);
  return o.if_less(zero, a, o.constant(1), unless_positive);
}

/// h = sqrt(radicand)/sqrt(c2) + eps_outside
template <class O, class K, class V>
TRUESTEP_KERNEL V divisor_from(O o, const K& k, V radicand) {
  const V root = o.sqrt(radicand);
  const V scale = o.splat(k.root_scale);
  return o.fma(root, scale, o.splat(k.eps_outside));
}

template <class O, class K, class V>
TRUESTEP_KERNEL V divisor(O o, const K& k, V v) {
  return divisor_from(o, k, o.add(v, o.splat(k.eps_inside)));
}

/// n/h, or 0 where h is 0: a coordinate that has seen only zeros stays put.
template <class O, class V>
TRUESTEP_KERNEL V quotient(O o, V n, V h) {
  const V smallest = o.constant(Constants<typename O::Lane>::kSmallestNormal);
  const V zero = o.constant(0);
  return o.if_less(h, smallest, zero, o.div(n, h));
}

/// b = mu b + (1 - dampening) d. Returns b, or Nesterov's d + mu b.
template <class O, class K, class V>
TRUESTEP_KERNEL V with_momentum(O o, const K& k, V d, V& buffer) {
  buffer = average(o, k.momentum, k.feed, buffer, d);
  return k.nesterov ? o.fma(o.splat(k.momentum), buffer, d) : buffer;
}

/// x = clamp((1 - lr wd) x - lr d, low, high)
template <class O, class K, class V>
TRUESTEP_KERNEL V descend(O o, const K& k, V x, V d) {
  const V kept = o.mul(o.splat(k.keep), x);
  const V moved = o.fma(o.splat(k.step), d, kept);
  if (!k.boxed) return moved;
  const V high = o.splat(k.high);
  const V low = o.splat(k.low);
  return maximum(o, low, o.if_less(high, moved, high, moved));
}

// Each rule returns its direction d, and leaves its new state in its arguments.

template <class O, class K, class V>
TRUESTEP_KERNEL V adagrad(O o, const K& k, V g, V& v) {
  v = o.fma(g, g, v);
  return quotient(o, g, divisor(o, k, v));
}

/// AdaGrad-Scalar's reduce phase: one term of |g|^2.
template <class O, class K, class V>
TRUESTEP_KERNEL V add_square(O o, const K& k, V sum, V grad) {
  const V g = o.mul(o.splat(k.unscale), grad);
  return o.fma(g, g, sum);
}

/// AdaGrad-Scalar's update phase. v already includes this step's |g|^2.
template <class O, class K, class V>
TRUESTEP_KERNEL V adagrad_scalar(O o, const K& k, V g, V v) {
  return quotient(o, g, divisor(o, k, v));
}

template <class O, class K, class V>
TRUESTEP_KERNEL V rmsprop(O o, const K& k, V g, V& v) {
  v = average_square(o, k, v, g);
  return quotient(o, g, divisor(o, k, v));
}

template <class O, class K, class V>
TRUESTEP_KERNEL V centered(O o, const K& k, V g, V& v, V& mean) {
  v = average_square(o, k, v, g);
  mean = average(o, k.beta2, k.rest2, mean, g);
  const V variance = o.fma(o.neg(mean), mean, v);
  // Below 0 the radicand is all rounding error. Its absolute value keeps the step as it is just
  // above 0, where a clamp would make it g/eps.
  const V radicand = o.add(variance, o.splat(k.eps_inside));
  const V negated = o.neg(radicand);
  const V size = o.if_less(radicand, o.constant(0), negated, radicand);
  return quotient(o, g, divisor_from(o, k, size));
}

template <class O, class K, class V>
TRUESTEP_KERNEL V averaged(O o, const K& k, V g, V& m) {
  m = average(o, k.beta1, k.rest1, m, g);
  return m;
}

template <class O, class K, class V>
TRUESTEP_KERNEL V lion(O o, const K& k, V g, V& m) {
  const V ahead = average(o, k.beta1, k.rest1, m, g);
  m = average(o, k.beta2, k.rest2, m, g);
  return sign(o, ahead);
}

template <class O, class K, class V>
TRUESTEP_KERNEL V adam(O o, const K& k, V g, V& m, V& v) {
  m = average(o, k.beta1, k.rest1, m, g);
  v = average_square(o, k, v, g);
  return quotient(o, m, divisor(o, k, v));
}

template <class O, class K, class V>
TRUESTEP_KERNEL V amsgrad(O o, const K& k, V g, V& m, V& v, V& vmax) {
  m = average(o, k.beta1, k.rest1, m, g);
  v = average_square(o, k, v, g);
  vmax = maximum(o, vmax, v);
  return quotient(o, m, divisor(o, k, vmax));
}

template <class O, class K, class V>
TRUESTEP_KERNEL V adamix(O o, const K& k, V g, V& m, V& v) {
  m = average(o, k.beta1, k.rest1, m, g);
  v = average_square(o, k, v, g);
  return quotient(o, m, power(o, k, divisor(o, k, v)));
}

template <class O, class K, class V>
TRUESTEP_KERNEL V adamix_max(O o, const K& k, V g, V& m, V& v, V& vmax) {
  m = average(o, k.beta1, k.rest1, m, g);
  v = average_square(o, k, v, g);
  vmax = maximum(o, vmax, v);
  return quotient(o, m, power(o, k, divisor(o, k, vmax)));
}

/// One whole step. a, b and c are the state, in the order of states_of(kBody).
template <Body kBody, class O, class K, class V>
TRUESTEP_KERNEL void update(O o, const K& k, V grad, V& x, [[maybe_unused]] V& a,
                            [[maybe_unused]] V& b, [[maybe_unused]] V& c) {
  const V g = gradient(o, k, grad, x);
  V d = g;
  if constexpr (kBody == Body::momentum) d = with_momentum(o, k, g, a);
  if constexpr (kBody == Body::adagrad) d = adagrad(o, k, g, a);
  if constexpr (kBody == Body::adagrad_scalar) d = adagrad_scalar(o, k, g, a);
  if constexpr (kBody == Body::rmsprop) d = rmsprop(o, k, g, a);
  if constexpr (kBody == Body::rmsprop_momentum) d = with_momentum(o, k, rmsprop(o, k, g, a), b);
  if constexpr (kBody == Body::centered) d = centered(o, k, g, a, b);
  if constexpr (kBody == Body::centered_momentum) {
    d = with_momentum(o, k, centered(o, k, g, a, b), c);
  }
  if constexpr (kBody == Body::averaged) d = averaged(o, k, g, a);
  if constexpr (kBody == Body::lion) d = lion(o, k, g, a);
  if constexpr (kBody == Body::adam) d = adam(o, k, g, a, b);
  if constexpr (kBody == Body::amsgrad) d = amsgrad(o, k, g, a, b, c);
  if constexpr (kBody == Body::adamix) d = adamix(o, k, g, a, b);
  if constexpr (kBody == Body::adamix_max) d = adamix_max(o, k, g, a, b, c);
  x = descend(o, k, x, d);
}
