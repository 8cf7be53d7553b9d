#include "truestep/oracle/judge/chunk_run.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include "truestep/oracle/judge/dense_matrices.h"

namespace truestep::oracle {
namespace {

void read_radius(const io::Array& array, std::size_t first, std::size_t size,
                 AlignedNumbers& into) {
  into.resize(array.radius() == nullptr ? 0 : size);
  if (!into.empty()) array.radius()->read(first, into);
}

const double* if_any(const AlignedNumbers& radius) {
  return radius.empty() ? nullptr : radius.data();
}

/// A code times its scale is rounded, and a step may go on with either.
void load_decoded(const AlignedNumbers& values, const double* radius, Range into) {
  const double error = slack(1, info(Format::float32).unit_roundoff, 2);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double size = std::abs(values[i]);
    const double store_error =
        size == 0 ? 0 : error * std::max(size, info(Format::float32).smallest_normal);
    const double off =
        std::isfinite(size) ? store_error + (radius == nullptr ? 0 : radius[i]) : kNaN;
    into.lo[i] = values[i] >= 0 ? std::max(values[i] - off, 0.0) : values[i] - off;
    into.hi[i] = values[i] + off;
  }
}

/// Another rule's state may have another shape.
bool is_shown(const TensorModel& model, Slot slot) {
  const auto& shown = model.tensor().state[slot];
  return shown &&
         (shown->scalar || shown->before.size() == shown->before.shape()[0] *
                                                       model.grid().count(model.extent_of(slot)));
}

/// Reads the numbers that the chunk's elements have in a row of the array, one for each element.
void read_for(const Chunk& chunk, const io::Array& array, const formula::Grid& grid,
              formula::Extent extent, std::size_t row, AlignedNumbers& into) {
  into.resize(chunk.size);
  if (extent == formula::kElement) return array.read(row * grid.size + chunk.begin, into);
  std::vector<std::size_t> indices(chunk.size);
  for (std::size_t i = 0; i < chunk.size; ++i) indices[i] = grid.index(extent, chunk.begin + i);
  const auto [first, last] = std::ranges::minmax(indices);
  std::vector<double> shared(last - first + 1);
  array.read(row * grid.count(extent) + first, shared);
  for (std::size_t i = 0; i < chunk.size; ++i) into[i] = shared[indices[i] - first];
}

}  // namespace

bool is_given_at_every_step(const TensorModel& model, Slot slot) {
  return is_shown(model, slot) && !model.tensor().quirks.shown_only_at_the_end[slot];
}

void ChunkRun::Lane::read(const Series& series, const formula::Grid& grid, formula::Extent extent,
                          const Chunk& chunk, std::size_t row, bool follows, double sign) {
  if (series.scalar) extent = formula::kTensor;
  const auto read_into = [&](const io::Array& array, std::size_t at, AlignedNumbers& into,
                             AlignedNumbers& radius) {
    read_for(chunk, array, grid, extent, at, into);
    radius.clear();
    if (array.radius() != nullptr) read_for(chunk, *array.radius(), grid, extent, at, radius);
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

void ChunkRun::read_gradient(const TensorModel& model, const Chunk& chunk, std::size_t row) {
  const TraceTensor& tensor = model.tensor();
  grad_.resize(chunk.size);
  tensor.grad.read(row * tensor.size + chunk.begin, grad_);
  read_radius(tensor.grad, row * tensor.size + chunk.begin, chunk.size, grad_radius_);
  const double error = tensor.quirks.gradient_error;
  if (error != 0) grad_radius_.resize(chunk.size);
  for (std::size_t i = 0; tensor.quirks.gradient && i < chunk.size; ++i) {
    const double given = std::exchange(grad_[i], tensor.quirks.gradient(grad_[i], row));
    if (grad_radius_.empty() || given == grad_[i]) continue;
    grad_radius_[i] = (grad_radius_[i] / std::abs(given) + error) * std::abs(grad_[i]);
  }
  if (model.scales.gradient < 0) std::ranges::transform(grad_, grad_.begin(), std::negate());
}

// The hidden part is known only while each step starts where the last one ended.
void ChunkRun::carry(const TraceTensor& tensor, std::size_t row) {
  block_.carried = carried_.range(block_.size);
  for (std::size_t i = 0; i < block_.size; ++i) {
    if (row == 0 || tensor.jumps_at(row) || last_seen_[i] != block_.x[i]) carried_.lo[i] = kNaN;
  }
  last_seen_ = param_.after;
}

void ChunkRun::read_state(const TensorModel& model, Slot slot, const Chunk& chunk, std::size_t row,
                          bool follows) {
  const TraceTensor& tensor = model.tensor();
  Lane& lane = state_[slot];
  block_.state[slot] = lane.range(chunk.size);
  const std::int64_t lost_at = tensor.quirks.lost_at[slot];
  const bool lost = lost_at == Quirks::kAlways || lost_at == tensor.step(row);
  if (is_shown(model, slot)) {
    const Series& shown = tensor.state[slot].value();
    lane.read(shown, model.grid(), model.extent_of(slot), chunk, row, follows,
              model.stored_sign(slot));
    const bool only_at_the_end = tensor.quirks.shown_only_at_the_end[slot];
    if (!shown.input_only && (!only_at_the_end || row + 1 == tensor.rows())) {
      block_.after[slot] = lane.after.data();
      block_.radius.after[slot] = if_any(lane.after_radius);
    }
    if (!lost && !only_at_the_end && model.is_quantised(slot))
      return load_decoded(lane.before, if_any(lane.before_radius), block_.state[slot]);
    if (!lost && !only_at_the_end) {
      block_.before[slot] = lane.before.data();
      block_.radius.before[slot] = if_any(lane.before_radius);
      return;
    }
  }
  if (const auto& late = tensor.late_start;
      late && !follows && !late->state[slot].empty() && !lost) {
    const auto given =
        std::span(late->state[slot]).subspan(chunk.begin - late->first_element, chunk.size);
    std::ranges::transform(given, lane.lo.begin(), &Bounds::lo);
    std::ranges::transform(given, lane.hi.begin(), &Bounds::hi);
  } else if (!follows || tensor.jumps_at(row) || lost) {
    const Bounds start =
        tensor.step(row) == 1 || lost ? model.initial_state(slot) : model.unknown_state(slot);
    std::ranges::fill(lane.lo, start.lo);
    std::ranges::fill(lane.hi, start.hi);
  }
}

void ChunkRun::read_row(const TensorModel& model, const Chunk& wanted, std::size_t row,
                        bool follows) {
  const std::size_t granule = model.granule();
  const bool looks_back =
      model.tensor().quirks.codec == CodecSlip::scale_of_a_whole_tail && wanted.begin >= granule;
  const std::size_t begin = (wanted.begin / granule - (looks_back ? 1 : 0)) * granule;
  const std::size_t end = (wanted.begin + wanted.size + granule - 1) / granule * granule;
  const Chunk chunk{wanted.tensor, begin, std::min(end, model.tensor().size) - begin};
  follows_ = follows;
  read_gradient(model, chunk, row);
  param_.read(model.tensor().param, model.grid(), formula::kElement, chunk, row, follows, 1);
  block_ = {
      .first = chunk.begin,
      .size = chunk.size,
      .grad = grad_.data(),
      .x = param_.before.data(),
      .new_x = param_.after.data(),
      .allowed_x = param_.range(chunk.size),
      .radius = {if_any(grad_radius_), if_any(param_.before_radius), if_any(param_.after_radius)}};
  for (const Slot slot : kSlots) {
    if (model.keeps(slot)) read_state(model, slot, chunk, row, follows);
  }
  block_.is_exact = block_.radius == Radii();
}

Counts ChunkRun::judge(const TensorModel& model, const StepModel& step, const Target& target) {
  return model.codec() ? quantised_.judge(model, step, block_, target, !follows_)
                       : judge_with_dense_matrices(step, block_, target);
}

void ChunkRun::load_alone(const TensorModel& model, const Chunk& chunk, std::size_t row) {
  read_row(model, chunk, row, false);
}

bool ChunkRun::load(const TensorModel& model, const Chunk& chunk, std::size_t row) {
  const TraceTensor& tensor = model.tensor();
  read_row(model, chunk, row, row > tensor.first_row());
  if (model.arithmetic().carries()) carry(tensor, row);
  return !tensor.quirks.skipped_rows.contains(row);
}

}  // namespace truestep::oracle
