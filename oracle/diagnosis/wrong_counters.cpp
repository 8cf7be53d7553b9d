// The formula is right, but it is given the wrong count of steps.

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/diagnosis/catalogue.h"
#include "truestep/oracle/variants/slips.h"

namespace truestep::oracle::hypotheses {
namespace {

bool stands_still(const TraceTensor& tensor, std::size_t row) {
  const auto is_kept = [&](const std::optional<Series>& shown) {
    return !shown || shown->input_only || shown->is_kept_at(row);
  };
  return tensor.param.is_kept_at(row) && std::ranges::all_of(tensor.state.values, is_kept);
}

/// The steps in which nothing changed were not taken.
void skip_still_steps(TraceTensor& tensor, bool are_counted) {
  std::vector<std::int64_t> steps;
  for (std::size_t row = 0; row < tensor.rows(); ++row) {
    if (!stands_still(tensor, row)) continue;
    tensor.quirks.skipped_rows.insert(row);
    steps.push_back(tensor.step(row));
  }
  if (are_counted) return;
  std::ranges::sort(steps);
  tensor.quirks.counter = [steps](std::int64_t t) {
    return t - (std::ranges::lower_bound(steps, t) - steps.begin());
  };
}

/// A formula without t tells step 1 from the rest only by how its state starts.
bool lacks_a_counter(const Rule& rule) {
  return rule.formula &&
         std::ranges::none_of(rule.formula->syntax.lines, [](const formula::Statement& line) {
           return std::ranges::count(sites_of(line.value), "t", &formula::Expression::name) > 0;
         });
}

}  // namespace

List skipped_steps(const Symptoms& symptoms) {
  const std::size_t row = symptoms.first().row;
  const std::size_t still = stands_still(symptoms.tensor(), row) || row == 0 ? row : row - 1;
  if (!stands_still(symptoms.tensor(), still)) return {};
  const bool is_whole = std::ranges::all_of(
      symptoms.failing().trace->tensors,
      [&](const auto& one) { return still >= one.rows() || stands_still(one, still); });
  const auto skipping = [](bool are_counted) {
    return [=](Rule& /*rule*/, Trace& trace) {
      for (TraceTensor& tensor : trace.tensors) skip_still_steps(tensor, are_counted);
    };
  };
  return {
      {"formula/skipped-update",
       is_whole ? "whole steps are skipped, and change nothing"
                : "some tensors skip steps, which change nothing",
       skipping(true),
       "",
       {"count"}},
      {"counter/skipped-steps",
       is_whole ? "whole steps are skipped and not counted, as a loss scaler does on overflow"
                : "some tensors skip steps and do not count them, as when they have no gradient",
       skipping(false),
       "",
       {"count"}}};
}

Hypothesis counting(
    std::string id, std::string text,
    const std::function<std::int64_t(const std::string& tensor, std::int64_t t)>& counter) {
  const auto apply = [=](Rule& /*rule*/, Trace& trace) {
    for (TraceTensor& tensor : trace.tensors) {
      tensor.quirks.counter = [counter, name = tensor.name](std::int64_t t) {
        return std::max<std::int64_t>(counter(name, t), 0);
      };
    }
  };
  return {std::move(id), std::move(text), apply, "", {"count"}};
}

List wrong_counters(const Symptoms& symptoms) {
  if (lacks_a_counter(symptoms.failing().rule)) return {};
  List list;
  const auto add = [&](const std::string& name, const std::string& how,
                       const std::function<std::int64_t(std::int64_t)>& count) {
    list.push_back(
        counting("counter/" + name, "the step counter " + how,
                 [=](const std::string& /*tensor*/, std::int64_t t) { return count(t); }));
  };
  add("frozen", "never advances", [](std::int64_t /*t*/) { return 1; });
  for (const int offset : {-1, 1, 2, 3}) {
    add("offset", fmt::format("is offset by {:+}, so it starts at {}", offset, 1 + offset),
        [=](std::int64_t t) { return t + offset; });
  }
  add("doubled", "advances twice in each step", [](std::int64_t t) { return 2 * t; });
  add("doubled", "advances twice in each step, from 1", [](std::int64_t t) { return 2 * t - 1; });
  const std::int64_t at = symptoms.first().step;
  for (const auto& [limit, as] : {std::pair{127, "int8"},
                                  {255, "uint8"},
                                  {256, "bfloat16"},
                                  {2048, "float16"},
                                  {32767, "int16"},
                                  {65535, "uint16"}}) {
    if (limit >= at) break;
    add("saturates", fmt::format("saturates at {}, as one kept in {} does", limit, as),
        [limit = limit](std::int64_t t) { return std::min<std::int64_t>(t, limit); });
  }
  for (const std::int64_t period : {256, 65536}) {
    if (period > at) break;
    add("wraps", fmt::format("wraps around at {}", period),
        [=](std::int64_t t) { return t % period; });
  }
  if (at > 1) {
    add("restarts", fmt::format("starts again at step {}", at),
        [=](std::int64_t t) { return t < at ? t : t - at + 1; });
  }
  return list;
}

}  // namespace truestep::oracle::hypotheses
