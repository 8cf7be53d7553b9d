// ScalarOps on a whole Highway vector. Included once per target that has a fused multiply-add.

template <class T>
struct VectorOps {
  using Lane = T;
  using D = hn::CappedTag<T, kMostLanes>;
  using V = hn::Vec<D>;
  using Bits = hn::RebindToUnsigned<D>;

  static HWY_INLINE std::size_t lanes() { return hn::Lanes(D()); }
  static HWY_INLINE V load(const T* from) { return hn::LoadU(D(), from); }
  static HWY_INLINE void store(V a, T* to) { hn::StoreU(a, D(), to); }

  static HWY_INLINE V splat(T a) { return hn::Set(D(), a); }
  static HWY_INLINE V constant(double a) { return splat(static_cast<T>(a)); }
  static HWY_INLINE V neg(V a) { return hn::Neg(a); }
  static HWY_INLINE V add(V a, V b) { return hn::Add(a, b); }
  static HWY_INLINE V sub(V a, V b) { return hn::Sub(a, b); }
  static HWY_INLINE V mul(V a, V b) { return hn::Mul(a, b); }
  static HWY_INLINE V div(V a, V b) { return hn::Div(a, b); }
  static HWY_INLINE V fma(V a, V b, V c) { return hn::MulAdd(a, b, c); }
  static HWY_INLINE V sqrt(V a) { return hn::Sqrt(a); }
  static HWY_INLINE V if_less(V a, V b, V yes, V no) {
    return hn::IfThenElse(hn::Lt(a, b), yes, no);
  }

  static HWY_INLINE V exponent_into_fraction(V a) {
    const auto shifted = hn::ShiftRight<Constants<T>::kFractionBits>(hn::BitCast(Bits(), a));
    return hn::Or(hn::BitCast(D(), shifted), splat(Constants<T>::kIntegers));
  }
  static HWY_INLINE V fraction_into_exponent(V a) {
    return hn::BitCast(D(), hn::ShiftLeft<Constants<T>::kFractionBits>(hn::BitCast(Bits(), a)));
  }

  // The rest is for T = float.

  using W = hn::Vec<Bits>;
  using Halves = hn::Rebind<std::uint16_t, D>;
  using Pairs = hn::Repartition<std::uint16_t, D>;
  using Float16s = hn::Rebind<hwy::float16_t, D>;

  static HWY_INLINE W word(std::uint32_t a) { return hn::Set(Bits(), a); }
  static HWY_INLINE W word_add(W a, W b) { return hn::Add(a, b); }
  static HWY_INLINE W word_mul(W a, W b) { return hn::Mul(a, b); }
  static HWY_INLINE W word_and(W a, W b) { return hn::And(a, b); }
  static HWY_INLINE W word_xor(W a, W b) { return hn::Xor(a, b); }
  template <int kBits>
  static HWY_INLINE W shift_left(W a) {
    return hn::ShiftLeft<kBits>(a);
  }
  template <int kBits>
  static HWY_INLINE W shift_right(W a) {
    return hn::ShiftRight<kBits>(a);
  }
  static HWY_INLINE W if_nan(V a, W yes, W no) {
    return hn::IfThenElse(hn::RebindMask(Bits(), hn::IsNaN(a)), yes, no);
  }

  static HWY_INLINE W to_word(V a) { return hn::BitCast(Bits(), a); }
  static HWY_INLINE V from_word(W a) { return hn::BitCast(D(), a); }
  static HWY_INLINE W places() { return hn::Iota(Bits(), 0); }
  static HWY_INLINE W load_halves(const std::uint16_t* from) {
    return hn::PromoteTo(Bits(), hn::LoadU(Halves(), from));
  }
  static HWY_INLINE void store_high_halves(W a, std::uint16_t* to) {
    const auto halves = hn::BitCast(Pairs(), a);
    hn::StoreU(hn::LowerHalf(Halves(), hn::ConcatOdd(Pairs(), halves, halves)), Halves(), to);
  }

  static HWY_INLINE void load_pairs(const T* from, V& even, V& odd) {
    const V first = load(from);
    const V second = load(from + lanes());
    even = hn::ConcatEven(D(), second, first);
    odd = hn::ConcatOdd(D(), second, first);
  }
  static HWY_INLINE void store_pairs(V even, V odd, T* to) {
    hn::StoreInterleaved2(even, odd, D(), to);
  }
  static HWY_INLINE W load_words(const std::uint16_t* from) {
    return hn::BitCast(Bits(), hn::LoadU(Pairs(), from));
  }
  static HWY_INLINE void store_high_pairs(W even, W odd, std::uint16_t* to) {
    const auto lowered = hn::BitCast(Pairs(), shift_right<16>(even));
    hn::StoreU(hn::OddEven(hn::BitCast(Pairs(), odd), lowered), Pairs(), to);
  }

  static HWY_INLINE V load_float16(const std::uint16_t* from) {
    return hn::PromoteTo(D(), hn::LoadU(Float16s(), reinterpret_cast<const hwy::float16_t*>(from)));
  }
  static HWY_INLINE void store_float16(V a, std::uint16_t* to) {
    hn::StoreU(hn::DemoteTo(Float16s(), a), Float16s(), reinterpret_cast<hwy::float16_t*>(to));
  }
};
