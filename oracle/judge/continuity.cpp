#include "truestep/oracle/judge/continuity.h"

#include <algorithm>
#include <cmath>

#include "truestep/rules/state.h"

namespace truestep::oracle {
namespace {

constexpr std::size_t kPiece = 4096;

std::size_t row_size(const Series& series) {
  return series.before.size() / series.before.shape()[0];
}

double radius_of(const io::Array& array, std::size_t element) {
  double radius = 0;
  if (array.radius() != nullptr) array.radius()->read(element, {&radius, 1});
  return radius;
}

/// Compares a row's inputs with the results of the row before.
std::optional<StateBreak> break_in(const TraceTensor& tensor, const Series& series,
                                   std::size_t row) {
  if (series.continuous || series.input_only) return std::nullopt;
  const std::size_t size = row_size(series);
  StateBreak found;
  std::vector<double> left;
  std::vector<double> taken;
  for (std::size_t done = 0; done < size; done += kPiece) {
    left.resize(std::min(size - done, kPiece));
    taken.resize(left.size());
    series.after.read((row - 1) * size + done, left);
    series.before.read(row * size + done, taken);
    for (std::size_t i = 0; i < left.size(); ++i) {
      if (left[i] == taken[i] || (std::isnan(left[i]) && std::isnan(taken[i]))) continue;
      if (std::abs(left[i] - taken[i]) <= radius_of(series.after, (row - 1) * size + done + i) +
                                              radius_of(series.before, row * size + done + i))
        continue;
      if (found.elements++ > 0) continue;
      found.first = {.tensor = tensor.name,
                     .step = tensor.step(row),
                     .element = done + i,
                     .index = tensor.index_of(done + i),
                     .allowed = {"", {left[i], left[i]}, series.format()},
                     .seen = taken[i]};
    }
  }
  return found.elements == 0 ? std::nullopt : std::optional(found);
}

Bounds first_row_range(const Series& series) {
  const std::size_t size = row_size(series);
  Bounds range{HUGE_VAL, -HUGE_VAL};
  std::vector<double> values;
  for (std::size_t done = 0; done < size; done += kPiece) {
    values.resize(std::min(size - done, kPiece));
    series.before.read(done, values);
    for (const double value : values)
      range = {std::min(range.lo, value), std::max(range.hi, value)};
  }
  return range;
}

}  // namespace

std::optional<StateBreak> find_state_break(const Judge& judge) {
  for (const TensorModel& model : judge.models()) {
    const TraceTensor& tensor = model.tensor();
    for (std::size_t row = 1; row < tensor.rows(); ++row) {
      for (const Slot slot : kSlots) {
        const auto& shown = tensor.state[slot];
        if (!shown || tensor.jumps_at(row)) continue;
        std::optional<StateBreak> found = break_in(tensor, *shown, row);
        // Where the parameter is set anew too, the rows are separate cases, not one run.
        if (!found || break_in(tensor, tensor.param, row)) continue;
        found->first.allowed.name = model.rule().name_of(slot);
        found->first.slot = slot;
        found->position = {tensor.step(row),
                           static_cast<std::size_t>(&model - judge.models().data()),
                           found->first.element, row};
        return found;
      }
    }
  }
  return std::nullopt;
}

std::optional<OddStart> find_odd_start(const Judge& judge) {
  std::optional<OddStart> found;
  for (const TensorModel& model : judge.models()) {
    const TraceTensor& tensor = model.tensor();
    for (const Slot slot : kSlots) {
      const auto& shown = tensor.state[slot];
      if (!shown || tensor.step(0) != 1 || !has_a_plain_start(model.rule(), slot)) continue;
      const Bounds initial = model.initial_state(slot);
      const Bounds seen = first_row_range(*shown);
      if (initial.lo <= seen.lo && seen.hi <= initial.hi) continue;
      if (seen.lo == seen.hi && tensor.rows() > 1 && row_size(*shown) > 1) {
        return OddStart{slot, seen.lo};
      }
      found = OddStart{slot};
    }
  }
  return found;
}

}  // namespace truestep::oracle
