#include "truestep/rules/schedule_lines.h"

#include "truestep/rules/error.h"

namespace truestep {
namespace {

constexpr int kStairDigits = 24;  // float32, in which libraries count, has no more

struct Rate {
  std::string lines, value = "lr";
};

// The bounds of 1 + cos(pi) reach below 0. Libraries form end_lr as a share of lr.
Rate along_a_curve(const Surroundings& around) {
  const bool has_an_end = around.has("end_lr");
  return {around.has("warmup_steps")
              ? "progress = min(1, (t - 1 - warmup_steps) / max(1, total_steps - warmup_steps))\n"
              : "progress = min(1, (t - 1) / total_steps)\n",
          std::string("where(t > total_steps, ") +
              (has_an_end ? "lr * (end_lr / lr), end_lr + (lr - end_lr)" : "0, lr") +
              (around.is_linear ? " * (1 - progress))"
                                : " * (1 + cos(3.141592653589793 * progress)) / 2)")};
}

Rate at_milestones(const Surroundings& around) {
  Rate rate;
  for (const std::int64_t steps : around.milestones)
    rate.value += " * where(t > " + std::to_string(steps) + ", lr_factor, 1)";
  return rate;
}

// A formula has no floor. Binary digit k of floor(n / p) is mod(n, 2^(k+1) p) >= 2^k p.
Rate by_periods(const Surroundings& around) {
  Rate rate{around.has("warmup_steps") ? "elapsed = t - 1 - warmup_steps\n" : "elapsed = t - 1\n",
            "lr * lr_factor^periods"};
  if (!around.is_staircase) return {rate.lines + "periods = elapsed / lr_period\n", rate.value};
  rate.lines += "periods = 0";
  for (std::int64_t digit = 1; digit < 1 << kStairDigits; digit *= 2) {
    const std::string own = std::to_string(digit);
    rate.lines.append(" + where(mod(elapsed, ").append(std::to_string(2 * digit));
    rate.lines.append(" * lr_period) >= ").append(own).append(" * lr_period, ").append(own);
    rate.lines += ", 0)";
  }
  return {rate.lines + "\n", rate.value};
}

}  // namespace

// The warm-up counts down from lr, as Optax's does. That rounds worse than counting up, so it
// admits both.
std::string schedule_lines(const Surroundings& around) {
  Rate rate = around.has("total_steps") ? along_a_curve(around)
              : around.has("lr_period") ? by_periods(around)
                                        : at_milestones(around);
  if (around.has("warmup_steps")) {
    rate.value = std::string("where(t <= warmup_steps, lr - ") +
                 (around.has("start_lr") ? "(lr - start_lr)" : "lr") +
                 " * (1 - (t - 1) / warmup_steps), " + rate.value + ")";
  }
  return rate.value == "lr" ? "" : rate.lines + "scheduled_lr = " + rate.value + "\n";
}

void require_one_schedule(const Surroundings& around) {
  const auto require = [](bool is_given, const char* word, bool holds, const char* what) {
    if (is_given && !holds) throw InputError(std::string(word) + " needs " + what);
  };
  const auto steps = [&](const char* key) {
    return around.has(key) ? around.settings.at(key).value() : 0;
  };
  const bool falls = around.has("total_steps"), has_periods = around.has("lr_period"),
             has_milestones = !around.milestones.empty(), has_a_factor = around.has("lr_factor");
  if (falls ? has_periods || has_milestones : has_periods && has_milestones)
    throw InputError("total_steps, lr_period and milestones each say how lr falls; give only one");
  require(around.has("start_lr"), "start_lr", around.has("warmup_steps"), "warmup_steps");
  require(around.has("end_lr"), "end_lr", falls, "total_steps");
  require(around.is_linear, "lr_curve", falls, "total_steps");
  require(around.is_staircase, "staircase", has_periods, "lr_period");
  require(has_a_factor, "lr_factor", has_periods || has_milestones, "milestones or lr_period");
  require(has_periods, "lr_period", has_a_factor, "lr_factor");
  require(has_milestones, "milestones", has_a_factor, "lr_factor");
  require(falls, "total_steps", steps("total_steps") > steps("warmup_steps"),
          "to be more than warmup_steps, which it includes");
  require(has_milestones, "milestones",
          has_milestones && static_cast<double>(around.milestones[0]) > steps("warmup_steps"),
          "to be more than warmup_steps, which they include");
}

}  // namespace truestep
