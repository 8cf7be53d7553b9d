#pragma once

#include <string>
#include <vector>

#include "truestep/io/bytes.h"
#include "truestep/rules/progress.h"

struct zip;

namespace truestep::io {

/// Unpacks entries into one temporary file, and never beyond the sizes that the archive declares.
class ZipArchive {
 public:
  struct Entry {
    std::string name;
    std::uint64_t index = 0, size = 0;
  };

  /// Throws InputError if it is damaged, or would grow out of all proportion.
  ZipArchive(const std::filesystem::path& path, Progress progress);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  /// Its first 64 KiB, unchecked.
  [[nodiscard]] std::shared_ptr<const Bytes> start_of(const Entry& entry) const;
  /// All of it, checked against its size and its checksum.
  std::shared_ptr<const Bytes> unpack(const Entry& entry);

 private:
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  Progress progress_;
  std::vector<Entry> entries_;
  std::uint64_t total_ = 0;
  ScratchFile scratch_;
};

}  // namespace truestep::io
