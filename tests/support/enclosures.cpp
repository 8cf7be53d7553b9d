#include "enclosures.h"

#include <sstream>

#include "dice.h"
#include "truestep/oracle/judge/trial.h"
#include "truestep/oracle/witness/enclosed.h"
#include "truestep/oracle/witness/replay.h"

namespace truestep::testing {
namespace {

/// An end below `least` is not compared.
void compare_ranges(const oracle::Range& in_doubles, const oracle::Range& exact, const char* name,
                    double least, EnclosureCheck& check) {
  if (exact.lo == nullptr || !(*in_doubles.lo <= *in_doubles.hi)) return;
  ++check.ranges;
  const bool holds_lo = *in_doubles.lo <= *exact.lo || std::abs(*exact.lo) < least;
  const bool holds_hi = *exact.hi <= *in_doubles.hi || std::abs(*exact.hi) < least;
  if ((holds_lo && holds_hi) || !check.fault.empty()) return;
  std::ostringstream text;
  text << std::hexfloat << name << " is in [" << *in_doubles.lo << ", " << *in_doubles.hi
       << "] by doubles, and in [" << *exact.lo << ", " << *exact.hi << "] by MPFI";
  check.fault = text.str();
}

}  // namespace

EnclosureCheck check_enclosures(const io::Arrays& honest, std::uint64_t seed) {
  const Rule rule = oracle::recorded_rule(honest).value();
  const oracle::Trace trace = oracle::bind_trace(honest, rule);
  const oracle::Judge judge(trace, rule, {.threads = 1});
  const oracle::TensorModel& model = judge.models().front();
  Dice dice(seed);
  const std::size_t element = dice.below(model.tensor().size);
  const std::size_t last = dice.below(std::min<std::size_t>(model.tensor().rows(), 40));

  // The doubles allow for their own rounding of relative errors, but not of the allowance for
  // underflow. From here down, that is the larger of the two.
  const double least = model.arithmetic().tiny() / model.arithmetic().unit();
  EnclosureCheck check;
  const auto on_both = [&](std::size_t row) {
    oracle::Target target = enclosing(element, model, row, [](auto&, auto&) {});
    target.judge = [&, exactly = target.judge](const oracle::StepModel& step,
                                               const oracle::Block& block) {
      const oracle::Block exact = block.part(element, 1);
      const oracle::Trial doubles(exact);
      oracle::target_named("").judge(step, doubles.block);
      const oracle::Counts counts = exactly(step, block);
      compare_ranges(doubles.block.allowed_x, exact.allowed_x, "param", least, check);
      for (const Slot slot : kSlots)
        compare_ranges(doubles.block.state[slot], exact.state[slot], "state", least, check);
      return counts;
    };
    return target;
  };
  try {
    if (judge.is_outside({model.tensor().step(last), 0, element, last}, on_both))
      check.fault = "MPFI puts an honest value outside";
  } catch (const oracle::UndecidedComparison& undecided) {
    check.fault = undecided.what();
  }
  return check;
}

}  // namespace truestep::testing
