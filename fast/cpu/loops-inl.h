// The loops around the bodies. Included once per target, after arithmetic-inl.h.

inline constexpr std::size_t kFloatsInALine = 16;  // of the cache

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
  return noise_word(o, noise.counter + static_cast<std::uint32_t>(i),
                    o.word_add(o.places(), o.places()), noise);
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

// A fused loop takes two vectors at a time. If an array is bfloat16 they are the even elements and
// the odd ones, which are the low and high halves of its words, and so part without a shuffle.

template <Storage kStorage, bool kAlternates, class O, class V>
TRUESTEP_KERNEL void load_two(O o, const void* array, std::size_t i, V& first, V& second) {
  if constexpr (kStorage == Storage::plain) {
    const float* const from = static_cast<const float*>(array) + i;
    for (std::size_t line = 0; o.lanes() > 1 && line < 2 * o.lanes(); line += kFloatsInALine)
      prefetch_after(array, i + line, sizeof(float));
    if constexpr (kAlternates) {
      o.load_pairs(from, first, second);
    } else {
      first = o.load(from), second = o.load(from + o.lanes());
    }
  } else {
    static_assert(kStorage == Storage::bfloat16 || kStorage == Storage::bfloat16_stochastic);
    if (o.lanes() > 1) prefetch_after(array, i, 2);
    const auto words = o.load_words(static_cast<const std::uint16_t*>(array) + i);
    first = from_bfloat16(o, words);
    second = o.from_word(o.word_and(words, o.word(0xffff0000)));
  }
}

template <Storage kStorage, bool kAlternates, class O, class V>
TRUESTEP_KERNEL void store_two(O o, V first, V second, void* array, std::size_t i,
                               [[maybe_unused]] Noise noise) {
  if constexpr (kStorage == Storage::plain && kAlternates) {
    o.store_pairs(first, second, static_cast<float*>(array) + i);
  } else if constexpr (kStorage == Storage::plain) {
    o.store(first, static_cast<float*>(array) + i);
    o.store(second, static_cast<float*>(array) + i + o.lanes());
  } else if constexpr (kStorage == Storage::bfloat16) {
    o.store_high_pairs(high_bfloat16(o, first), high_bfloat16(o, second),
                       static_cast<std::uint16_t*>(array) + i);
  } else {
    const auto word = noise_of_pairs(o, noise, i);
    o.store_high_pairs(high_bfloat16(o, first, half_of(o, word, false)),
                       high_bfloat16(o, second, half_of(o, word, true)),
                       static_cast<std::uint16_t*>(array) + i);
  }
}

/// For a step whose inputs are all bfloat16. On x86 and Arm a NaN result has the payload of an
/// input, or none, so its low half is zero and no push can carry it out of the NaNs.
template <class O>
struct WithShortNans : O {
  template <class V, class W>
  static TRUESTEP_KERNEL W if_nan(V a, W yes, W no) {
    return O::lanes() > 1 ? no : O::if_nan(a, yes, no);  // one lane may be on any processor
  }
};

/// Steps kVectors from i on. Every load comes before any store, so the bodies can be interleaved.
template <Fusion kFusion, std::size_t kVectors, class O>
TRUESTEP_KERNEL void update_together(O o, const Coefficients<float>& k, const Run& run,
                                     std::size_t i) {
  constexpr Storage param = kFusion.param, state = kFusion.state;
  constexpr bool alternates = state != Storage::plain;
  static_assert(count_state_arrays(kFusion.body) == 2 && (alternates || param == Storage::plain));
  auto none = o.constant(0);
  auto grad0 = none, x0 = none, a0 = none, b0 = none;
  auto grad1 = none, x1 = none, a1 = none, b1 = none;
  load_two<param, alternates>(o, run.grad, i, grad0, grad1);
  load_two<param, alternates>(o, run.param, i, x0, x1);
  load_two<state, alternates>(o, run.state[0], i, a0, a1);
  load_two<state, alternates>(o, run.state[1], i, b0, b1);
  update<kFusion.body>(o, k, grad0, x0, a0, b0, none);
  update<kFusion.body>(o, k, grad1, x1, a1, b1, none);
  if constexpr (kVectors > 2) update_together<kFusion, kVectors - 2>(o, k, run, i + 2 * o.lanes());
  store_two<state, alternates>(o, a0, a1, run.state[0], i, run.state_noise(0));
  store_two<state, alternates>(o, b0, b1, run.state[1], i, run.state_noise(1));
  store_two<param, alternates>(o, x0, x1, run.param, i, run.param_noise());
}

/// With its branches fixed, the loop is one block.
template <Fusion kFusion, class O>
TRUESTEP_INTERLEAVE void update_fused(const Coefficients<float>& coefficients, const Run& given) {
  const std::conditional_t<kFusion.param == Storage::plain, O, WithShortNans<O>> o;
  Coefficients<float> k = coefficients;
  k.boxed = k.adds_decay = false;  // as can_fuse requires
  k.exponent = kFusion.exponent;
  const Run run = given;
  for (std::size_t i = 0; i < run.size; i += kFusion.vectors() * o.lanes())
    update_together<kFusion, kFusion.vectors()>(o, k, run, i);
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
  return std::array<Update<float>, sizeof...(kEach)>{update_fused<kFusions[kEach], O>...};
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
