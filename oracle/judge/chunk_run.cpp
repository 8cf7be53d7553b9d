#include "truestep/oracle/judge/chunk_run.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace truestep::oracle {
namespace {

void read_radius(const io::Array& array, std::size_t first, std::size_t size,
                 std::vector<double>& into) {
  into.resize(array.radius() == nullptr ? 0 : size);
  if (!into.empty()) array.radius()->read(first, into);
}

const double* if_any(const std::vector<double>& radius) {
  return radius.empty() ? nullptr : radius.data();
}

}  // namespace

void ChunkRun::Lane::read(const Series& series, std::size_t width, std::size_t begin,
                          std::size_t size, std::size_t row, bool follows, double sign) {
  const auto read_into = [&](const io::Array& array, std::size_t at, std::vector<double>& into,
                             std::vector<double>& radius) {
    const std::size_t first = series.scalar ? at : at * width + begin;
    into.resize(series.scalar ? 1 : size);
    array.read(first, into);
    read_radius(array, first, into.size(), radius);
    into.resize(size, double{into[0]});
    if (!radius.empty()) radius.resize(size, double{radius[0]});
    if (sign < 0) std::ranges::transform(into, into.begin(), std::negate());
  };
  if (series.continuous && follows) {
    before.swap(after);
    before_radius.swap(after_radius);
  } else {
    read_into(series.before, row, before, before_radius);
  }
  if (series.input_only) return;
  read_into(series.after, row + (series.continuous ? 1 : 0), after, after_radius);
}

Range ChunkRun::Lane::range(std::size_t size) {
  lo.resize(size);
  hi.resize(size);
  return {lo.data(), hi.data()};
}

void ChunkRun::read_gradient(const TraceTensor& tensor, const Chunk& chunk, std::size_t row) {
  grad_.resize(chunk.size);
  tensor.grad.read(row * tensor.size + chunk.begin, grad_);
  read_radius(tensor.grad, row * tensor.size + chunk.begin, chunk.size, grad_radius_);
  if (!tensor.quirks.gradient) return;
  const double error = tensor.quirks.gradient_error;
  if (error != 0) grad_radius_.resize(chunk.size);
  for (std::size_t i = 0; i < chunk.size; ++i) {
    const double given = std::exchange(grad_[i], tensor.quirks.gradient(grad_[i], row));
    if (grad_radius_.empty() || given == grad_[i]) continue;
    grad_radius_[i] = (grad_radius_[i] / std::abs(given) + error) * std::abs(grad_[i]);
  }
}

void ChunkRun::load_inputs(const TraceTensor& tensor, const Chunk& chunk, std::size_t row) {
  read_gradient(tensor, chunk, row);
  param_.before.resize(chunk.size);
  tensor.param.before.read(row * tensor.size + chunk.begin, param_.before);
  read_radius(tensor.param.before, row * tensor.size + chunk.begin, chunk.size,
              param_.before_radius);
  block_ = {.size = chunk.size,
            .grad = grad_.data(),
            .x = param_.before.data(),
            .radius = {if_any(grad_radius_), if_any(param_.before_radius)}};
}

// The hidden part is known only while each step starts where the last one ended.
void ChunkRun::carry(const TraceTensor& tensor, std::size_t row) {
  block_.carried = carried_.range(block_.size);
  for (std::size_t i = 0; i < block_.size; ++i) {
    if (row == 0 || tensor.jumps_at(row) || last_seen_[i] != block_.x[i]) carried_.lo[i] = kNaN;
  }
  last_seen_ = param_.after;
}

bool ChunkRun::load(const TensorModel& model, const Chunk& chunk, std::size_t row) {
  const TraceTensor& tensor = model.tensor();
  read_gradient(tensor, chunk, row);
  const bool follows = row > tensor.first_row();
  param_.read(tensor.param, tensor.size, chunk.begin, chunk.size, row, follows, 1);
  block_ = {
      .size = chunk.size,
      .grad = grad_.data(),
      .x = param_.before.data(),
      .new_x = param_.after.data(),
      .allowed_x = param_.range(chunk.size),
      .radius = {if_any(grad_radius_), if_any(param_.before_radius), if_any(param_.after_radius)}};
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
      lane.read(*shown, width, chunk.begin, size, row, follows, model.stored_sign(slot));
      const bool only_at_the_end = tensor.quirks.shown_only_at_the_end[slot];
      if (!shown->input_only && (!only_at_the_end || row + 1 == tensor.rows())) {
        block_.after[slot] = lane.after.data();
        block_.radius.after[slot] = if_any(lane.after_radius);
      }
      if (!lost && !only_at_the_end) {
        block_.before[slot] = lane.before.data();
        block_.radius.before[slot] = if_any(lane.before_radius);
        continue;
      }
    }
    if (const auto& late = tensor.late_start;
        late && !follows && !late->state[slot].empty() && !lost) {
      const auto given =
          std::span(late->state[slot]).subspan(chunk.begin - late->first_element, size);
      std::ranges::transform(given, lane.lo.begin(), &Bounds::lo);
      std::ranges::transform(given, lane.hi.begin(), &Bounds::hi);
    } else if (!follows || tensor.jumps_at(row) || lost) {
      const Bounds start =
          tensor.step(row) == 1 || lost ? model.initial_state(slot) : model.unknown_state(slot);
      std::ranges::fill(lane.lo, start.lo);
      std::ranges::fill(lane.hi, start.hi);
    }
  }
  return !tensor.quirks.skipped_rows.contains(row);
}

}  // namespace truestep::oracle
