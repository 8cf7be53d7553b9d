#include "truestep/io/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <random>

#include "truestep/io/bytes.h"
#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

namespace fs = std::filesystem;

fs::path behind_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int links = 0; links < most_links && fs::is_symlink(path, error); ++links) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

}  // namespace

AtomicFile::AtomicFile(const fs::path& path) : path_(behind_links(path)) {
  const fs::path folder = path_.has_parent_path() ? path_.parent_path() : ".";
  partial_ = folder / (".truestep-partial-" + std::to_string(std::random_device()()));
  constexpr mode_t anyone = 0666;
#ifdef O_TMPFILE
  if (::access("/proc/self/fd", X_OK) == 0) {
    descriptor_ = ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, anyone);
  }
#endif
  if (descriptor_ >= 0) return;
  descriptor_ = ::open(partial_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, anyone);
  require(descriptor_ >= 0);
  is_named_ = true;
}

AtomicFile::~AtomicFile() {
  ::close(descriptor_);
  if (is_named_) ::unlink(partial_.c_str());
}

void AtomicFile::write(std::span<const std::byte> bytes) {
  require(write_all(descriptor_, size_, bytes));
  size_ += bytes.size();
}

void AtomicFile::commit() {
  struct stat old {};
  if (::stat(path_.c_str(), &old) == 0) ::fchmod(descriptor_, old.st_mode & 0777);
  require(::fsync(descriptor_) == 0 || errno == EINVAL);  // some report a full disk only here
  if (!is_named_) {
    const std::string self = "/proc/self/fd/" + std::to_string(descriptor_);
    require(::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, partial_.c_str(), AT_SYMLINK_FOLLOW) == 0);
    is_named_ = true;
  }
  require(std::rename(partial_.c_str(), path_.c_str()) == 0);
  is_named_ = false;
}

void AtomicFile::require(bool success) const {
  if (success) return;
  const std::string cause = std::generic_category().message(errno);
  throw InputError("cannot write " + quote(path_.string()) + ": " + cause);
}

void write_text(const fs::path& path, std::string_view text) {
  AtomicFile file(path);
  file.write(std::as_bytes(std::span(text)));
  file.commit();
}

}  // namespace truestep::io
