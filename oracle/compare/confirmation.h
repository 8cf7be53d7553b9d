#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "truestep/oracle/judge/judge.h"

namespace truestep::oracle {

/// What makes two rules the same to this trace.
std::string function_key(const Rule& rule, const Trace& trace);

/// The runs that a match must pass. Many dialects are one function, which is judged only once.
class Confirmation {
 public:
  explicit Confirmation(std::optional<Format> dtype) : judging_{dtype} {}

  void add(io::Arrays run) { runs_.push_back({std::move(run)}); }
  /// The run's column of lr says only how lr changed. It began at each rule's own.
  void add_with_relative_lr(io::Arrays run) { runs_.push_back({std::move(run), true}); }
  void drop_the_last() { runs_.pop_back(); }

  [[nodiscard]] std::size_t size() const { return runs_.size(); }
  [[nodiscard]] const io::Arrays& run(std::size_t index) const { return runs_[index].arrays; }
  [[nodiscard]] const JudgeOptions& judging() const { return judging_; }

  /// Whether `check` would pass every run. Any thread may ask.
  bool confirms(const Rule& rule);

 private:
  struct Run {
    io::Arrays arrays;
    bool has_relative_lr = false;
    std::map<std::string, bool> passes;
  };

  bool is_pass(Run& run, const Rule& rule);

  JudgeOptions judging_;
  std::deque<Run> runs_;
  std::mutex mutex_;
};

}  // namespace truestep::oracle
