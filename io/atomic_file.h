#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <span>
#include <string_view>

namespace truestep::io {

/// Writes beside `path`, and replaces it only on commit(). Failures throw InputError.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::span<const std::byte> bytes);
  void commit();

 private:
  void require(bool success) const;

  std::filesystem::path path_;
  std::filesystem::path partial_;
  std::ofstream stream_;
};

/// Writes the file whole or not at all.
void write_text(const std::filesystem::path& path, std::string_view text);

}  // namespace truestep::io
