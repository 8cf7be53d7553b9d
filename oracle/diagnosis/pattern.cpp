#include "truestep/oracle/diagnosis/pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

/// The elements from `begin` to before `end`.
struct Region {
  std::size_t begin = 0, end = 0;
};

class IndexPatterns {
 public:
  /// Errors that lie anywhere must be less likely than `chance` to fall into a region.
  IndexPatterns(JudgedTraces traces, double chance) : traces_(traces), chance_(chance) {}

  [[nodiscard]] std::optional<Cause> find() const {
    const auto rest = [](const TraceTensor& tensor) {
      return Region{tensor.shape.size() < 2 ? tensor.size : tensor.shape[0], tensor.size};
    };
    const auto last = [](const TraceTensor& tensor) {
      return Region{tensor.size - 1, tensor.size};
    };
    const auto tail = [](std::size_t size, std::size_t width) {
      return Region{size - size % width, size};
    };
    const auto body = [](std::size_t size, std::size_t width) {
      return Region{0, size - size % width};
    };
    const auto beyond = [](std::size_t size, std::size_t limit) {
      return Region{std::min(limit, size), size};
    };
    if (const std::optional<Codec>& codec = traces_.front()->rule.profile.codec) {
      const auto short_block = [&](const TraceTensor& tensor) {
        return codec->quantises(tensor.size) ? tail(tensor.size, codec->block_size) : Region{0, 0};
      };
      if (sharp_edges(short_block) > 0)
        return Cause{
            "index/last-block",
            "whole blocks of quantised state are right; the elements of a short last block"};
      // A block's errors come together, so a few blocks would fit any other pattern by chance.
      if (has_errors_in_blocks(*codec)) return std::nullopt;
    }
    if (sharp_edges(rest) > 0) {
      return Cause{"index/first-dimension",
                   "only as many elements as the first dimension counts are right; the rest"};
    }
    // Only an even length tells the last element from the tail after vectors of 2.
    const bool has_an_even_length = std::ranges::any_of(traces_, [](const JudgedTrace* judged) {
      return std::ranges::any_of(judged->trace->tensors,
                                 [](const TraceTensor& tensor) { return tensor.size % 2 == 0; });
    });
    if (sharp_edges(last) > 0 && (!has_an_even_length || best_powers(2, 2, tail).empty())) {
      return Cause{"index/last-element",
                   "all but the last element of each tensor are right; the last ones"};
    }
    if (const std::string widths = best_powers(2, 1024, tail); !widths.empty()) {
      return Cause{"index/tail", "whole vectors of " + widths +
                                     " elements are right; the elements of the tail after them"};
    }
    if (const std::string widths = best_powers(2, 1024, body); !widths.empty()) {
      return Cause{"index/vector-body", "only the tail after whole vectors of " + widths +
                                            " elements is right; the elements of the vector body"};
    }
    if (const std::string limit = best_powers(32, std::size_t{1} << 40, beyond); !limit.empty())
      return Cause{"index/limit",
                   "the first " + limit + " elements are right; those beyond that size"};
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool has_errors_in_blocks(const Codec& codec) const {
    for (const JudgedTrace* judged : traces_) {
      for (std::size_t j = 0; j < judged->trace->tensors.size(); ++j) {
        if (judged->tally().by_tensor[j].outside > 0 &&
            codec.quantises(judged->trace->tensors[j].size))
          return true;
      }
    }
    return false;
  }

  /// 0 unless every error lies in its tensor's region, beyond chance, and errors are common in the
  /// regions of all tensors, those without any too. Otherwise, in how many tensors they reach the
  /// edge between the region and the rest.
  [[nodiscard]] std::size_t sharp_edges(
      const std::function<Region(const TraceTensor&)>& region_of) const {
    std::size_t sharp = 0, with_a_region = 0, filled = 0;
    double log_chance = 0;
    for (const JudgedTrace* judged : traces_) {
      for (std::size_t j = 0; j < judged->trace->tensors.size(); ++j) {
        const TraceTensor& tensor = judged->trace->tensors[j];
        const Counts& counts = judged->tally().by_tensor[j];
        const auto [begin, end] = region_of(tensor);
        with_a_region += begin < end ? 1 : 0;
        if (counts.outside == 0) continue;
        if (counts.lowest_outside < begin || counts.highest_outside >= end) return 0;
        filled += 4 * counts.outside >= (end - begin) * tensor.rows() ? 1 : 0;
        // At least k elements are wrong, and C(region, k) / C(size, k) of such sets lie there.
        const std::size_t wrong = (counts.outside + tensor.rows() - 1) / tensor.rows();
        for (std::size_t k = 0; k < wrong && log_chance > std::log(chance_); ++k) {
          log_chance +=
              std::log(static_cast<double>(end - begin - k) / static_cast<double>(tensor.size - k));
        }
        const bool reaches =
            begin > 0 ? counts.lowest_outside == begin : counts.highest_outside + 1 == end;
        if (end - begin < tensor.size && reaches) ++sharp;
      }
    }
    return 2 * filled >= with_a_region && log_chance <= std::log(chance_) ? sharp : 0;
  }

  /// The powers of two at which the regions fit best, as "4 or 8"; empty if none does.
  [[nodiscard]] std::string best_powers(
      std::size_t least, std::size_t most,
      const std::function<Region(std::size_t size, std::size_t power)>& region_of) const {
    std::vector<std::string> powers;
    std::size_t best = 1;
    for (std::size_t power = least; power <= most; power *= 2) {
      const std::size_t sharp =
          sharp_edges([&](const TraceTensor& tensor) { return region_of(tensor.size, power); });
      if (sharp > best) powers.clear();
      if (sharp >= best) powers.push_back(grouped(power));
      best = std::max(best, sharp);
    }
    return join(powers, " or ");
  }

  JudgedTraces traces_;
  double chance_;
};

Cause biased_rounding(const Bias& bias) {
  if (!bias.drifts()) {
    return {"arithmetic/biased-rounding",
            fmt::format("the stochastic rounding is biased: step after step, its {} go to one "
                        "neighbour more often than their exact values allow. Honest rounding does "
                        "that with a probability below {:g}",
                        counted(bias.stores, "store"), Bias::kFalseAlarm)};
  }
  return {"arithmetic/biased-rounding",
          fmt::format("the stochastic rounding is biased: over {}, the parameter goes {:.3g} "
                      "spacings {} than the exact steps, which are about {:.3g}. Honest rounding "
                      "does that with a probability below {:g}",
                      counted(bias.stores, "store"),
                      static_cast<double>(std::abs(bias.excess)) / Bias::kUnit,
                      bias.excess < 0 ? "less far" : "further",
                      static_cast<double>(bias.asked) / Bias::kUnit, Bias::kFalseAlarm)};
}

}  // namespace

std::optional<Cause> observed_cause(JudgedTraces traces) {
  Errors errors;
  for (const JudgedTrace* judged : traces) errors.add(judged->tally().errors);
  if (std::ranges::all_of(traces, [](const auto* one) { return one->tally().all.outside == 0; }))
    return biased_rounding((*std::ranges::find_if(traces, &JudgedTrace::fails))->tally().all.bias);
  if (errors.all_not_finite_at_zero_lr) {
    return Cause{"arithmetic/nan-at-zero-lr",
                 "at lr = 0 it writes NaN or an infinity, as when something is divided by lr"};
  }
  // That the values stand still is telling already, so less is asked of where they lie.
  const bool is_still = errors.all_unchanged && errors.param_from != Errors::kNever;
  if (std::optional<Cause> part = IndexPatterns(traces, is_still ? 1e-2 : 1e-6).find()) {
    part->text += is_still ? " did not move at all" : " are wrong";
    return part;
  }
  if (!is_still) return std::nullopt;
  return Cause{"formula/skipped-update",
               "updates are skipped: wherever a value is wrong, it did not move at all. Look for a "
               "grid or a loop that ends early, a factor of the step that is 0, a cancelled "
               "launch, a size that overflows, a cached no-op, a shortcut for zero "
               "gradients, or a parameter that was recorded without a copy"};
}

}  // namespace truestep::oracle
