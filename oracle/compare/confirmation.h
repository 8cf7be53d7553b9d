#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "truestep/oracle/judge/judge.h"

namespace truestep::oracle {

/// What makes two rules the same to this trace.
std::string function_key(const Rule& rule, const Trace& trace);

/// The tensor that says most for the least work.
std::size_t tensor_to_fit(const Trace& trace);

/// The runs that a match must pass. Many dialects are one function, which is judged only once.
class Confirmation {
 public:
  explicit Confirmation(std::optional<Format> dtype) : judging_{dtype} {}

  void add(io::Arrays run) { runs_.push_back({std::move(run)}); }
  /// The run's column of lr says only how lr changed. It began at each rule's own.
  void add_with_relative_lr(io::Arrays run) { runs_.push_back({std::move(run), true}); }
  /// From now on each step has whatever lr fits it. Later runs must follow the first as far as it
  /// goes.
  void fit_each_lr(bool on) { fits_each_lr_ = on; }
  [[nodiscard]] bool fits_each_lr() const { return fits_each_lr_; }
  /// Nothing if no schedule fits the run.
  [[nodiscard]] std::optional<Column> fitted_lr(std::size_t run, Rule rule) const;
  void drop_the_last() { runs_.pop_back(); }

  [[nodiscard]] std::size_t size() const { return runs_.size(); }
  [[nodiscard]] const io::Arrays& run(std::size_t index) const { return runs_[index].arrays; }
  [[nodiscard]] const JudgeOptions& judging() const { return judging_; }

  /// Whether `check` would pass every run, and would not without its codec. Any thread may ask.
  bool confirms(const Rule& rule);

 private:
  struct Run {
    io::Arrays arrays;
    bool has_relative_lr = false;
    std::map<std::string, bool> passes;
  };

  bool is_pass(std::size_t index, const Rule& rule);
  [[nodiscard]] bool passes_with_a_fitted_lr(std::size_t index, const Rule& rule,
                                             Trace& trace) const;

  JudgeOptions judging_;
  std::deque<Run> runs_;
  bool fits_each_lr_ = false;
  std::mutex mutex_;
};

}  // namespace truestep::oracle
