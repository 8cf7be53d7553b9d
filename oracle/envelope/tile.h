#pragma once

// A program runs one instruction at a time over a tile of elements. The tile is long enough that
// choosing the instruction costs little, and short enough that all values stay in the cache.

#include <algorithm>
#include <array>
#include <boost/align/aligned_allocator.hpp>
#include <cmath>
#include <vector>

#include "truestep/oracle/envelope/block.h"

namespace truestep::oracle {

inline constexpr std::size_t kTileSize = 1024 / sizeof(double);

/// A vector of the processor never straddles two cache lines of these.
using AlignedNumbers = std::vector<double, boost::alignment::aligned_allocator<double, 64>>;

/// One value of each element. Only the parameter's sum has a size and an error.
struct Cells {
  double* lo = nullptr;
  double* hi = nullptr;
  double* size = nullptr;
  double error = 0;
};

/// Goes through the outcomes of one element's open choices. Beyond the first few, they stay open.
class Choices {
 public:
  /// The outcome that this run takes, of a choice between these whole numbers.
  Bounds pick(Bounds open);
  /// Readies the next run. False if there has been one for each combination.
  bool advance();

 private:
  struct Choice {
    double taken = 0, last = 0;
  };
  std::array<Choice, 6> made_{};
  std::size_t met_ = 0;
};

class Tile {
 public:
  /// Gives each of the program's values its cells. One that only repeats another shares them.
  void prepare(const StepModel& model);

  /// Whether element i of one of these values may be anything.
  [[nodiscard]] bool has_lost(const std::vector<program::Register>& values, std::size_t i) const {
    return std::ranges::any_of(values,
                               [&](program::Register k) { return std::isnan(cells[k].lo[i]); });
  }

  std::vector<Cells> cells;  ///< by register
  PerSlot<Cells> stored;     ///< the new state
  /// Whether the instruction need not be run: it has its operand's cells, or is filled for good.
  std::vector<std::uint8_t> is_done;
  std::array<Remark, kTileSize> remarks{};
  /// What the parameter's store was given, if it is not a plain rounding.
  std::array<Bounds, kTileSize> unstored;

 private:
  AlignedNumbers memory_;
};

/// The elements of a block that one tile holds.
struct Work {
  const StepModel& model;
  const Budgets& budgets;
  const Block& block;
  std::size_t first = 0;  ///< in the block
  Cells* cells = nullptr;
  Remark* remarks = nullptr;
  Tile* tile = nullptr;
  Choices* choices = nullptr;
};

/// This thread's tile, ready for the model's program.
Tile& prepared_tile(const StepModel& model);

// single_lanes.cpp has these, which every target shares.
void run_on_single_lanes(const Work& work, program::Register k, std::size_t begin, std::size_t end);
/// Judges element i of a tile that has been run, whatever is unusual about it.
void judge_element(const Work& work, std::size_t i, Counts& counts);
/// `first` is the tile's first element in the tensor.
void add_terms(const StepModel& model, const Tile& tile, const program::Term& term,
               std::size_t first, std::size_t size, TermSums& sums);
Counts judge_on_single_lanes(const StepModel& model, const Block& block);
void add_on_single_lanes(const StepModel& model, const Block& block, std::size_t stage,
                         TermSums& sums);

/// Runs one instruction of an expression of scalars, on cells of one element.
void run_uniform(const StepModel& model, const Budgets& budgets, program::Register k, Cells* cells);

}  // namespace truestep::oracle
