#include "truestep/cli/output_files.h"

#include <unistd.h>

#include <filesystem>

#include "truestep/io/atomic_file.h"
#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::cli {

namespace fs = std::filesystem;

namespace {

/// A folder that is read stands for its .npy files, at any depth.
bool is_part_of(const fs::path& file, const fs::path& input) {
  return file == input || (lower_case(file.extension().string()) == ".npy" &&
                           file.string().starts_with((input / "").string()));
}

}  // namespace

fs::path resolved(const std::string& path) {
  std::error_code error;
  const fs::path result = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : result;
}

void require_output(const std::string& option, const std::string& path,
                    const std::vector<std::string>& others) {
  require_writable(option, path);
  for (const std::string& other : others) {
    if (!is_part_of(resolved(path), resolved(other))) continue;
    throw InputError("in " + option + ": " + quote(path) +
                     " is an input or another output, which would be lost; choose another name");
  }
}

void require_writable(const std::string& option, const std::string& path) {
  try {
    if (path.empty()) throw InputError("the file's name is empty");
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (!fs::status_known(status)) {
      throw InputError("cannot write " + quote(path) + ": " + error.message());
    }
    if (fs::exists(status) && !fs::is_regular_file(status)) {
      throw InputError(quote(path) + " is a folder, a pipe or a device; name a file");
    }
    if (fs::exists(status) && ::access(path.c_str(), W_OK) != 0) {
      throw InputError(quote(path) + " is read-only; choose another name");
    }
    const io::AtomicFile never_committed(path);
  } catch (const InputError& error) {
    throw InputError("in " + option + ": " + error.what());
  }
}

void require_safetensors_name(const std::string& option, const std::string& path) {
  const std::string extension = lower_case(fs::path(path).extension().string());
  for (const std::string_view other : {".csv", ".tsv", ".npz", ".npy"}) {
    if (extension != other) continue;
    throw InputError("in " + option + ": the file is safetensors, so " + quote(path) +
                     " should end in .safetensors");
  }
}

}  // namespace truestep::cli
