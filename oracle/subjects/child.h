#pragma once

#include <sys/types.h>

#include <array>
#include <string>
#include <vector>

namespace truestep::oracle {

/// A command that answers lines. It runs in a process group of its own, which is killed when this
/// object or this process ends, however that happens.
class Child {
 public:
  /// `threads`, unless 0, sets OMP_NUM_THREADS. Throws InputError if the command cannot be run.
  Child(const std::vector<std::string>& command, int threads);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  /// Sends a line and returns the answer. Throws SubjectFailure if none comes in time, or it is
  /// longer than `longest`; but InputError if the command ended by itself before it read anything.
  std::string exchange(const std::string& line, double seconds, std::size_t longest);

 private:
  /// Closes both of its ends when it goes.
  struct Pipe {
    Pipe();
    ~Pipe();
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    void close_end(std::size_t end);

    std::array<int, 2> ends{-1, -1};
  };

  void start_guard();
  void spawn(const std::vector<std::string>& command, int threads);
  void stop();
  bool has_ended();
  void read_output();
  [[noreturn]] void report_its_end(std::size_t sent);
  [[nodiscard]] std::string last_words() const;

  Pipe lifeline_, input_, output_, errors_;
  pid_t guard_ = -1, pid_ = -1;
  int status_ = 0;
  bool has_answered_ = false, is_hung_ = false;
  std::string unread_, error_text_;
};

}  // namespace truestep::oracle
