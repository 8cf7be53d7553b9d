#include "truestep/oracle/trace/printed.h"

#include <fmt/format.h>

#include <algorithm>

#include "truestep/io/text/printing.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {

namespace {

std::optional<Setting> doubtful_zero(const Trace& trace) {
  for (const TraceTensor& tensor : trace.tensors) {
    for (const Setting setting : kSettings) {
      const auto& column = tensor.columns[setting];
      if (!column || setting == Setting::lr) continue;  // lr is only ever a factor
      for (std::size_t row = 0; row < column->radius.size(); ++row) {
        if (column->values[row] == 0 && column->radius[row] != 0) return setting;
      }
    }
  }
  return std::nullopt;
}

std::string advice_on_digits(const Trace& trace, const Rule& rule) {
  std::vector<std::string> names;
  int digits = io::identifying_digits(Format::float32);
  const auto consider = [&](const std::string& name, const io::Array& array) {
    if (array.radius() == nullptr) return;
    names.push_back(name);
    digits = std::max(digits, io::identifying_digits(array.type().format));
  };
  const auto consider_series = [&](const Series& series) {
    consider(series.name, series.before);
    if (!series.input_only) consider("new_" + series.name, series.after);
  };
  for (const TraceTensor& tensor : trace.tensors) {
    consider("grad", tensor.grad);
    consider_series(tensor.param);
    for (const auto& shown : tensor.state.values) {
      if (shown) consider_series(*shown);
    }
    for (const Setting setting : kSettings) {
      const auto& column = tensor.columns[setting];
      if (column && !column->radius.empty()) names.push_back(rule.name_of(setting));
    }
  }
  if (names.empty()) return "";
  const bool may_be_wider = digits < io::identifying_digits(Format::float64);
  return fmt::format(
      "write {} with {} significant digits, as %.{}e does{}", join(names, ", "), digits, digits - 1,
      may_be_wider ? ", or with 17 if they are float64; --dtype states the format" : "");
}

}  // namespace

bool may_be_rounded(const io::Arrays& arrays) {
  return std::ranges::any_of(arrays.by_name,
                             [](const auto& entry) { return entry.second.radius() != nullptr; });
}

io::Arrays as_written(io::Arrays arrays) {
  for (auto& [name, array] : arrays.by_name) array = array.without_radius();
  return arrays;
}

std::optional<RoundedReading> rounded_reading(const io::Arrays& arrays, const Rule& rule) {
  if (!may_be_rounded(arrays)) return std::nullopt;
  const Trace trace = bind_trace(arrays, rule);
  const std::string advice = advice_on_digits(trace, rule);
  if (advice.empty()) return std::nullopt;
  return RoundedReading{trace, advice, doubtful_zero(trace)};
}

}  // namespace truestep::oracle
