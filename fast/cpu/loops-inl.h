// The loops around the bodies. Each takes whole vectors through O, then the rest one at a time.
// Included once per target, after bodies-inl.h.

/// Returns the first element that it has not updated.
template <Body kBody, class O, class T>
TRUESTEP_KERNEL std::size_t update_vectors(O o, const Coefficients<T> k, const Buffers<T> b,
                                           std::size_t i, std::size_t end) {
  const auto unused = o.constant(0);
  const auto scalar_v = kBody == Body::adagrad_scalar ? o.splat(*b.v) : unused;
  for (; end - i >= o.lanes(); i += o.lanes()) {
    const auto g = o.load(b.grad + i);
    auto x = o.load(b.param + i);
    auto m = has_m(kBody) ? o.load(b.m + i) : unused;
    auto v = has_v(kBody) ? o.load(b.v + i) : scalar_v;
    auto vmax = has_vmax(kBody) ? o.load(b.vmax + i) : unused;
    if constexpr (kBody == Body::sgd) sgd(o, k, g, x);
    if constexpr (kBody == Body::adagrad) adagrad(o, k, g, x, v);
    if constexpr (kBody == Body::adagrad_scalar) adagrad_scalar(o, k, g, x, v);
    if constexpr (kBody == Body::rmsprop) rmsprop(o, k, g, x, v);
    if constexpr (kBody == Body::adam) adam(o, k, g, x, m, v);
    if constexpr (kBody == Body::amsgrad) amsgrad(o, k, g, x, m, v, vmax);
    if constexpr (kBody == Body::adamix) adamix(o, k, g, x, m, v);
    if constexpr (kBody == Body::adamix_max) adamix_max(o, k, g, x, m, v, vmax);
    o.store(x, b.param + i);
    if (has_m(kBody)) o.store(m, b.m + i);
    if (has_v(kBody)) o.store(v, b.v + i);
    if (has_vmax(kBody)) o.store(vmax, b.vmax + i);
  }
  return i;
}

template <Body kBody, class O, class T>
void update_with(const Coefficients<T>& k, const Buffers<T>& b, std::size_t begin,
                 std::size_t end) {
  const std::size_t tail = update_vectors<kBody>(O{}, k, b, begin, end);
  if constexpr (!std::is_same_v<O, ScalarOps<T>>) {
    update_vectors<kBody>(ScalarOps<T>{}, k, b, tail, end);
  }
}

template <class O, class T = typename O::Lane>
void update(const StepPlan<T>& plan, const Buffers<T>& b, std::size_t begin, std::size_t end) {
  switch (plan.body) {
    case Body::sgd:
      return update_with<Body::sgd, O>(plan.k, b, begin, end);
    case Body::adagrad:
      return update_with<Body::adagrad, O>(plan.k, b, begin, end);
    case Body::adagrad_scalar:
      return update_with<Body::adagrad_scalar, O>(plan.k, b, begin, end);
    case Body::rmsprop:
      return update_with<Body::rmsprop, O>(plan.k, b, begin, end);
    case Body::adam:
      return update_with<Body::adam, O>(plan.k, b, begin, end);
    case Body::amsgrad:
      return update_with<Body::amsgrad, O>(plan.k, b, begin, end);
    case Body::adamix:
      return update_with<Body::adamix, O>(plan.k, b, begin, end);
    case Body::adamix_max:
      return update_with<Body::adamix_max, O>(plan.k, b, begin, end);
  }
}

template <class O, class T = typename O::Lane>
double sum_of_squares(const T* grad, std::size_t size) {
  const O o;
  std::array<T, kNormLanes> sums{};
  std::size_t i = 0;
  for (; size - i >= kNormLanes; i += kNormLanes) {
    for (std::size_t lane = 0; lane < kNormLanes; lane += o.lanes()) {
      const auto sum = o.load(&sums[lane]);
      o.store(add_square(o, sum, o.load(grad + i + lane)), &sums[lane]);
    }
  }
  for (std::size_t lane = 0; i < size; ++i, ++lane) {
    sums[lane] = add_square(ScalarOps<T>{}, sums[lane], grad[i]);
  }
  double total = 0;
  for (const T sum : sums) total += sum;
  return total;
}

template <template <class> class Ops>
constexpr Target target_with(const char* name) {
  return {name,
          {update<Ops<float>>, sum_of_squares<Ops<float>>},
          {update<Ops<double>>, sum_of_squares<Ops<double>>}};
}
