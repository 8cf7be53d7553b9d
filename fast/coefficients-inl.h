// A step's coefficients from correctly rounded operations on doubles, so that a host and a device
// get the same bits. Included as arithmetic-inl.h describes.

template <class O>
TRUESTEP_KERNEL double scheduled(O o, double value, Schedule schedule, const Recipe& r) {
  if (schedule == Schedule::constant) return value;
  const auto count = static_cast<double>(schedule == Schedule::fixed_horizon ? r.horizon : r.t);
  return o.div(value, schedule == Schedule::inverse ? count : o.sqrt(count));
}

/// 1 - beta^t, by squaring.
template <class O>
TRUESTEP_KERNEL double correction(O o, double beta, std::int64_t t) {
  double power = 1;
  for (; t > 0; t /= 2, beta = o.mul(beta, beta)) {
    if (t % 2 == 1) power = o.mul(power, beta);
  }
  return o.sub(1, power);
}

template <class T, class O>
TRUESTEP_KERNEL Coefficients<T> coefficients(O o, const Recipe& r) {
  const double decayed = o.add(1, o.mul(static_cast<double>(r.t - 1), r.lr_decay));
  const double lr = o.div(scheduled(o, r.lr, r.schedule, r), decayed);
  const double beta1 = scheduled(o, r.beta1, r.beta1_schedule, r);
  const double c1 = r.corrects_m ? correction(o, r.beta1, r.t) : 1;
  const double c2 = r.corrects_v ? correction(o, r.beta2, r.t) : 1;
  const bool undampened = r.seeds_buffer && (r.buffer_is_new || r.t == 1);

  Coefficients<T> k{r.branches};
  k.unscale = static_cast<T>(o.div(r.maximizes ? -1 : 1, r.grad_scale));
  k.decay = static_cast<T>(r.added_decay);
  k.step = static_cast<T>(o.div(o.neg(lr), c1));
  k.keep = static_cast<T>(o.sub(1, o.mul(lr, r.decoupled_decay)));
  k.beta1 = static_cast<T>(beta1);
  k.rest1 = static_cast<T>(o.sub(1, beta1));
  k.beta2 = static_cast<T>(r.beta2);
  k.rest2 = static_cast<T>(o.sub(1, r.beta2));
  k.root_scale = static_cast<T>(o.div(1, o.sqrt(c2)));
  k.eps_inside = static_cast<T>(r.eps_inside);
  k.eps_outside = static_cast<T>(r.eps_outside);
  k.gamma = static_cast<T>(r.gamma);
  k.momentum = static_cast<T>(r.momentum);
  k.feed = static_cast<T>(undampened ? 1 : o.sub(1, r.dampening));
  k.low = static_cast<T>(r.low);
  k.high = static_cast<T>(r.high);
  return k;
}

/// Whether the gradient's scale is positive, with a reciprocal that is a normal number.
template <class T>
TRUESTEP_KERNEL bool can_unscale(const Recipe& r) {
  return r.grad_scale >= Constants<T>::kSmallestNormal &&
         r.grad_scale <= 1 / Constants<T>::kSmallestNormal;
}

/// Whether no coefficient has overflowed, and lr is a number that is not negative.
template <class T>
TRUESTEP_KERNEL bool are_finite(const Coefficients<T>& k) {
  constexpr T largest = Constants<T>::kLargest;
  return k.step <= 0 && k.step >= -largest && k.keep >= -largest && k.decay <= largest &&
         k.momentum <= largest && k.low <= largest && k.high >= -largest;
}
