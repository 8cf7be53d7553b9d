// Stores to 16 bits, and the generator behind the stochastic ones.

#include <gtest/gtest.h>

#include <cstring>
#include <numeric>

#include "fast/held.h"
#include "truestep/fast/cpu/step.h"
#include "truestep/fast/cpu/targets.h"
#include "truestep/fast/scalar.h"
#include "truestep/rules/rule_string.h"

namespace truestep::testing {
namespace {

constexpr std::array kNarrowFormats{Format::bfloat16, Format::float16};
constexpr double kFalseAlarm = 1e-9;  // of each comparison with Hoeffding's bound

/// How far the mean of n independent values in [0, 1] may lie from its expectation.
double hoeffding(std::size_t n) { return std::sqrt(std::log(2 / kFalseAlarm) / (2.0 * n)); }

double stored(float x, Format format, std::optional<std::uint32_t> noise) {
  std::uint16_t bits = 0;
  fast::scalar::write(x, &bits, format, 0, noise);
  return fast::scalar::read(&bits, format, 0);
}

bool is_same(double a, double b) {
  return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
}

/// Every upper half of a float, with lower halves on and beside the ties of both formats.
std::vector<float> boundary_floats() {
  std::vector<float> all;
  for (std::uint32_t high = 0; high < 0x10000; ++high) {
    for (const std::uint32_t low : {0, 1, 0xfff, 0x1000, 0x1001, 0x2000, 0x3000, 0x4000, 0x7fff,
                                    0x8000, 0x8001, 0xefff, 0xf000, 0xffff}) {
      all.push_back(std::bit_cast<float>(high << 16 | low));
    }
  }
  return all;
}

TEST(Rounding, EveryTargetRoundsToNearestEvenAndKeepsNaN) {
  const std::vector<float> given = boundary_floats();
  std::vector<std::uint16_t> narrow(given.size());
  std::vector<float> wide(given.size());
  for (const Format format : kNarrowFormats) {
    std::vector<double> expected;
    expected.reserve(given.size());
    for (const float x : given) expected.push_back(round_to(format, x));
    for (const fast::cpu::Target& target : fast::cpu::supported_targets()) {
      const fast::cpu::Stage& stage = target.stage(fast::cpu::storage_of(format, false));
      stage.narrow(given.data(), narrow.data(), given.size(), {});
      stage.widen(narrow.data(), wide.data(), given.size());
      EXPECT_TRUE(std::ranges::equal(wide, expected, is_same)) << target.name;
    }
  }
}

TEST(Rounding, OverAllNoiseAStochasticStoreHasTheMeanOfItsInput) {
  Dice dice(1);
  for (const Format format : kNarrowFormats) {
    const FormatInfo to = info(format);
    const int lowest = std::ilogb(to.smallest_normal);
    for (int exponent = lowest - 14; exponent <= lowest + 3; ++exponent) {
      const auto x = static_cast<float>(dice.sized(exponent, exponent));
      const double spacing = 2 * to.unit_roundoff * std::ldexp(1, std::max(exponent, lowest));
      double sum = 0;
      double furthest = 0;
      for (std::uint32_t noise = 0; noise < 0x10000; ++noise) {
        const double result = stored(x, format, noise);
        sum += result;
        furthest = std::max(furthest, std::abs(result - x));
      }
      EXPECT_LT(furthest, spacing) << x;
      // Lifting a float16 subnormal rounds it to 13 bits below the spacing.
      const bool is_lifted = format == Format::float16 && exponent < lowest;
      EXPECT_LE(std::abs(sum / 0x10000 - x), is_lifted ? spacing * 0x1p-14 : 0) << x;
    }
  }
}

TEST(Rounding, AStochasticStoreLeavesEveryValueOfItsFormatAlone) {
  for (const Format format : kNarrowFormats) {
    for (std::uint32_t pattern = 0; pattern < 0x10000; ++pattern) {
      const auto bits = static_cast<std::uint16_t>(pattern);
      const auto x = static_cast<float>(fast::scalar::read(&bits, format, 0));
      ASSERT_TRUE(is_same(stored(x, format, 0), x) && is_same(stored(x, format, 0xffff), x)) << x;
    }
    for (const std::uint32_t nan : {0x7f800001U, 0x7fffffffU, 0xffffffffU}) {
      for (const std::uint32_t noise : {0, 0xffff})
        EXPECT_TRUE(std::isnan(stored(std::bit_cast<float>(nan), format, noise)));
    }
  }
}

// Adding noise to a NaN whose payload is all ones would carry into the sign, and leave a zero.
TEST(Rounding, ANanGradientWithAFullPayloadStaysNanInEveryFusedLoop) {
  constexpr std::size_t size = 4 * fast::cpu::kMostLanes;
  for (const std::string& target : fast::cpu::targets()) {
    for (const std::string rule : {"torch.adamw", "paper.adamix lr=1"}) {
      for (const char* profile : {" state=bfloat16", " state=bfloat16 rounding=stochastic"}) {
        for (const Format format : {Format::float32, Format::bfloat16}) {
          fast::cpu::Stepper stepper(parse_rule(rule + profile), 0, {target});
          Held held(stepper, noise_of(size, 1), noise_of(size, 2), format);
          std::memset(held.grad.array().data, 0xff, size * info(format).bytes);
          stepper.step(std::array{held.buffers()}, {});
          EXPECT_TRUE(std::ranges::all_of(held.values(), [](double x) { return std::isnan(x); }))
              << rule << profile << " in " << to_string(format) << " on " << target;
        }
      }
    }
  }
}

/// Whether each store of AMSGrad went up, where each of x, m, v and vmax lies half way between
/// two numbers of bfloat16.
std::vector<std::vector<bool>> coins(std::size_t size, std::uint64_t seed, std::uint64_t id,
                                     std::int64_t t) {
  fast::cpu::Stepper stepper(
      parse_rule("paper.amsgrad lr=0 beta1=0.5 beta2=0.5 rounding=stochastic axis.decay=pre"),
      seed);
  stepper.set(Setting::lr, 0x1p-40);
  stepper.set(Setting::weight_decay, 0x1p31);  // x = 1 - 2^-9
  Held held(stepper, std::vector(size, 1.0), std::vector(size, 1.0), Format::bfloat16);
  for (const Slot slot : {Slot::m, Slot::v}) held.state[slot].assign(std::vector(size, 0x1p-8));
  fast::Buffers buffers = held.buffers();
  buffers.id = id;
  stepper.step({&buffers, 1}, {t});
  std::vector<std::vector<bool>> all(4);
  const std::vector<double> values = held.values();
  for (std::size_t i = 0; i < values.size(); ++i)
    all[i / size].push_back(i < size ? values[i] == 1 : values[i] > 0.5);
  return all;
}

TEST(Noise, IsFairAndDiffersBetweenArraysElementsStepsTensorsAndSeeds) {
  constexpr std::size_t size = 1 << 15;
  std::vector<std::vector<bool>> streams;
  for (const auto& [seed, id, t] :
       {std::tuple{0, 1, 1}, {0, 1, 2}, {0, 2, 1}, {1, 1, 1}, {0, 0, 1}})
    std::ranges::move(coins(size, seed, id, t), std::back_inserter(streams));
  const auto share = [](std::size_t count, const auto& holds) {
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += holds(i) ? 1 : 0;
    return sum / static_cast<double>(count);
  };
  for (std::size_t s = 0; s < streams.size(); ++s) {
    const std::vector<bool>& a = streams[s];
    EXPECT_NEAR(share(size, [&](std::size_t i) { return a[i]; }), 0.5, hoeffding(size)) << s;
    // For fair coins, agreements at one lag are fair coins too.
    for (const std::size_t lag : {1, 2, 8, 16, 256, 4096}) {
      EXPECT_NEAR(share(size - lag, [&](std::size_t i) { return a[i] == a[i + lag]; }), 0.5,
                  hoeffding(size - lag))
          << s << " at lag " << lag;
    }
    for (std::size_t other = 0; other < s; ++other) {
      EXPECT_NEAR(share(size, [&](std::size_t i) { return a[i] == streams[other][i]; }), 0.5,
                  hoeffding(size))
          << s << " and " << other;
    }
  }
}

// A pair's stores all come from one word, so each two of them must be shown to be unrelated.
TEST(Noise, EachTwoStoresOfAPairAreJointlyUniform) {
  constexpr std::size_t size = 1 << 18;
  constexpr std::size_t stores = 2 * (1 + fast::kMostStates);
  constexpr int bits = 3;  // the leading ones of each store's noise
  for (const bool over_steps : {false, true}) {
    std::vector<std::array<double, 1 << 2 * bits>> shares(stores * stores);
    for (std::uint32_t i = 0; i < size; ++i) {
      const std::uint64_t key = fast::noise_key(fast::tensor_key(0, 1), over_steps ? i : 1, 0);
      const std::uint32_t even = over_steps ? 6 : 2 * i;
      std::array<std::uint32_t, stores> cells{};
      for (std::size_t s = 0; s < stores; ++s) {
        const fast::Noise noise =
            s < 2 ? fast::param_noise(key, even) : fast::state_noise(key, even, s / 2 - 1);
        cells[s] = fast::scalar::noise_of_element(fast::WordOps{}, noise, s % 2) >> (16 - bits);
        for (std::size_t other = 0; other < s; ++other)
          shares[s * stores + other][cells[s] << bits | cells[other]] += 1.0 / size;
      }
    }
    for (std::size_t pair = 0; pair < shares.size(); ++pair) {
      if (pair % stores >= pair / stores) continue;
      for (const double share : shares[pair])
        ASSERT_NEAR(share, 1.0 / shares[pair].size(), hoeffding(size)) << pair;
    }
  }
}

TEST(Noise, FollowsATensorsIdAndNotItsPlace) {
  fast::cpu::Stepper stepper(parse_rule("torch.adamw rounding=stochastic"));
  const Held start(stepper, noise_of(500, 1), noise_of(500, 2), Format::bfloat16);
  std::vector<Held> held(4, start);
  std::vector<fast::Buffers> list;
  list.reserve(held.size());
  for (Held& one : held) list.push_back(one.buffers());
  list[2].id = list[3].id = 7;
  stepper.step(std::span(list).first(3), {});
  stepper.step(std::span(list).last(1), {});
  EXPECT_NE(held[0].values(), held[1].values());
  EXPECT_EQ(held[2].values(), held[3].values());
}

// Each store is unbiased and the average is linear, so v has the mean beta2^t.
TEST(Rounding, ABfloat16VStallsWhenRoundedToNearestAndDecaysWhenRoundedStochastically) {
  constexpr std::size_t size = 8192;
  constexpr int steps = 700;
  const auto mean_v = [&](const char* rounding) {
    fast::cpu::Stepper stepper(parse_rule(std::string("torch.adam state=bfloat16 ") + rounding));
    Held held(stepper, std::vector(size, 1.0), std::vector(size, 0.0));
    held.state[Slot::v].assign(std::vector(size, 1.0));
    for (int t = 1; t <= steps; ++t) stepper.step(std::array{held.buffers()}, {t});
    const std::vector<double> v = held.state[Slot::v].values();
    return std::accumulate(v.begin(), v.end(), 0.0) / size;
  };
  const double float32_error = 2 * steps * info(Format::float32).unit_roundoff;
  EXPECT_EQ(mean_v("rounding=nearest"), 1);
  EXPECT_NEAR(mean_v("rounding=stochastic"), std::pow(0.999, steps),
              hoeffding(size) + float32_error);
}

}  // namespace
}  // namespace truestep::testing
