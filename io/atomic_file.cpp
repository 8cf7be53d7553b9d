#include "truestep/io/atomic_file.h"

#include <cstdio>
#include <random>

#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::io {

AtomicFile::AtomicFile(std::filesystem::path path)
    : path_(std::move(path)),
      partial_(path_.string() + ".partial-" + std::to_string(std::random_device()())),
      stream_(partial_, std::ios::binary) {
  require(stream_.is_open());
}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  std::filesystem::remove(partial_, ignored);
}

void AtomicFile::write(std::span<const std::byte> bytes) {
  stream_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  require(stream_.good());
}

void AtomicFile::commit() {
  stream_.close();
  require(stream_.good() && std::rename(partial_.c_str(), path_.c_str()) == 0);
}

void AtomicFile::require(bool success) const {
  if (success) return;
  const std::string cause = std::generic_category().message(errno);
  throw InputError("cannot write " + quote(path_.string()) + ": " + cause);
}

void write_text(const std::filesystem::path& path, std::string_view text) {
  AtomicFile file(path);
  file.write(std::as_bytes(std::span(text)));
  file.commit();
}

}  // namespace truestep::io
