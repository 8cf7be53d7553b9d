#pragma once

#include <algorithm>

#include "truestep/oracle/judge/judge.h"

namespace truestep::oracle {

/// A trace, cut into chunks, and how to judge it.
struct Case {
  Case(const Trace& bound, JudgeOptions how)
      : trace(bound), options(std::move(how)), all(all_chunks(bound)), sample(sample_of(all)) {}

  /// A changed copy of the trace of `like`, in the same chunks.
  Case(const Trace& changed, const Case& like)
      : trace(changed), options(like.options), all(like.all), sample(like.sample) {}

  const Trace& trace;
  JudgeOptions options;
  Chunks all;
  Chunks sample;

  /// Puts this position's chunk at the front of the sample. An explanation of a
  /// failure must hold there, so most fall without a pass over everything.
  void focus_on(const Position& position) {
    const auto has_it = [&](const Chunk& chunk) {
      return chunk.tensor == position.tensor && position.element - chunk.begin < chunk.size;
    };
    std::erase_if(sample, has_it);
    sample.insert(sample.begin(), *std::ranges::find_if(all, has_it));
  }

  /// Tries the sample first, where most rivals already fall, and then everything.
  [[nodiscard]] bool rejects(const Judge& judge, Judge::Evidence evidence) const {
    return judge.rejects(sample, evidence) ||
           (sample.size() < all.size() && judge.rejects(all, evidence));
  }
};

}  // namespace truestep::oracle
