#include "truestep/oracle/trace/trace.h"

#include <algorithm>

#include "truestep/rules/error.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/rule_string.h"

namespace truestep::oracle {

namespace {

bool same_values(const io::Array& a, std::size_t from_a, const io::Array& b, std::size_t from_b,
                 std::size_t count) {
  std::vector<double> ours, theirs;
  for (std::size_t done = 0; done < count; done += ours.size()) {
    ours.resize(std::min<std::size_t>(count - done, 256));
    theirs.resize(ours.size());
    a.read(from_a + done, ours);
    b.read(from_b + done, theirs);
    if (ours != theirs) return false;
  }
  return true;
}

std::size_t row_width(const io::Array& array) { return array.size() / array.shape()[0]; }

}  // namespace

bool rows_are_alike(const io::Array& array, std::size_t first) {
  const std::size_t next = (first + 1) * row_width(array);
  return same_values(array, first * row_width(array), array, next, array.size() - next);
}

bool Series::is_kept_at(std::size_t row) const {
  const std::size_t width = row_width(before);
  return same_values(before, row * width, after, (row + (continuous ? 1 : 0)) * width, width);
}

Settings TraceTensor::settings_at(const Rule& rule, std::size_t row) const {
  Settings settings = rule.settings;
  for (const Setting setting : kSettings) {
    if (const auto& column = columns[setting]) {
      settings[setting] = Number::binary(column->values[row], column->recorded_in)
                              .within(column->radius.empty() ? 0 : column->radius[row]);
    }
  }
  return settings;
}

formula::SettingSet TraceTensor::varying_settings() const {
  formula::SettingSet varying = 0;
  for (const Setting setting : kSettings) {
    const auto& column = columns[setting];
    if (column &&
        std::ranges::adjacent_find(column->values, std::not_equal_to()) != column->values.end())
      varying |= formula::bit(setting);
  }
  return varying;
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
  if (!rule.is_typed()) return {{"rule", to_string(rule)}, {"truestep_format", "1"}};
  return {{"rule", to_short_string(rule)},
          {"formula", rule.formula->text},
          {"truestep_format", std::to_string(kTraceFormat)}};
}

std::optional<Rule> recorded_rule(const io::Arrays& arrays) {
  const auto found = arrays.metadata.find("rule");
  if (found == arrays.metadata.end()) return std::nullopt;
  try {
    const auto text = arrays.metadata.find("formula");
    if (text == arrays.metadata.end()) return parse_carried_rule(found->second);
    return parse_carried_rule(found->second, text->second);
  } catch (const InputError& error) {
    throw InputError(std::string("in the trace's metadata: ") + error.what());
  }
}

}  // namespace truestep::oracle
