#include "truestep/oracle/diagnosis/pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

/// The elements from `begin` to before `end`.
struct Region {
  std::size_t begin = 0, end = 0;
};

/// 0 unless every error lies in its tensor's region, and errors are common there. Otherwise, in how
/// many tensors they reach the edge between the region and the rest.
std::size_t sharp_edges(JudgedTraces traces,
                        const std::function<Region(const TraceTensor&)>& region_of) {
  std::size_t sharp = 0, room = 0, errors = 0;
  for (const JudgedTrace* judged : traces) {
    for (std::size_t j = 0; j < judged->trace->tensors.size(); ++j) {
      const TraceTensor& tensor = judged->trace->tensors[j];
      const Counts& counts = judged->tally.by_tensor[j];
      if (counts.outside == 0) continue;
      const auto [begin, end] = region_of(tensor);
      if (counts.lowest_outside < begin || counts.highest_outside >= end) return 0;
      room += (end - begin) * tensor.rows();
      errors += counts.outside;
      const bool reaches =
          begin > 0 ? counts.lowest_outside == begin : counts.highest_outside + 1 == end;
      if (end - begin < tensor.size && reaches) ++sharp;
    }
  }
  return 4 * errors >= room ? sharp : 0;
}

/// The powers of two at which the regions fit best, as "4 or 8"; empty if none does.
std::string best_powers(
    JudgedTraces traces, std::size_t least, std::size_t most,
    const std::function<Region(std::size_t size, std::size_t power)>& region_of) {
  std::vector<std::string> powers;
  std::size_t best = 1;
  for (std::size_t power = least; power <= most; power *= 2) {
    const std::size_t sharp = sharp_edges(
        traces, [&](const TraceTensor& tensor) { return region_of(tensor.size, power); });
    if (sharp > best) powers.clear();
    if (sharp >= best) powers.push_back(grouped(power));
    best = std::max(best, sharp);
  }
  return join(powers, " or ");
}

std::optional<std::string> wrong_part(JudgedTraces traces) {
  if (sharp_edges(traces, [](const TraceTensor& tensor) {
        return Region{tensor.shape.size() < 2 ? tensor.size : tensor.shape[0], tensor.size};
      }) > 0) {
    return "only as many elements as the first dimension counts are right; the rest";
  }
  const auto last = [](const TraceTensor& tensor) { return Region{tensor.size - 1, tensor.size}; };
  const auto tail = [](std::size_t size, std::size_t width) {
    return Region{size - size % width, size};
  };
  const auto body = [](std::size_t size, std::size_t width) {
    return Region{0, size - size % width};
  };
  const auto beyond = [](std::size_t size, std::size_t limit) { return Region{limit, size}; };
  if (sharp_edges(traces, last) > 0 && best_powers(traces, 2, 2, tail).empty()) {
    return "all but the last element of each tensor are right; the last ones";
  }
  if (const std::string widths = best_powers(traces, 2, 1024, tail); !widths.empty()) {
    return fmt::format(
        "whole vectors of {} elements are right; the elements of the tail after them", widths);
  }
  if (const std::string widths = best_powers(traces, 2, 1024, body); !widths.empty()) {
    return fmt::format(
        "only the tail after whole vectors of {} elements is right; the elements of the vector "
        "body",
        widths);
  }
  if (const std::string limit = best_powers(traces, 32, std::size_t{1} << 40, beyond);
      !limit.empty()) {
    return fmt::format("the first {} elements are right; those beyond that size", limit);
  }
  return std::nullopt;
}

}  // namespace

bool only_stands_still(JudgedTraces traces) {
  Counts all;
  for (const JudgedTrace* judged : traces) all.add(judged->tally.all, 0);
  return all.param_outside > 0 && all.outside_and_still == all.param_outside;
}

std::optional<std::string> index_pattern(JudgedTraces traces) {
  const std::optional<std::string> part = wrong_part(traces);
  if (!part) return std::nullopt;
  return *part + (only_stands_still(traces) ? " did not move at all" : " are wrong");
}

std::string where_errors_lie(const JudgedTrace& failing) {
  const Trace& trace = *failing.trace;
  const Tally& tally = failing.tally;
  if (!tally.first_outside) return "every store is inside the envelope";
  std::vector<std::string> facts;
  const Witness first =
      Judge(trace, failing.rule, failing.data.options).explain(*tally.first_outside);
  if (!std::isfinite(first.seen))
    facts.push_back(fmt::format("it writes {}", std::isnan(first.seen) ? "NaN" : "an infinity"));
  if (tally.all.param_outside == 0)
    facts.emplace_back("only the state is wrong, not the parameter");
  if (only_stands_still(std::array{&failing}))
    facts.emplace_back("wherever the parameter is wrong, it did not move at all");
  const auto is_wrong = [](const Counts& counts) { return counts.outside > 0; };
  if (trace.tensors.size() > 1) {
    facts.push_back(fmt::format("{} of {} tensors have errors",
                                std::ranges::count_if(tally.by_tensor, is_wrong),
                                trace.tensors.size()));
  }
  const std::size_t j = tally.first_outside->tensor;
  const TraceTensor& tensor = trace.tensors[j];
  facts.push_back(fmt::format("{}the errors begin at step {}, and lie in elements {} to {} of {}",
                              tensor.name.empty() ? "" : "in " + quote(tensor.name) + " ",
                              first.step, tally.by_tensor[j].lowest_outside,
                              tally.by_tensor[j].highest_outside, tensor.size));
  if (first.allowed.name == to_string(Slot::buffer) &&
      find_dialect(failing.rule.dialect).negates_buffer) {
    facts.push_back("note that " + failing.rule.dialect + " stores its buffer negated");
  }
  return join(facts, "; ");
}

}  // namespace truestep::oracle
