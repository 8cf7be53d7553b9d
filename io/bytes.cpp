#include "truestep/io/bytes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <system_error>

#include "truestep/rules/error.h"

namespace truestep::io {
namespace {

static_assert(std::endian::native == std::endian::little, "array files are read as they lie");

std::string last_error() { return std::generic_category().message(errno); }

std::shared_ptr<const int> owned(int descriptor) {
  return {new int(descriptor), [](const int* held) {
            ::close(*held);
            delete held;
          }};
}

void require_scratch(bool success) {
  if (success) return;
  throw InputError("cannot write a temporary file: " + last_error() +
                   "; set TMPDIR to a folder with room");
}

void require_within(const Bytes& bytes, std::uint64_t offset, std::uint64_t length) {
  if (offset > bytes.size() || length > bytes.size() - offset) {
    throw InputError("the file ends too soon; it may have been cut short");
  }
}

class FileBytes final : public Bytes {
 public:
  FileBytes(std::shared_ptr<const int> descriptor, std::uint64_t size)
      : descriptor_(std::move(descriptor)), size_(size) {}

  [[nodiscard]] std::uint64_t size() const override { return size_; }

  void read(std::uint64_t offset, std::span<std::byte> into) const override {
    require_within(*this, offset, into.size());
    while (!into.empty()) {
      const auto got = ::pread(*descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
      if (got < 0 && errno == EINTR) continue;
      if (got < 0) throw InputError("reading failed: " + last_error());
      if (got == 0) throw InputError("the file shrank while it was being read");
      offset += got;
      into = into.subspan(got);
    }
  }

 private:
  std::shared_ptr<const int> descriptor_;
  std::uint64_t size_;
};

class MemoryBytes final : public Bytes {
 public:
  explicit MemoryBytes(std::vector<std::byte> bytes) : bytes_(std::move(bytes)) {}

  [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }
  void read(std::uint64_t offset, std::span<std::byte> into) const override {
    require_within(*this, offset, into.size());
    std::copy_n(bytes_.data() + offset, into.size(), into.data());
  }

 private:
  std::vector<std::byte> bytes_;
};

class Slice final : public Bytes {
 public:
  Slice(std::shared_ptr<const Bytes> whole, std::uint64_t offset, std::uint64_t size)
      : whole_(std::move(whole)), offset_(offset), size_(size) {
    require_within(*whole_, offset, size);
  }

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  void read(std::uint64_t offset, std::span<std::byte> into) const override {
    require_within(*this, offset, into.size());
    whole_->read(offset_ + offset, into);
  }

 private:
  std::shared_ptr<const Bytes> whole_;
  std::uint64_t offset_, size_;
};

}  // namespace

std::string Bytes::text(std::uint64_t offset, std::size_t length) const {
  require_within(*this, offset, length);
  std::string result(length, '\0');
  read(offset, std::as_writable_bytes(std::span(result)));
  return result;
}

std::uint64_t Bytes::little_endian(std::uint64_t offset, std::size_t length) const {
  std::uint64_t value = 0;
  read(offset, std::as_writable_bytes(std::span(&value, 1)).first(length));
  return value;
}

std::shared_ptr<const Bytes> open_file(const std::filesystem::path& path) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  const int opened = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (opened < 0) throw InputError("cannot open it: " + last_error());
  auto descriptor = owned(opened);
  struct stat status {};
  if (::fstat(opened, &status) != 0 || !S_ISREG(status.st_mode)) {
    throw InputError("it is not a regular file; save the data to one first");
  }
  return std::make_shared<FileBytes>(std::move(descriptor), status.st_size);
}

std::shared_ptr<const Bytes> in_memory(std::vector<std::byte> bytes) {
  return std::make_shared<MemoryBytes>(std::move(bytes));
}

std::shared_ptr<const Bytes> slice(std::shared_ptr<const Bytes> whole, std::uint64_t offset,
                                   std::uint64_t size) {
  return std::make_shared<Slice>(std::move(whole), offset, size);
}

bool write_all(int descriptor, std::uint64_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const auto written =
        ::pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return false;
    offset += written;
    bytes = bytes.subspan(written);
  }
  return true;
}

ScratchFile::ScratchFile() {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "truestep-XXXXXX";
  errno = error.value();
  const int opened = error ? -1 : ::mkostemp(name.data(), O_CLOEXEC);
  require_scratch(opened >= 0);
  ::unlink(name.c_str());
  descriptor_ = owned(opened);
}

void ScratchFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  require_scratch(write_all(*descriptor_, offset, bytes));
  size_ = std::max(size_, offset + bytes.size());
}

void ScratchFile::resize(std::uint64_t size) {
  require_scratch(::ftruncate(*descriptor_, static_cast<off_t>(size)) == 0);
  size_ = size;
}

std::shared_ptr<const Bytes> ScratchFile::contents() const {
  return std::make_shared<FileBytes>(descriptor_, size_);
}

}  // namespace truestep::io
