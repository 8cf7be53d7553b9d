#pragma once

#include "truestep/oracle/chunks.h"
#include "truestep/oracle/tensor_model.h"

namespace truestep::oracle {

/// Follows a chunk through a trace's steps, carrying its hidden state. The buffers are kept from
/// one chunk to the next.
class ChunkRun {
 public:
  /// Reads the row into block(). Rows must come in order, from 0 for each chunk, and the envelope
  /// must have been run on the row before.
  void load(const TensorModel& model, const Chunk& chunk, std::size_t row);
  /// Reads the parameter and the gradient alone, at any row.
  void load_inputs(const TraceTensor& tensor, const Chunk& chunk, std::size_t row);

  [[nodiscard]] const Block& block() const { return block_; }

 private:
  struct Lane {
    std::vector<double> before, after, lo, hi;

    void read(const Series& series, const TraceTensor& tensor, const Chunk& chunk, std::size_t row,
              double sign);
    Range range(std::size_t size);
  };

  std::vector<double> grad_;
  Lane param_;
  PerSlot<Lane> state_;
  Block block_;
};

}  // namespace truestep::oracle
