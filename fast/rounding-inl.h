// Stores to 16 bits, and their noise. O computes in float32, and W is a word of 32 bits per lane.
// Included as arithmetic-inl.h describes.

/// The noise of two neighbours: the low half is for the element with the even index `base +
/// offset`, and the high half for the next. Each round is a product and a shift. For a given index
/// it is a bijection of the key's low half, so a uniform key gives uniform noise. Only the last
/// round is the array's own, so a step's arrays share the rest. With a round fewer, distant
/// elements correlate.
template <class O, class W>
TRUESTEP_KERNEL W noise_word(O o, std::uint32_t base, W offset, const Noise& noise) {
  constexpr std::uint32_t spread =
      0x9e3779b1;  // a loop's offsets are constant, and so is their product
  const W first = o.word(base * spread + static_cast<std::uint32_t>(noise.key));
  W z = o.word_add(first, o.word_mul(offset, o.word(spread)));
  z = o.word_xor(z, o.template shift_right<16>(z));
  z = o.word_add(z, o.word(static_cast<std::uint32_t>(noise.key >> 32)));
  z = o.word_mul(z, o.word(0x85ebca6b));
  z = o.word_xor(z, o.template shift_right<13>(z));
  z = o.word_mul(z, o.word(noise.multiplier));
  return o.word_xor(z, o.template shift_right<16>(z));
}

template <class O, class W>
TRUESTEP_KERNEL W half_of(O o, W word, bool high) {
  return high ? o.template shift_right<16>(word) : o.word_and(word, o.word(0xffff));
}

/// The noise of the one element that lies `offset` after the first.
template <class O>
TRUESTEP_KERNEL std::uint32_t noise_of_element(O o, const Noise& noise, std::uint32_t offset = 0) {
  const std::uint32_t index = noise.counter + offset;
  return half_of(o, noise_word(o, index & ~1U, 0U, noise), index % 2 == 1);
}

template <class O, class W>
TRUESTEP_KERNEL auto from_bfloat16(O o, W stored) {
  return o.from_word(o.template shift_left<16>(stored));
}

/// A word whose high half is x in bfloat16. `push` is below 2^16, and is added to the bits that are
/// cut off. With uniform noise, x goes to each neighbour in proportion to its nearness.
template <class O, class V, class W>
TRUESTEP_KERNEL W high_bfloat16(O o, V x, W push) {
  const W pushed = o.word_add(o.to_word(x), push);
  return o.if_nan(x, o.word(0x7fc00000), pushed);
}

/// To nearest, and ties to even.
template <class O, class V>
TRUESTEP_KERNEL auto high_bfloat16(O o, V x) {
  const auto kept = o.template shift_right<16>(o.to_word(x));
  const auto is_odd = o.word_and(kept, o.word(1));
  return high_bfloat16(o, x, o.word_add(is_odd, o.word(0x7fff)));
}

/// A neighbour of x in float16, chosen by 13 of the 16 bits of `noise`. A subnormal is first lifted
/// into the lowest normal binade, whose spacing it shares.
template <class O, class V, class W>
TRUESTEP_KERNEL V float16_neighbour(O o, V x, W noise) {
  const W sign = o.word_and(o.to_word(x), o.word(0x80000000));
  const V size = o.from_word(o.word_xor(o.to_word(x), sign));
  const V smallest_normal = o.constant(0x1p-14);
  const V lift = o.if_less(size, smallest_normal, smallest_normal, o.constant(0));
  const W lifted = o.to_word(o.add(size, lift));
  const W pushed = o.word_add(lifted, o.template shift_right<3>(noise));
  const V cut = o.from_word(o.word_and(pushed, o.word(0xffffe000)));
  const W neighbour = o.word_xor(o.to_word(o.sub(cut, lift)), sign);
  return o.from_word(o.if_nan(x, o.to_word(x), neighbour));
}
