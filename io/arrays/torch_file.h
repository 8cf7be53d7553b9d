#pragma once

// Files that torch.save wrote. They are pickles, which can run code, so they are never loaded:
// the message gives the Python that loads one safely.

#include <optional>
#include <string>

#include "truestep/io/array.h"
#include "truestep/rules/error.h"

namespace truestep::io {

/// What the user asked, to be asked again from Python. A check without a rule becomes `identify`.
struct PythonCall {
  std::string function;  ///< check or identify
  std::optional<std::string> rule, dtype;
  bool strict = false;
};

class TorchFile : public InputError {
 public:
  /// `pickle` begins with the saved object. Only its opcodes and strings are looked at.
  explicit TorchFile(const Bytes& pickle);

  /// The same, with `origin` before its message.
  TorchFile(const std::string& origin, const TorchFile& file);

  /// What to do in place of `call` on this file.
  [[nodiscard]] std::string advice(const std::filesystem::path& path, const PythonCall& call) const;

 private:
  enum class Contents : std::uint8_t {
    arrays_by_name,
    list_of_steps,
    no_gradients,
    unsafe_to_load
  };

  static Contents contents_of(std::string_view pickle);

  Contents contents_;
};

/// Throws TorchFile if this has the format of PyTorch before 1.6, which is not a zip archive.
void refuse_legacy_torch_file(const std::shared_ptr<const Bytes>& file);

/// read_arrays, for a trace that `call` is to judge.
Arrays read_trace(const std::filesystem::path& path, const Progress& progress,
                  const PythonCall& call);

}  // namespace truestep::io
