// ScalarLanes on a whole Highway vector. Included once per target.

struct VectorLanes {
  using D = hn::ScalableTag<double>;
  using V = hn::Vec<D>;
  using M = hn::Mask<D>;
  static constexpr std::size_t kSize = HWY_MAX_BYTES / sizeof(double);

  static HWY_INLINE V set(double a) { return hn::Set(D(), a); }
  static HWY_INLINE V load(const double* from) { return hn::LoadU(D(), from); }
  static HWY_INLINE void store(V a, double* to) { hn::StoreU(a, D(), to); }
  static HWY_INLINE V abs(V a) { return hn::Abs(a); }
  static HWY_INLINE V neg(V a) { return hn::Neg(a); }
  static HWY_INLINE V sqrt(V a) { return hn::Sqrt(a); }
  static HWY_INLINE V ceil(V a) { return hn::Ceil(a); }
  static HWY_INLINE V nearest_double(V a) { return a; }
  // Only x86's own instructions treat NaN and zero as the comparison does.
  static HWY_INLINE V max(V a, V b) {
    return HWY_ARCH_X86 ? hn::Max(a, b) : select(less(b, a), a, b);
  }
  static HWY_INLINE V min(V a, V b) {
    return HWY_ARCH_X86 ? hn::Min(a, b) : select(less(a, b), a, b);
  }
  static HWY_INLINE V binade(V a) {
    return hn::And(a, set(std::numeric_limits<double>::infinity()));
  }

  static HWY_INLINE M never() { return hn::MaskFromVec(hn::Zero(D())); }
  static HWY_INLINE M less(V a, V b) { return hn::Lt(a, b); }
  static HWY_INLINE M at_most(V a, V b) { return hn::Le(a, b); }
  static HWY_INLINE M equal(V a, V b) { return hn::Eq(a, b); }
  static HWY_INLINE M both(M a, M b) { return hn::And(a, b); }
  static HWY_INLINE M either(M a, M b) { return hn::Or(a, b); }
  static HWY_INLINE M unless(M a, M exception) { return hn::AndNot(exception, a); }
  static HWY_INLINE M invert(M a) { return hn::Not(a); }
  static HWY_INLINE V select(M mask, V yes, V no) { return hn::IfThenElse(mask, yes, no); }
  static HWY_INLINE bool any(M mask) { return !hn::AllFalse(D(), mask); }
  static HWY_INLINE unsigned bits(M mask) {
    std::array<std::uint8_t, 8> bytes{};
    hn::StoreMaskBits(D(), mask, bytes.data());
    return bytes[0];
  }
};
