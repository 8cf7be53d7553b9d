#include "truestep/oracle/trace/trace.h"

#include <algorithm>

#include "truestep/rules/error.h"
#include "truestep/rules/rule_string.h"

namespace truestep::oracle {

bool rows_are_alike(const io::Array& array, std::size_t first) {
  const std::size_t width = array.size() / array.shape()[0];
  std::vector<double> earlier, later;
  for (std::size_t at = first * width; at + width < array.size(); at += earlier.size()) {
    earlier.resize(std::min<std::size_t>(array.size() - width - at, 4096));
    later.resize(earlier.size());
    array.read(at, earlier);
    array.read(at + width, later);
    if (earlier != later) return false;
  }
  return true;
}

Settings TraceTensor::settings_at(const Rule& rule, std::size_t row) const {
  Settings settings = rule.settings;
  for (const Setting setting : kSettings) {
    if (const auto& column = columns[setting]) {
      settings[setting] = Number::binary(column->values[row], column->recorded_in)
                              .within(column->reach.empty() ? 0 : column->reach[row]);
    }
  }
  return settings;
}

Rule TraceTensor::loudest(Rule rule) const {
  for (const Setting setting : kSettings) {
    if (const auto& column = columns[setting]) {
      rule.settings[setting] = Number::binary(std::ranges::max(column->values));
    }
  }
  return rule;
}

io::Shape TraceTensor::index_of(std::size_t element) const {
  io::Shape index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; element /= shape[axis]) {
    index[axis] = element % shape[axis];
  }
  return index;
}

void map_setting(
    const Rule& rule, Trace& trace, Setting setting,
    const std::function<double(double value, const TraceTensor& tensor, std::size_t row)>& to) {
  for (TraceTensor& tensor : trace.tensors) {
    const auto& given = tensor.columns[setting];
    Column column = given ? *given : Column{std::vector(tensor.rows(), rule[setting])};
    for (std::size_t row = 0; row < tensor.rows(); ++row)
      column.values[row] = to(column.values[row], tensor, row);
    tensor.columns[setting] = std::make_shared<const Column>(std::move(column));
  }
}

std::map<std::string, std::string> trace_metadata(const Rule& rule) {
  return {{"rule", to_string(rule)}, {"truestep_format", std::to_string(kTraceFormat)}};
}

std::optional<Rule> recorded_rule(const io::Arrays& arrays) {
  const auto found = arrays.metadata.find("rule");
  if (found == arrays.metadata.end()) return std::nullopt;
  try {
    return parse_rule(found->second);
  } catch (const InputError& error) {
    throw InputError(std::string("in the trace's metadata: ") + error.what());
  }
}

}  // namespace truestep::oracle
