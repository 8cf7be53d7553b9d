// h^gamma from correctly rounded operations alone, so that every back end gets the same bits.
// Included as arithmetic-inl.h describes.

/// Terms K up to kTerms - 1 of a power series in x, over x^K, by Horner's rule.
template <class Series, int kTerms, int K = 0, class O, class V>
TRUESTEP_KERNEL V horner(O o, V x) {
  const V coefficient = o.constant(Series::template kAt<K>);
  if constexpr (K + 1 == kTerms) {
    return coefficient;
  } else {
    return o.fma(horner<Series, kTerms, K + 1>(o, x), x, coefficient);
  }
}

/// The unbiased exponent of a positive normal x.
template <class O, class V>
TRUESTEP_KERNEL V exponent(O o, V x) {
  using C = Constants<typename O::Lane>;
  const V offset = o.constant(C::kIntegers + C::kBias);
  return o.sub(o.exponent_into_fraction(x), offset);
}

/// 2^n for a whole n in the normal range.
template <class O, class V>
TRUESTEP_KERNEL V two_to(O o, V n) {
  using C = Constants<typename O::Lane>;
  return o.fraction_into_exponent(o.add(n, o.constant(C::kIntegers + C::kBias)));
}

/// h^gamma for 0 < gamma < 1, where h is zero, infinite, NaN, or from the smallest normal number to
/// its reciprocal. docs/kernels.md has its error.
template <class O, class V>
TRUESTEP_KERNEL V general_power(O o, V h, V gamma) {
  using C = Constants<typename O::Lane>;
  const V one = o.constant(1);
  // h = 2^e f with f in [1/sqrt 2, sqrt 2), and log2 f is a series in s = (f - 1)/(f + 1).
  const V e = exponent(o, o.mul(h, o.constant(kSqrt2)));
  const V f = o.mul(h, two_to(o, o.neg(e)));
  const V below = o.sub(f, one);
  const V s = o.div(below, o.add(f, one));
  const V log_f = o.mul(s, horner<LogSeries, C::kLogTerms>(o, o.mul(s, s)));
  // gamma (e + log2 f) = n + r with n whole and |r| <= 1/2. Subtracting n first keeps r accurate.
  const V shift = o.constant(C::kIntegers * 1.5);
  const V n = o.sub(o.fma(gamma, o.add(e, log_f), shift), shift);
  const V r = o.fma(gamma, log_f, o.fma(gamma, e, o.neg(n)));
  const V scale = two_to(o, n);
  const V power = o.mul(horner<ExpSeries, C::kExpTerms>(o, r), scale);

  const V largest = o.constant(C::kLargest);
  const V unless_infinite = o.if_less(h, largest, power, h);
  return o.if_less(h, o.constant(C::kSmallestNormal), h, unless_infinite);
}

template <class O, class K, class V>
TRUESTEP_KERNEL V power(O o, const K& k, V h) {
  if (k.exponent == Exponent::general) return general_power(o, h, o.splat(k.gamma));
  if (k.exponent == Exponent::zero) return o.constant(1);
  const V root = o.sqrt(h);
  if (k.exponent == Exponent::half) return root;
  const V fourth_root = o.sqrt(root);
  return k.exponent == Exponent::quarter ? fourth_root : o.mul(root, fourth_root);
}
