// ScalarOps on a whole Highway vector. Included once per target that has a fused multiply-add.

template <class T>
struct VectorOps {
  using Lane = T;
  using D = hn::CappedTag<T, kNormLanes>;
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
};
