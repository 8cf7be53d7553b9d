// Each kernel's arithmetic, written once for scalars, SIMD, CUDA and a tracer.
//
// O supplies correctly rounded operations and V is its value. The code is straight-line: it has no
// operators on V and no branches on data. A call has at most one operation among its arguments,
// because C++ leaves their order open and a trace must not depend on the compiler.
//
// There is no include guard and there are no includes, so that the file can stand in one namespace
// per SIMD target. Include step_plan.h, constants.h and power-inl.h first, and define
// TRUESTEP_KERNEL.

/// m = beta1 m + (1 - beta1) g
template <class O, class K, class V>
TRUESTEP_KERNEL V average(O o, const K& k, V m, V g) {
  const V fresh = o.mul(o.splat(k.rest1), g);
  return o.fma(o.splat(k.beta1), m, fresh);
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

/// h = sqrt(v + eps_inside)/sqrt(c2) + eps_outside
template <class O, class K, class V>
TRUESTEP_KERNEL V divisor(O o, const K& k, V v) {
  const V root = o.sqrt(o.add(v, o.splat(k.eps_inside)));
  const V scale = o.splat(k.root_scale);
  return o.fma(root, scale, o.splat(k.eps_outside));
}

/// n/h, or 0 where h is 0: a coordinate that has seen only zeros stays put.
template <class O, class V>
TRUESTEP_KERNEL V quotient(O o, V n, V h) {
  const V smallest = o.constant(Constants<typename O::Lane>::kSmallestNormal);
  const V zero = o.constant(0);
  return o.if_less(h, smallest, zero, o.div(n, h));
}

/// x = clamp((1 - lr wd) x - lr d, low, high)
template <class O, class K, class V>
TRUESTEP_KERNEL V descend(O o, const K& k, V x, V d) {
  const V kept = o.mul(o.splat(k.keep), x);
  const V moved = o.fma(o.splat(k.step), d, kept);
  const V high = o.splat(k.high);
  const V low = o.splat(k.low);
  return maximum(o, low, o.if_less(high, moved, high, moved));
}

template <class O, class K, class V>
TRUESTEP_KERNEL void sgd(O o, const K& k, V g, V& x) {
  x = descend(o, k, x, g);
}

template <class O, class K, class V>
TRUESTEP_KERNEL void adagrad(O o, const K& k, V g, V& x, V& v) {
  v = o.fma(g, g, v);
  x = descend(o, k, x, quotient(o, g, divisor(o, k, v)));
}

/// AdaGrad-Scalar's reduce phase: one term of |g|^2.
template <class O, class V>
TRUESTEP_KERNEL V add_square(O o, V sum, V g) {
  return o.fma(g, g, sum);
}

/// AdaGrad-Scalar's update phase. v already includes this step's |g|^2.
template <class O, class K, class V>
TRUESTEP_KERNEL void adagrad_scalar(O o, const K& k, V g, V& x, V v) {
  x = descend(o, k, x, quotient(o, g, divisor(o, k, v)));
}

template <class O, class K, class V>
TRUESTEP_KERNEL void rmsprop(O o, const K& k, V g, V& x, V& v) {
  v = average_square(o, k, v, g);
  x = descend(o, k, x, quotient(o, g, divisor(o, k, v)));
}

template <class O, class K, class V>
TRUESTEP_KERNEL void adam(O o, const K& k, V g, V& x, V& m, V& v) {
  m = average(o, k, m, g);
  v = average_square(o, k, v, g);
  x = descend(o, k, x, quotient(o, m, divisor(o, k, v)));
}

template <class O, class K, class V>
TRUESTEP_KERNEL void amsgrad(O o, const K& k, V g, V& x, V& m, V& v, V& vmax) {
  m = average(o, k, m, g);
  v = average_square(o, k, v, g);
  vmax = maximum(o, vmax, v);
  x = descend(o, k, x, quotient(o, m, divisor(o, k, vmax)));
}

template <class O, class K, class V>
TRUESTEP_KERNEL void adamix(O o, const K& k, V g, V& x, V& m, V& v) {
  m = average(o, k, m, g);
  v = average_square(o, k, v, g);
  x = descend(o, k, x, quotient(o, m, power(o, k, divisor(o, k, v))));
}

template <class O, class K, class V>
TRUESTEP_KERNEL void adamix_max(O o, const K& k, V g, V& x, V& m, V& v, V& vmax) {
  m = average(o, k, m, g);
  v = average_square(o, k, v, g);
  vmax = maximum(o, vmax, v);
  x = descend(o, k, x, quotient(o, m, power(o, k, divisor(o, k, vmax))));
}
