#include "truestep/oracle/judge/excerpt.h"

#include <algorithm>

#include "truestep/oracle/trace/formats.h"

namespace truestep::oracle {
namespace {

struct RowRange {
  std::size_t first = 0, count = 0;
};

/// Copies these pieces of one tensor, or all of it if there are none.
class Excerpt {
 public:
  Excerpt(const TraceTensor& tensor, Chunks pieces, RowRange rows, std::string prefix,
          io::Arrays& into)
      : tensor_(tensor),
        pieces_(std::move(pieces)),
        rows_(rows),
        prefix_(std::move(prefix)),
        into_(into) {}

  void copy(const Rule& rule, const Arithmetic& formats) {
    copy_array("grad", tensor_.grad, 0, formats.grad);
    copy_series("param", tensor_.param, formats.param);
    for (const Slot slot : kSlots) {
      if (const auto& shown = tensor_.state[slot])
        copy_series(rule.name_of(slot), *shown, formats.state[slot]);
    }
    const std::vector<double> steps(tensor_.step_numbers->begin(), tensor_.step_numbers->end());
    copy_column("step", {steps});
    if (tensor_.count_was_set) into_.metadata["count_was_set"] = "true";
    for (const Setting setting : kSettings) {
      if (const auto& column = tensor_.columns[setting])
        copy_column("settings/" + rule.name_of(setting), *column);
    }
  }

 private:
  void copy_column(const std::string& name, const Column& column) {
    const auto rows_of = [&](const std::vector<double>& values, Format format) {
      return io::Array::of({rows_.count}, format,
                           std::span(values).subspan(rows_.first, rows_.count));
    };
    io::Array& copy = into_.by_name[prefix_ + name] = rows_of(column.values, column.recorded_in);
    if (!column.radius.empty()) copy = copy.with_radius(rows_of(column.radius, Format::float64));
  }

  void copy_array(const std::string& name, const io::Array& array, std::size_t later,
                  Format format) {
    io::Array& copy = into_.by_name[prefix_ + name] = part_of(array, later, format);
    if (const io::Array* radius = array.radius())
      copy = copy.with_radius(part_of(*radius, later, Format::float64));
  }

  [[nodiscard]] io::Array part_of(const io::Array& array, std::size_t later, Format format) const {
    const std::size_t width = array.size() / array.shape()[0];
    const bool is_whole = pieces_.empty() || width != tensor_.size;  // as one number for all is
    const Chunks pieces = is_whole ? Chunks{{0, 0, width}} : pieces_;
    io::Shape shape = is_whole ? array.shape() : io::Shape{0, count_elements(pieces)};
    shape[0] = rows_.count;
    std::vector<double> values(io::count_elements(shape));
    std::span<double> rest(values);
    for (std::size_t row = rows_.first; row < rows_.first + rows_.count; ++row) {
      for (const Chunk& piece : pieces) {
        array.read((row + later) * width + piece.begin, rest.first(piece.size));
        rest = rest.subspan(piece.size);
      }
    }
    return io::Array::of(shape, format, values);
  }

  void copy_series(const std::string& name, const Series& series, Format format) {
    copy_array(name, series.before, 0, format);
    if (!series.input_only)
      copy_array("new_" + name, series.after, series.continuous ? 1 : 0, format);
  }

  const TraceTensor& tensor_;
  Chunks pieces_;
  RowRange rows_;
  std::string prefix_;
  io::Arrays& into_;
};

/// The pieces of one tensor, or as much more as the rule needs.
io::Arrays excerpt(const Case& data, const Rule& rule, std::size_t wanted, const Chunks& pieces,
                   RowRange rows) {
  io::Arrays arrays{.metadata = trace_metadata(rule)};
  for (std::size_t j = 0; j < data.trace.tensors.size(); ++j) {
    if (j != wanted && !rule.has_global_norm()) continue;
    const TraceTensor& tensor = data.trace.tensors[j];
    Excerpt(tensor, rule.is_element_wise() ? pieces : Chunks(), rows,
            rule.has_global_norm() ? tensor.prefix() : "", arrays)
        .copy(rule, arithmetic_for(tensor, rule, data.options.dtype));
  }
  return arrays;
}

}  // namespace

std::optional<Trace> sample_trace(const Case& data, const Rule& rule, std::size_t tensor) {
  constexpr std::size_t pieces = 8, piece_size = 16, most_rows = 32, most_whole = 1 << 17;
  const TraceTensor& source = data.trace.tensors[tensor];
  std::size_t rows = std::min(source.rows(), most_rows);
  Chunks spread;
  for (std::size_t k = 0; k < pieces && source.size > pieces * piece_size; ++k) {
    spread.push_back({tensor, k * (source.size - piece_size) / (pieces - 1), piece_size});
  }
  if (!rule.is_element_wise()) {
    const std::size_t size = rule.has_global_norm() ? count_elements(data.all) : source.size;
    if (size > most_whole) return std::nullopt;
    rows = std::min(rows, std::max<std::size_t>(4, pieces * piece_size * most_rows / size));
  }
  return bind_trace(excerpt(data, rule, tensor, spread, {0, rows}), rule);
}

io::Arrays failing_part(const Case& data, const Rule& rule, const Position& position, Cut cut,
                        std::size_t steps_before) {
  const TraceTensor& tensor = data.trace.tensors[position.tensor];
  const Judge judge(data.trace, rule, data.options);
  const TensorModel& model = judge.models()[position.tensor];
  const bool stands_alone = !model.arithmetic().carries() && !tensor.columns[Setting::momentum] &&
                            std::ranges::all_of(kSlots, [&](Slot slot) {
                              return !model.keeps(slot) || tensor.state[slot];
                            });
  // So little data might fit a looser profile, which the whole trace does not.
  Rule declared = rule;
  declared.profile.compute = model.arithmetic().compute;
  if (cut == Cut::nothing) {
    io::Arrays all{.metadata = trace_metadata(declared)};
    for (const TensorModel& each : judge.models()) {
      Excerpt(each.tensor(), {}, {0, each.tensor().rows()}, each.tensor().prefix(), all)
          .copy(rule, each.arithmetic());
    }
    return all;
  }
  const std::size_t first = stands_alone && cut != Cut::element ? position.row - steps_before : 0;
  const std::size_t end = cut == Cut::element ? tensor.rows() : position.row + 1;
  return excerpt(data, declared, position.tensor,
                 cut == Cut::tensor ? Chunks() : Chunks{{position.tensor, position.element, 1}},
                 {first, end - first});
}

std::optional<Trace> with_hidden_state(Trace trace) {
  for (TraceTensor& tensor : trace.tensors) {
    for (std::size_t row = 0; row < tensor.rows(); ++row) {
      if (tensor.jumps_at(row)) return std::nullopt;
    }
    tensor.state = {};
  }
  return trace;
}

}  // namespace truestep::oracle
