#pragma once

// What keeps a pass from being empty: the data must also rule out other explanations.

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
  void focus_on(const Position& position);

  /// Tries the sample first, where most rivals already fall, and then everything.
  [[nodiscard]] bool rejects(const Judge& judge, Judge::Evidence evidence) const {
    return judge.rejects(sample, evidence) ||
           (sample.size() < all.size() && judge.rejects(all, evidence));
  }
};

inline bool mostly_unjudged(const Counts& counts) { return 2 * counts.judged < counts.total; }

/// Doing nothing, and lr times 7/8 and 9/8. Only the parameter can reject them: an optimizer that
/// keeps perfect state and never writes the parameter must not pass.
std::vector<Rival> required_rivals(const Case& data, const Judge& judge, const Counts& counts);

/// Under `strict` they are required, and tried on every element; otherwise on the sample.
std::vector<Rival> sibling_rivals(const Case& data, const Rule& rule, bool strict);

std::optional<double> lr_resolution(const Case& data, const Judge& judge);

/// Whether the whole trace would pass as `rule`.
bool passes(const Case& data, const Rule& rule);

}  // namespace truestep::oracle
