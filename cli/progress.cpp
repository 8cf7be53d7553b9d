#include "truestep/cli/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <memory>
#include <mutex>
#include <string>

#include "truestep/rules/text.h"

namespace truestep::cli {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kDelay(500);
constexpr std::chrono::milliseconds kInterval(100);

/// One less than the terminal has, since a line that wraps cannot be drawn over.
std::size_t usable_columns() {
  winsize size{};
  const bool known = ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return (known ? size.ws_col : 80) - 1;
}

std::string line_for(std::string_view task, double done) {
  constexpr int cells = 20;
  const int percent = done > 0 ? static_cast<int>(std::min(done, 1.0) * 100) : 0;
  const std::string number = std::to_string(percent);
  std::string bar(percent * cells / 100, '#');
  bar.resize(cells, '.');
  std::string line =
      std::string(3 - number.size(), ' ') + number + "% [" + bar + "] " + printable(task);
  // No character takes more columns than bytes. The cut must not fall inside one.
  std::size_t end = std::min(line.size(), usable_columns());
  while ((static_cast<unsigned char>(line[end]) & 0xc0) == 0x80) --end;
  line.resize(end);
  return line;
}

class StatusLine {
 public:
  StatusLine() = default;
  ~StatusLine() {
    if (drawn_) std::fputs("\r\x1b[K", stderr);
  }
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;

  void update(std::string_view task, double done) {
    const std::scoped_lock lock(mutex_);
    const Clock::time_point now = Clock::now();
    if (now < due_) return;
    due_ = now + kInterval;
    drawn_ = true;
    std::fprintf(stderr, "\r%s\x1b[K", line_for(task, done).c_str());
  }

 private:
  std::mutex mutex_;
  Clock::time_point due_ = Clock::now() + kDelay;
  bool drawn_ = false;
};

}  // namespace

Progress terminal_progress() {
  if (::isatty(STDERR_FILENO) == 0) return [](std::string_view, double) {};
  return [line = std::make_shared<StatusLine>()](std::string_view task, double done) {
    line->update(task, done);
  };
}

}  // namespace truestep::cli
