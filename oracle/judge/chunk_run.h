#pragma once

#include "truestep/oracle/envelope/tile.h"
#include "truestep/oracle/judge/quantised_state.h"
#include "truestep/oracle/trace/chunks.h"

namespace truestep::oracle {

/// Whether the trace has the state before each step, so that nothing need be carried.
bool is_given_at_every_step(const TensorModel& model, Slot slot);

/// Follows a chunk through a trace's steps, carrying its hidden state. The buffers are kept from
/// one chunk to the next.
class ChunkRun {
 public:
  /// Reads the row into block(). Rows must come in order, from the first for each chunk, and the
  /// envelope must have been run on the row before. False if there is no step to judge.
  [[nodiscard]] bool load(const TensorModel& model, const Chunk& chunk, std::size_t row);
  /// Reads any row, without what earlier rows would say of hidden state.
  void load_alone(const TensorModel& model, const Chunk& chunk, std::size_t row);

  /// It has the chunk, and any neighbours that are judged together with it.
  [[nodiscard]] const Block& block() const { return block_; }

  /// Runs the envelope on the row that was read, which fills the block's ranges.
  Counts judge(const TensorModel& model, const StepModel& step, const Target& target);

 private:
  struct Lane {
    AlignedNumbers before, after, lo, hi;
    AlignedNumbers before_radius, after_radius;  // empty for exact numbers

    /// If it `follows`, the last row read was the one before.
    void read(const Series& series, const formula::Grid& grid, formula::Extent extent,
              const Chunk& chunk, std::size_t row, bool follows, double sign);
    Range range(std::size_t size);
  };

  void read_row(const TensorModel& model, const Chunk& wanted, std::size_t row, bool follows);
  void read_state(const TensorModel& model, Slot slot, const Chunk& chunk, std::size_t row,
                  bool follows);
  void read_gradient(const TensorModel& model, const Chunk& chunk, std::size_t row);
  void carry(const TraceTensor& tensor, std::size_t row);

  AlignedNumbers grad_, grad_radius_, last_seen_;
  Lane carried_;
  Lane param_;
  PerSlot<Lane> state_;
  Block block_;
  bool follows_ = false;
  QuantisedSteps quantised_;
};

}  // namespace truestep::oracle
