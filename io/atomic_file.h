#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>

namespace truestep::io {

/// Writes a file that has no name until commit() puts it in the place of `path`, so that not even
/// a killed process leaves a part behind. A link is followed. Failures throw InputError.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::span<const std::byte> bytes);
  void commit();

 private:
  void require(bool success) const;

  std::filesystem::path path_;
  std::filesystem::path partial_;  // its name just before the end, or throughout if it needs one
  int descriptor_ = -1;
  bool is_named_ = false;
  std::uint64_t size_ = 0;
};

/// Writes the file whole or not at all.
void write_text(const std::filesystem::path& path, std::string_view text);

}  // namespace truestep::io
