#include "truestep/oracle/subjects/child.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())
#endif

#include <chrono>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

#include "truestep/rules/subject.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::size_t kRead = 0, kWrite = 1;
constexpr std::size_t kKeptErrorBytes = 600;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void never_block(int descriptor) { fcntl(descriptor, F_SETFL, O_NONBLOCK); }

/// pipe2(O_CLOEXEC), which macOS lacks.
int open_pipe(int* ends) {
#ifdef __APPLE__
  if (pipe(ends) != 0) return -1;
  return fcntl(ends[kRead], F_SETFD, FD_CLOEXEC) | fcntl(ends[kWrite], F_SETFD, FD_CLOEXEC);
#else
  return pipe2(ends, O_CLOEXEC);
#endif
}

/// closefrom, which macOS lacks, as does glibc before 2.34.
void close_from(int first) {
#ifdef __linux__
  constexpr long kCloseRange = 436;  // on x86-64 and Arm alike, since Linux 5.9
  if (syscall(kCloseRange, first, ~0U, 0) == 0) return;
#endif
  for (int descriptor = first, end = getdtablesize(); descriptor < end; ++descriptor)
    close(descriptor);
}

/// Appends what is there to read, up to a limit so that a flood cannot hold us.
void append_available(int descriptor, std::string& text) {
  std::array<char, 65536> bytes;  // NOLINT(*-member-init): filled before it is read
  for (int round = 0; round < 16; ++round) {
    const ssize_t count = read(descriptor, bytes.data(), bytes.size());
    if (count <= 0) return;
    text.append(bytes.data(), count);
  }
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Child::Pipe::Pipe() {
  if (open_pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
}

Child::Pipe::~Pipe() {
  close_end(kRead);
  close_end(kWrite);
}

void Child::Pipe::close_end(std::size_t end) {
  if (ends[end] >= 0) close(std::exchange(ends[end], -1));
}

// We keep the child's ends open too. So a write never raises SIGPIPE, and what it has not read can
// be counted.
Child::Child(const std::vector<std::string>& command, int threads) {
  if (command.empty()) throw InputError("the subject's command is empty");
  for (const int ours : {input_.ends[kWrite], output_.ends[kRead], errors_.ends[kRead]})
    never_block(ours);
  start_guard();
  try {
    spawn(command, threads);
  } catch (...) {
    stop();
    throw;
  }
}

// The guard leads the group, and kills it when the lifeline closes: even if we are killed.
void Child::start_guard() {
  guard_ = fork();
  if (guard_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (guard_ > 0) {
    setpgid(guard_, guard_);
    return;
  }
  if (setpgid(0, 0) != 0) _exit(1);
  dup2(lifeline_.ends[kRead], STDIN_FILENO);
  close_from(STDIN_FILENO + 1);
  for (char byte = 0; read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR;) {
  }
  kill(0, SIGKILL);
  _exit(1);
}

void Child::spawn(const std::vector<std::string>& command, int threads) {
  std::vector<std::string> words = command;
  std::vector<std::string> variables;
  if (threads > 0) variables.push_back(fmt::format("OMP_NUM_THREADS={}", threads));
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (threads == 0 || !std::string_view(*entry).starts_with("OMP_NUM_THREADS="))
      variables.emplace_back(*entry);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input_.ends[kRead], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output_.ends[kWrite], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors_.ends[kWrite], STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  posix_spawnattr_setpgroup(&attributes, guard_);
  pid_t started = -1;
  const int error = posix_spawnp(&started, words[0].c_str(), &actions, &attributes,
                                 pointers_to(words).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw InputError("cannot run " + quote(words[0]) + ": " +
                     std::generic_category().message(error));
  pid_ = started;
}

Child::~Child() {
  input_.close_end(kWrite);
  for (const auto start = Clock::now(); !is_hung_ && !has_ended() && seconds_since(start) < 1;)
    poll(nullptr, 0, 1);
  stop();
}

void Child::stop() {
  kill(-guard_, SIGKILL);
  if (pid_ > 0) kill(pid_, SIGKILL);  // it may have left the group
  for (const pid_t process : {pid_, guard_}) {
    while (process > 0 && waitpid(process, nullptr, 0) < 0 && errno == EINTR) {
    }
  }
}

bool Child::has_ended() {
  if (pid_ > 0 && waitpid(pid_, &status_, WNOHANG) != 0) pid_ = -1;
  return pid_ < 0;
}

void Child::read_output() {
  append_available(output_.ends[kRead], unread_);
  append_available(errors_.ends[kRead], error_text_);
  if (error_text_.size() > kKeptErrorBytes)
    error_text_.erase(0, error_text_.size() - kKeptErrorBytes);
  unread_.erase(0, unread_.find_first_not_of(" \r\n"));
}

std::string Child::last_words() const {
  std::vector<std::string> lines = split(trim(error_text_), '\n');
  if (lines.size() > 3) lines.erase(lines.begin(), lines.end() - 3);
  const std::string words = printable(join(lines, " | "));
  return words.empty() ? "" : "; its standard error ends with: " + words;
}

void Child::report_its_end(std::size_t sent) {
  if (WIFSIGNALED(status_)) {
    const char* const name = strsignal(WTERMSIG(status_));  // NOLINT(*-mt-unsafe): it is per thread
    throw SubjectFailure(
        fmt::format("it crashed, on signal {} ({}){}", WTERMSIG(status_), name, last_words()));
  }
  int waiting = 0;
  ioctl(input_.ends[kRead], FIONREAD, &waiting);
  if (!has_answered_ && static_cast<std::size_t>(waiting) == sent) {
    throw InputError(
        fmt::format("the subject did not start: it exited with code {} before it read a request{}",
                    WEXITSTATUS(status_), last_words()));
  }
  throw SubjectFailure(fmt::format("it crashed: it exited with code {} and gave no answer{}",
                                   WEXITSTATUS(status_), last_words()));
}

std::string Child::exchange(const std::string& line, double seconds, std::size_t longest) {
  if (!unread_.empty())
    throw SubjectFailure("it wrote a line that no request asked for: " + quote(unread_));
  std::size_t sent = 0;
  for (const auto start = Clock::now();;) {
    if (const ssize_t count = write(input_.ends[kWrite], line.data() + sent, line.size() - sent);
        count > 0)
      sent += count;
    std::array<pollfd, 3> waits{{{output_.ends[kRead], POLLIN},
                                 {errors_.ends[kRead], POLLIN},
                                 {sent < line.size() ? input_.ends[kWrite] : -1, POLLOUT}}};
    const bool quiet = poll(waits.data(), waits.size(), 20) == 0;
    const bool late = seconds_since(start) > seconds;
    const bool ended = (quiet || late) && has_ended();
    const std::size_t searched = unread_.size();
    read_output();
    if (const std::size_t end = unread_.find('\n', searched); end != std::string::npos) {
      std::string answer = unread_.substr(0, end);
      unread_.erase(0, unread_.find_first_not_of(" \r\n", end));
      has_answered_ = true;
      return answer;
    }
    if (ended) report_its_end(sent);
    is_hung_ = late || unread_.size() > longest;
    if (unread_.size() > longest)
      throw SubjectFailure("its answer has no end of line, and begins " + quote(unread_));
    if (late) {
      throw SubjectFailure(
          fmt::format("it hung: there was no answer in {:g} s. Each answer must end in a newline, "
                      "and be flushed; --timeout allows more time{}",
                      seconds, last_words()));
    }
  }
}

}  // namespace truestep::oracle
