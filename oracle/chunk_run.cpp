#include "truestep/oracle/chunk_run.h"

#include <algorithm>

namespace truestep::oracle {

void ChunkRun::Lane::read(const Series& series, std::size_t width, std::size_t begin,
                          std::size_t size, std::size_t row, double sign) {
  const auto read_into = [&](const io::Array& array, std::size_t at, std::vector<double>& into) {
    into.resize(size);
    if (series.scalar) {
      array.read(at, {into.data(), 1});
      std::ranges::fill(into, double{into[0]});
    } else {
      array.read(at * width + begin, into);
    }
    if (sign < 0) std::ranges::transform(into, into.begin(), std::negate());
  };
  if (series.continuous && row > 0) {
    before.swap(after);
  } else {
    read_into(series.before, row, before);
  }
  if (!series.input_only) read_into(series.after, row + (series.continuous ? 1 : 0), after);
}

Range ChunkRun::Lane::range(std::size_t size) {
  lo.resize(size);
  hi.resize(size);
  return {lo.data(), hi.data()};
}

void ChunkRun::read_gradient(const TraceTensor& tensor, const Chunk& chunk, std::size_t row) {
  grad_.resize(chunk.size);
  tensor.grad.read(row * tensor.size + chunk.begin, grad_);
  if (tensor.quirks.gradient) std::ranges::transform(grad_, grad_.begin(), tensor.quirks.gradient);
}

void ChunkRun::load_inputs(const TraceTensor& tensor, const Chunk& chunk, std::size_t row) {
  read_gradient(tensor, chunk, row);
  param_.before.resize(chunk.size);
  tensor.param.before.read(row * tensor.size + chunk.begin, param_.before);
  block_ = {.size = chunk.size, .grad = grad_.data(), .x = param_.before.data()};
}

// The hidden part is known only while each step starts where the last one ended.
void ChunkRun::carry(const TraceTensor& tensor, std::size_t row) {
  block_.carried = carried_.range(block_.size);
  for (std::size_t i = 0; i < block_.size; ++i) {
    if (row == 0 || tensor.jumps_at(row) || last_seen_[i] != block_.x[i]) carried_.lo[i] = kNaN;
  }
  last_seen_ = param_.after;
}

void ChunkRun::load(const TensorModel& model, const Chunk& chunk, std::size_t row) {
  const TraceTensor& tensor = model.tensor();
  read_gradient(tensor, chunk, row);
  param_.read(tensor.param, tensor.size, chunk.begin, chunk.size, row, 1);
  block_ = {.size = chunk.size,
            .grad = grad_.data(),
            .x = param_.before.data(),
            .new_x = param_.after.data(),
            .allowed_x = param_.range(chunk.size)};
  if (model.arithmetic().carries()) carry(tensor, row);

  for (const Slot slot : kSlots) {
    const std::size_t size = block_.state_size[slot] = model.state_size(slot, chunk.size);
    if (size == 0) continue;
    Lane& lane = state_[slot];
    block_.state[slot] = lane.range(size);
    const std::size_t width = model.state_size(slot, tensor.size);
    const std::int64_t lost_at = tensor.quirks.lost_at[slot];
    const bool lost = lost_at == Quirks::kAlways || lost_at == tensor.step(row);
    // Another rule's state may have another shape.
    if (const auto& shown = tensor.state[slot];
        shown && (shown->scalar || shown->before.size() == shown->before.shape()[0] * width)) {
      lane.read(*shown, width, chunk.begin, size, row, model.stored_sign(slot));
      block_.before[slot] = lane.before.data();
      if (!shown->input_only) block_.after[slot] = lane.after.data();
    } else if (row == 0 || tensor.jumps_at(row) || lost) {
      const Bounds start =
          tensor.step(row) == 1 || lost ? model.initial_state(slot) : model.unknown_state(slot);
      std::ranges::fill(lane.lo, start.lo);
      std::ranges::fill(lane.hi, start.hi);
    }
  }
}

}  // namespace truestep::oracle
