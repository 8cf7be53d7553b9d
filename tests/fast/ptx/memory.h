#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

namespace truestep::testing::ptx {

/// The host memory that a kernel may touch. Any other access throws std::runtime_error, and so
/// does one that is misaligned, or that races with another thread of the same launch.
class Memory {
 public:
  void allow(const void* first, std::size_t bytes, bool is_writable) {
    regions_.push_back({static_cast<const std::byte*>(first), bytes, is_writable});
  }

  void begin_launch() { uses_.clear(); }

  std::byte* access(std::uint64_t address, std::size_t bytes, bool writes, std::uint64_t thread) {
    const auto refuse = [&](const char* why) {
      throw std::runtime_error(std::string(writes ? "a store " : "a load ") + why);
    };
    if (address % bytes != 0) refuse("is misaligned");
    for (const Region& region : regions_) {
      const std::uint64_t offset = address - reinterpret_cast<std::uintptr_t>(region.first);
      if (offset >= region.bytes || bytes > region.bytes - offset) continue;
      if (writes && !region.is_writable) refuse("is to a gradient");
      for (std::uint64_t byte = address; region.is_writable && byte < address + bytes; ++byte) {
        Use& use = uses_.try_emplace(byte, Use{thread}).first->second;
        use.is_shared |= use.first_thread != thread;
        use.is_written |= writes;
        if (use.is_shared && use.is_written) refuse("races with another thread");
      }
      if (bytes < 16) narrow_accesses[region.first] += 1;
      return const_cast<std::byte*>(region.first) + offset;
    }
    throw std::runtime_error(std::string(writes ? "a store" : "a load") + " is out of bounds");
  }

  /// Those of less than 128 bits, by the region's address.
  std::unordered_map<const void*, std::size_t> narrow_accesses;

 private:
  struct Region {
    const std::byte* first;
    std::size_t bytes;
    bool is_writable;
  };
  struct Use {
    std::uint64_t first_thread;
    bool is_shared = false, is_written = false;
  };

  std::vector<Region> regions_;
  std::unordered_map<std::uint64_t, Use> uses_;
};

}  // namespace truestep::testing::ptx
