#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace truestep::io {

/// Read-only bytes with random access, from any number of threads.
class Bytes {
 public:
  virtual ~Bytes() = default;
  [[nodiscard]] virtual std::uint64_t size() const = 0;
  /// Fills `into` from `offset` on. Throws InputError if the bytes are not all there.
  virtual void read(std::uint64_t offset, std::span<std::byte> into) const = 0;

  [[nodiscard]] std::string text(std::uint64_t offset, std::size_t length) const;
  [[nodiscard]] std::uint64_t little_endian(std::uint64_t offset, std::size_t length) const;
};

/// Reads on demand; nothing is loaded or mapped.
std::shared_ptr<const Bytes> open_file(const std::filesystem::path& path);

std::shared_ptr<const Bytes> in_memory(std::vector<std::byte> bytes);

/// `size` bytes of `whole`, from `offset` on.
std::shared_ptr<const Bytes> slice(std::shared_ptr<const Bytes> whole, std::uint64_t offset,
                                   std::uint64_t size);

/// False, with errno set, unless all of it was written.
bool write_all(int descriptor, std::uint64_t offset, std::span<const std::byte> bytes);

/// A nameless temporary file, which vanishes with its last owner. Failures throw InputError.
class ScratchFile {
 public:
  ScratchFile();
  void append(std::span<const std::byte> bytes) { write(size_, bytes); }
  void write(std::uint64_t offset, std::span<const std::byte> bytes);
  void resize(std::uint64_t size);
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// What has been written so far.
  [[nodiscard]] std::shared_ptr<const Bytes> contents() const;

 private:
  std::shared_ptr<const int> descriptor_;
  std::uint64_t size_ = 0;
};

}  // namespace truestep::io
