#pragma once

#include "truestep/oracle/judge/tensor_model.h"
#include "truestep/oracle/trace/chunks.h"

namespace truestep::oracle {

/// Follows a chunk through a trace's steps, carrying its hidden state. The buffers are kept from
/// one chunk to the next.
class ChunkRun {
 public:
  /// Reads the row into block(). Rows must come in order, from the first for each chunk, and the
  /// envelope must have been run on the row before. False if there is no step to judge.
  [[nodiscard]] bool load(const TensorModel& model, const Chunk& chunk, std::size_t row);
  /// Reads the parameter and the gradient alone, at any row.
  void load_inputs(const TraceTensor& tensor, const Chunk& chunk, std::size_t row);

  [[nodiscard]] const Block& block() const { return block_; }

 private:
  struct Lane {
    std::vector<double> before, after, lo, hi;
    std::vector<double> before_radius, after_radius;  // empty for exact numbers

    /// `size` values from `begin` on, in rows of `width`. If it `follows`, the last row read was
    /// the one before.
    void read(const Series& series, std::size_t width, std::size_t begin, std::size_t size,
              std::size_t row, bool follows, double sign);
    Range range(std::size_t size);
  };

  void read_gradient(const TraceTensor& tensor, const Chunk& chunk, std::size_t row);
  void carry(const TraceTensor& tensor, std::size_t row);

  std::vector<double> grad_, grad_radius_, last_seen_;
  Lane carried_;
  Lane param_;
  PerSlot<Lane> state_;
  Block block_;
};

}  // namespace truestep::oracle
