#pragma once

// A reduction needs every element of a tensor, or of all tensors, before any can be judged. So
// these are worked out apart, and chunks are then judged as for any rule.

#include <mutex>

#include "truestep/oracle/judge/chunk_run.h"

namespace truestep::oracle {

/// One tensor's part in a step: what the blocks that `for_each_block` shows add up to.
struct Summand {
  StepModel model;
  StepSums* sums;
  std::function<void(const std::function<void(const Block&)>&)> for_each_block;
};

/// Fills each tensor's sums, and points its model at them.
void reduce_step(std::span<Summand> tensors, const Target& target);

/// The reductions of the tensors that share them, step by step as they are asked for. Only if they
/// depend on hidden state are whole tensors held in memory.
class Reductions {
 public:
  Reductions(std::vector<TensorModel> models, const Target& target);

  /// `member` counts among the models. Any thread may ask.
  const StepSums& at(std::size_t member, std::size_t row);

 private:
  void reduce(std::size_t row);

  std::vector<TensorModel> models_;
  const Target& target_;
  std::mutex mutex_;
  std::vector<std::vector<StepSums>> sums_;  ///< by row and member; empty until it is done
  std::vector<Chunks> chunks_;
  std::vector<std::vector<ChunkRun>> held_;  ///< empty for a member that needs no hidden state
  std::size_t next_row_ = 0;
};

}  // namespace truestep::oracle
