#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <future>
#include <optional>

#include "truestep/python/native/core.h"
#include "truestep/rules/progress.h"

namespace truestep::python {

/// Runs C++ without the GIL, and ends it early when Python raises, as it does on Ctrl-C.
class LongCall {
 public:
  /// Any thread may call this. It throws once the call is to end, and goes on doing so.
  void poll() const {
    if (is_stopped_) throw Stopped();
  }
  [[nodiscard]] Progress progress() const {
    return [this](std::string_view /*task*/, double /*done*/) { poll(); };
  }

  /// Ends the call with the exception in flight. Needs the GIL.
  void stop() {
    if (!cause_) cause_ = std::current_exception();
    is_stopped_ = true;
  }

  /// Work that calls back into Python, which then sees the signals. It stays on this thread, where
  /// the frameworks keep their devices, streams and modes.
  template <class Work>
  auto here(const Work& work) {
    return finish([&] {
      const nb::gil_scoped_release released;
      return work();
    });
  }

  /// Other work runs on a thread of its own, while this one looks for signals.
  template <class Work>
  auto aside(const Work& work) {
    return here([&] {
      auto result = std::async(std::launch::async, work);
      while (result.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
        const nb::gil_scoped_acquire held;
        if (is_stopped_ || PyErr_CheckSignals() == 0) continue;
        cause_ = std::make_exception_ptr(nb::python_error());
        is_stopped_ = true;
      }
      return result.get();
    });
  }

 private:
  struct Stopped {};

  // The cause wins over whatever the work made of being stopped.
  template <class Work>
  auto finish(const Work& work) {
    try {
      auto result = work();
      poll();
      return result;
    } catch (...) {
      if (cause_) std::rethrow_exception(cause_);
      throw;
    }
  }

  std::atomic<bool> is_stopped_ = false;
  std::exception_ptr cause_;
};

/// The same arrays, which poll whenever they are read.
io::Arrays polling(io::Arrays arrays, const LongCall& call);

}  // namespace truestep::python
