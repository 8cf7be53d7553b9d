#pragma once

// The arrays of a trace that have one number for each step: its count, and its settings.

#include "truestep/oracle/trace/array_pool.h"

namespace truestep::oracle {

class SettingsBinder {
 public:
  SettingsBinder(ArrayPool& arrays, const Rule& rule) : arrays_(arrays), rule_(rule) {}

  /// Gives the tensor its step numbers and its columns: its own, or else those that all share.
  void bind(TraceTensor& tensor, std::size_t rows);

 private:
  using StepNumbers = std::shared_ptr<const std::vector<std::int64_t>>;

  std::vector<double> per_step_values(const std::string& name, std::size_t rows);
  StepNumbers bind_steps(const std::string& prefix, std::size_t rows);
  [[nodiscard]] Setting setting_named(const std::string& array_name) const;
  void bind_columns(const std::string& prefix, TraceTensor& tensor);
  std::shared_ptr<const Column> read_column(const std::string& name, Setting setting,
                                            const TraceTensor& tensor);

  ArrayPool& arrays_;
  const Rule& rule_;
  // By array name and number of steps, so that tensors share them.
  std::map<std::pair<std::string, std::size_t>, StepNumbers> steps_;
  std::map<std::pair<std::string, std::size_t>, std::shared_ptr<const Column>> columns_;
};

}  // namespace truestep::oracle
