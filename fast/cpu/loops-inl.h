// The loops around the bodies. Included once per target, after arithmetic-inl.h.

/// A long body fills the processor's window, so its own loads run too little ahead to hide the
/// memory's latency. The address may lie past the array, which is why it is formed as an integer.
TRUESTEP_KERNEL void prefetch_after(const void* array, std::size_t i, std::size_t width) {
  constexpr std::size_t kElementsAhead = 512;
  const auto address = reinterpret_cast<std::uintptr_t>(array) + (i + kElementsAhead) * width;
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

template <Storage kStorage, class O>
TRUESTEP_KERNEL auto load(O o, const void* array, std::size_t i) {
  constexpr std::size_t width = kStorage == Storage::plain ? sizeof(typename O::Lane) : 2;
  if (o.lanes() > 1) prefetch_after(array, i, width);
  if constexpr (kStorage == Storage::plain) {
    return o.load(static_cast<const typename O::Lane*>(array) + i);
  } else if constexpr (kStorage == Storage::bfloat16 || kStorage == Storage::bfloat16_stochastic) {
    return from_bfloat16(o, o.load_halves(static_cast<const std::uint16_t*>(array) + i));
  } else {
    return o.load_float16(static_cast<const std::uint16_t*>(array) + i);
  }
}

/// For the elements of two vectors, from i on: a word for each pair.
template <class O>
TRUESTEP_KERNEL auto noise_of_pairs(O o, const Noise& noise, std::size_t i) {
  const auto first = o.word(noise.counter + static_cast<std::uint32_t>(i));
  return noise_word(o, o.word_add(first, o.word_add(o.places(), o.places())), noise);
}

/// `noise` has 16 bits for each lane.
template <Storage kStorage, class O, class V>
TRUESTEP_KERNEL void store(O o, V x, void* array, std::size_t i,
                           [[maybe_unused]] const std::uint16_t* noise) {
  if constexpr (kStorage == Storage::plain) {
    o.store(x, static_cast<typename O::Lane*>(array) + i);
  } else {
    std::uint16_t* const to = static_cast<std::uint16_t*>(array) + i;
    if constexpr (kStorage == Storage::bfloat16) {
      o.store_high_halves(high_bfloat16(o, x), to);
    } else if constexpr (kStorage == Storage::bfloat16_stochastic) {
      o.store_high_halves(high_bfloat16(o, x, o.load_halves(noise)), to);
    } else if constexpr (kStorage == Storage::float16) {
      o.store_float16(x, to);
    } else {
      o.store_float16(float16_neighbour(o, x, o.load_halves(noise)), to);
    }
  }
}

template <Body kBody, class O, class T = typename O::Lane>
void update_run(const Coefficients<T>& coefficients, const Run& given) {
  constexpr std::size_t states = count_state_arrays(kBody);
  const O o;
  const Coefficients<T> k = coefficients;  // copies, which no store can be thought to change
  const Run run = given;
  const auto shared_v = o.splat(static_cast<T>(run.shared_v));
  for (std::size_t i = 0; i < run.size; i += o.lanes()) {
    const auto grad = load<Storage::plain>(o, run.grad, i);
    auto x = load<Storage::plain>(o, run.param, i);
    auto a = states > 0 ? load<Storage::plain>(o, run.state[0], i) : shared_v;
    auto b = states > 1 ? load<Storage::plain>(o, run.state[1], i) : shared_v;
    auto c = states > 2 ? load<Storage::plain>(o, run.state[2], i) : shared_v;
    update<kBody>(o, k, grad, x, a, b, c);
    o.store(x, static_cast<T*>(run.param) + i);
    if (states > 0) o.store(a, static_cast<T*>(run.state[0]) + i);
    if (states > 1) o.store(b, static_cast<T*>(run.state[1]) + i);
    if (states > 2) o.store(c, static_cast<T*>(run.state[2]) + i);
  }
}

// A fused loop takes two vectors at a time, of the even elements and of the odd ones. Those are the
// low and high halves of the words of a bfloat16 array, so they part without a shuffle.

template <Storage kStorage, class O, class V>
TRUESTEP_KERNEL void load_pairs(O o, const void* array, std::size_t i, V& even, V& odd) {
  if constexpr (kStorage == Storage::plain) {
    if (o.lanes() > 1) prefetch_after(array, i, sizeof(float));
    if (o.lanes() > 1) prefetch_after(array, i + o.lanes(), sizeof(float));
    o.load_pairs(static_cast<const float*>(array) + i, even, odd);
  } else {
    static_assert(kStorage == Storage::bfloat16 || kStorage == Storage::bfloat16_stochastic);
    if (o.lanes() > 1) prefetch_after(array, i, 2);
    const auto words = o.load_words(static_cast<const std::uint16_t*>(array) + i);
    even = from_bfloat16(o, words);
    odd = o.from_word(o.word_and(words, o.word(0xffff0000)));
  }
}

template <Storage kStorage, class O, class V>
TRUESTEP_KERNEL void store_pairs(O o, V even, V odd, void* array, std::size_t i,
                                 [[maybe_unused]] Noise noise) {
  if constexpr (kStorage == Storage::plain) {
    o.store_pairs(even, odd, static_cast<float*>(array) + i);
  } else if constexpr (kStorage == Storage::bfloat16) {
    o.store_high_pairs(high_bfloat16(o, even), high_bfloat16(o, odd),
                       static_cast<std::uint16_t*>(array) + i);
  } else {
    const auto word = noise_of_pairs(o, noise, i);
    o.store_high_pairs(high_bfloat16(o, even, half_of(o, word, false)),
                       high_bfloat16(o, odd, half_of(o, word, true)),
                       static_cast<std::uint16_t*>(array) + i);
  }
}

/// With its branches fixed the loop is one block, in which the two bodies can be interleaved.
template <Body kBody, Storage kParam, Storage kState, class O>
TRUESTEP_INTERLEAVE void update_pairs(const Coefficients<float>& coefficients, const Run& given) {
  static_assert(count_state_arrays(kBody) == 2);
  const O o;
  Coefficients<float> k = coefficients;
  k.boxed = k.adds_decay = false;  // as can_fuse requires
  k.exponent = Exponent::half;
  const Run run = given;
  for (std::size_t i = 0; i < run.size; i += 2 * o.lanes()) {
    auto none = o.constant(0);
    auto grad0 = none, x0 = none, a0 = none, b0 = none;
    auto grad1 = none, x1 = none, a1 = none, b1 = none;
    load_pairs<kParam>(o, run.grad, i, grad0, grad1);
    load_pairs<kParam>(o, run.param, i, x0, x1);
    load_pairs<kState>(o, run.state[0], i, a0, a1);
    load_pairs<kState>(o, run.state[1], i, b0, b1);
    update<kBody>(o, k, grad0, x0, a0, b0, none);
    update<kBody>(o, k, grad1, x1, a1, b1, none);
    store_pairs<kState>(o, a0, a1, run.state[0], i, run.state_noise(0));
    store_pairs<kState>(o, b0, b1, run.state[1], i, run.state_noise(1));
    store_pairs<kParam>(o, x0, x1, run.param, i, run.param_noise());
  }
}

template <Storage kStorage, class O>
void widen(const void* from, float* to, std::size_t size) {
  const O o;
  for (std::size_t i = 0; i < size; i += o.lanes()) o.store(load<kStorage>(o, from, i), to + i);
}

template <Storage kStorage, class O>
void narrow(const float* from, void* to, std::size_t size, Noise noise) {
  const O o;
  std::array<float, kMostLanes> words{};  // in memory, their halves are in the elements' order
  const auto* const halves = reinterpret_cast<const std::uint16_t*>(words.data());
  for (std::size_t i = 0; i < size; i += 2 * o.lanes()) {
    o.store(o.from_word(noise_of_pairs(o, noise, i)), words.data());
    store<kStorage>(o, o.load(from + i), to, i, halves);
    if (const std::size_t next = i + o.lanes(); next < size)
      store<kStorage>(o, o.load(from + next), to, next, halves + o.lanes());
  }
}

template <class O, class T = typename O::Lane>
void add_squares(const Coefficients<T>& coefficients, const T* grad, std::size_t size, T* sums) {
  const O o;
  const Coefficients<T> k = coefficients;
  for (std::size_t i = 0; i < size; i += kNormLanes<T>) {
    for (std::size_t lane = 0; lane < kNormLanes<T>; lane += o.lanes()) {
      const auto sum = o.load(sums + lane);
      o.store(add_square(o, k, sum, o.load(grad + i + lane)), sums + lane);
    }
  }
}

template <class O, std::size_t... kBodies>
constexpr Loops<typename O::Lane> loops_with(std::index_sequence<kBodies...> /*each*/) {
  return {{update_run<static_cast<Body>(kBodies), O>...}, add_squares<O>};
}

template <class O, std::size_t... kEach>
constexpr auto fused_with(std::index_sequence<kEach...> /*each*/) {
  return std::array<Update<float>, sizeof...(kEach)>{
      update_pairs<kFusions[kEach].body, kFusions[kEach].param, kFusions[kEach].state, O>...};
}

template <class O, std::size_t... kEach>
constexpr auto stages_with(std::index_sequence<kEach...> /*each*/) {
  return std::array{
      Stage{widen<static_cast<Storage>(kEach), O>, narrow<static_cast<Storage>(kEach), O>}...};
}

template <class O>
std::size_t count_lanes() {
  return O::lanes();
}

template <template <class> class Ops>
constexpr Target target_with() {
  return {"",
          count_lanes<Ops<float>>,
          loops_with<Ops<float>>(std::make_index_sequence<kBodyCount>()),
          loops_with<Ops<double>>(std::make_index_sequence<kBodyCount>()),
          fused_with<Ops<float>>(std::make_index_sequence<kFusions.size()>()),
          stages_with<Ops<float>>(std::make_index_sequence<kStorageCount>())};
}
