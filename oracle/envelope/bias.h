#pragma once

// The tests of stochastic rounding. docs/envelope.md derives their false-alarm bounds.

#include <array>
#include <cstdint>

namespace truestep::oracle {

/// What the stores of a trace show about their rounding. Later values say more.
enum class Noise : std::uint8_t {
  fair,              ///< they fit unbiased noise that is independent from store to store
  biased_or_shared,  ///< they err together one way, for too few steps to tell which
  shared,            ///< the stores of a step err together, in some steps each way
  biased,            ///< they fit no unbiased noise, however the stores of a step share it
};

/// Lengths are in spacings. All sums are in fixed point, so that their order does not matter.
struct Bias {
  static constexpr std::int64_t kUnit = 1 << 20;
  static constexpr double kFalseAlarm = 1e-9;

  /// How often stores went one way, and the most that unbiased rounding gives on average.
  struct Way {
    std::int64_t seen = 0, expected = 0;

    void add(const Way& other) { *this = {seen + other.seen, expected + other.expected}; }
    bool operator==(const Way&) const = default;
  };
  /// To the neighbour beyond the exact step, short of it, nearer to it, or very far from it.
  enum WayName : std::uint8_t { kBeyond, kShort, kNearer, kUnlikely, kWays };

  std::int64_t stores = 0;
  std::int64_t excess = 0;     ///< how much further than the exact step they went
  std::int64_t allowance = 0;  ///< how much of that is within the envelope
  std::int64_t asked = 0;      ///< the exact steps, each counted up to one spacing
  std::array<Way, kWays> ways{};

  // From BiasOverSteps. Each piece of evidence is the logarithm of odds against fair rounding.
  std::int64_t chunks = 0, chunk_steps = 0;
  std::int64_t lasting = 0;                    ///< the most that one chunk gave over its steps
  std::int64_t overshoot = 0, undershoot = 0;  ///< the most that one chunk gave in one step

  void add(const Bias& other);

  /// Unbiased rounding is called biased with a probability of at most kFalseAlarm. If its noise is
  /// also independent, it is called anything but fair with at most four times that.
  [[nodiscard]] Noise noise() const;
  [[nodiscard]] bool is_biased() const { return noise() == Noise::biased; }
  /// Whether `excess` is more than independent noise explains.
  [[nodiscard]] bool drifts() const;
  bool operator==(const Bias&) const = default;
};

/// Adds up the steps of one chunk, which must come in order.
class BiasOverSteps {
 public:
  void add(std::int64_t step, const Bias& of_the_step);
  [[nodiscard]] Bias total() const;

 private:
  Bias sum_;
  std::int64_t latest_step_ = 0;
  std::array<std::int64_t, Bias::kWays> log_odds_{};
};

}  // namespace truestep::oracle
