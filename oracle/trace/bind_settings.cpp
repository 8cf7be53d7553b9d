#include "truestep/oracle/trace/bind_settings.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {

void SettingsBinder::bind(TraceTensor& tensor, std::size_t rows) {
  tensor.step_numbers = bind_steps(tensor.prefix(), rows);
  if (!tensor.name.empty()) bind_columns(tensor.prefix(), tensor);
  bind_columns("", tensor);
}

std::vector<double> SettingsBinder::per_step_values(const std::string& name, std::size_t rows) {
  const io::Array& array = *arrays_.take(name);
  if (array.type().kind == io::ElementType::Kind::unreadable)
    throw InputError(quote(name) + " must hold numbers");
  const bool is_constant = array.shape().empty() && (rows == 1 || io::last_part(name) != "step");
  if (!is_constant && array.shape() != io::Shape{rows} && array.shape() != io::Shape{rows, 1}) {
    throw InputError(fmt::format("{} has the shape {}, but {} steps need [{}]", quote(name),
                                 io::to_string(array.shape()), rows, rows));
  }
  std::vector<double> values = array.values();
  values.resize(rows, double{values[0]});
  return values;
}

SettingsBinder::StepNumbers SettingsBinder::bind_steps(const std::string& prefix,
                                                       std::size_t rows) {
  const std::string name = arrays_.contains(prefix + "step") ? prefix + "step" : "step";
  StepNumbers& shared = steps_[{name, rows}];
  if (shared) return shared;
  std::vector<std::int64_t> steps(rows);
  std::iota(steps.begin(), steps.end(), 1);
  if (arrays_.contains(name)) {
    const std::vector<double> values = per_step_values(name, rows);
    for (std::size_t row = 0; row < rows; ++row) {
      const double step = values[row];
      if (!(step >= 1 && step < 0x1p53 && step == std::floor(step))) {
        throw InputError(fmt::format(
            "{} holds {}, but steps are whole numbers and the first is 1{}", quote(name), step,
            step == 0 ? "; add 1 to each if they count from 0" : ""));
      }
      steps[row] = static_cast<std::int64_t>(step);
    }
  }
  return shared = std::make_shared<const std::vector<std::int64_t>>(std::move(steps));
}

Setting SettingsBinder::setting_named(const std::string& array_name) const {
  const std::string key = dialect_of(rule_).canonical(io::last_part(array_name));
  std::vector<std::string> known;
  for (const Setting setting : kSettings) {
    if (!accepts(rule_, setting)) continue;
    if (key == rule_.name_of(setting)) return setting;
    known.push_back(rule_.name_of(setting));
  }
  if (known.empty()) throw InputError(quote(array_name) + " is no setting: the formula has none");
  throw InputError(fmt::format("{} is not a numeric setting of {}; did you mean {}?",
                               quote(array_name), rule_.dialect, nearest(key, known)));
}

void SettingsBinder::bind_columns(const std::string& prefix, TraceTensor& tensor) {
  const std::string folder = prefix + "settings/";
  std::vector<std::string> names;
  for (auto entry = arrays_.all().lower_bound(folder);
       entry != arrays_.all().end() && entry->first.starts_with(folder); ++entry) {
    names.push_back(entry->first);
  }
  if (arrays_.contains(prefix + "lr")) names.push_back(prefix + "lr");
  PerSetting<std::string> source;
  for (const std::string& name : names) {
    const Setting setting = setting_named(name);
    if (rule_.kind_of(setting) == Kind::size)
      throw InputError(quote(name) + " shapes the state, so it belongs in the rule");
    if (!source[setting].empty()) {
      throw InputError(quote(source[setting]) + " and " + quote(name) + " give the same setting");
    }
    source[setting] = name;
    if (tensor.columns[setting]) continue;  // the tensor's own overrides the shared one
    auto& shared = columns_[{name, tensor.rows()}];
    if (!shared) shared = read_column(name, setting, tensor);
    tensor.columns[setting] = shared;
  }
}

std::shared_ptr<const Column> SettingsBinder::read_column(const std::string& name, Setting setting,
                                                          const TraceTensor& tensor) {
  Column column{per_step_values(name, tensor.rows()), arrays_.all().at(name).type().format};
  if (const io::Array* radius = arrays_.all().at(name).radius()) column.radius = radius->values();
  for (std::size_t row = 0; row < tensor.rows(); ++row) {
    try {
      validate(rule_, setting, Number::binary(column.values[row], column.recorded_in));
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("in {}, step {}: {}", quote(name), tensor.step(row), error.what()));
    }
  }
  return std::make_shared<const Column>(std::move(column));
}

}  // namespace truestep::oracle
