#include "truestep/oracle/chunk_run.h"

#include <algorithm>

namespace truestep::oracle {
namespace {

void read_row(const io::Array& array, const TraceTensor& tensor, const Chunk& chunk,
              std::size_t row, std::vector<double>& into) {
  into.resize(chunk.size);
  array.read(row * tensor.size + chunk.begin, into);
}

}  // namespace

void ChunkRun::Lane::read(const Series& series, const TraceTensor& tensor, const Chunk& chunk,
                          std::size_t row, double sign) {
  const auto read_into = [&](const io::Array& array, std::size_t at, std::vector<double>& into) {
    if (series.scalar) {
      double value = 0;
      array.read(at, {&value, 1});
      into.assign(chunk.size, value);
    } else {
      read_row(array, tensor, chunk, at, into);
    }
    if (sign < 0) std::ranges::transform(into, into.begin(), std::negate());
  };
  if (series.continuous && row > 0) {
    before.swap(after);
  } else {
    read_into(series.before, row, before);
  }
  read_into(series.after, row + (series.continuous ? 1 : 0), after);
}

Range ChunkRun::Lane::range(std::size_t size) {
  lo.resize(size);
  hi.resize(size);
  return {lo.data(), hi.data()};
}

void ChunkRun::load_inputs(const TraceTensor& tensor, const Chunk& chunk, std::size_t row) {
  read_row(tensor.grad, tensor, chunk, row, grad_);
  read_row(tensor.param.before, tensor, chunk, row, param_.before);
  block_ = {.size = chunk.size, .grad = grad_.data(), .x = param_.before.data()};
}

void ChunkRun::load(const TensorModel& model, const Chunk& chunk, std::size_t row) {
  const TraceTensor& tensor = model.tensor();
  read_row(tensor.grad, tensor, chunk, row, grad_);
  param_.read(tensor.param, tensor, chunk, row, 1);
  block_ = {.size = chunk.size,
            .grad = grad_.data(),
            .x = param_.before.data(),
            .new_x = param_.after.data(),
            .allowed_x = param_.range(chunk.size)};

  for (const Slot slot : kSlots) {
    if (!keeps(model.axes(), slot)) continue;
    Lane& lane = state_[slot];
    block_.state[slot] = lane.range(chunk.size);
    if (const auto& shown = tensor.state[slot]) {
      lane.read(*shown, tensor, chunk, row, model.stored_sign(slot));
      block_.before[slot] = lane.before.data();
      block_.after[slot] = lane.after.data();
    } else if (row == 0 || tensor.jumps_at(row)) {
      const Bounds start =
          tensor.step(row) == 1 ? model.initial_state(slot) : model.unknown_state(slot);
      std::ranges::fill(lane.lo, start.lo);
      std::ranges::fill(lane.hi, start.hi);
    }
  }
}

}  // namespace truestep::oracle
