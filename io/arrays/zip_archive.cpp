#include "truestep/io/arrays/zip_archive.h"

#include <fmt/core.h>
#include <zip.h>

#include <algorithm>

#include "truestep/rules/error.h"

namespace truestep::io {
namespace {

// Trained weights hardly compress, so an honest trace stays far below this.
constexpr std::uint64_t kFreeMebibytes = 256;
constexpr std::uint64_t kMostGrowth = 100;
constexpr std::size_t kZipPiece = 1 << 16;

class OpenEntry {
 public:
  OpenEntry(zip_t* archive, std::uint64_t index)
      : file_(zip_fopen_index(archive, index, 0), zip_fclose) {
    if (!file_) throw InputError(std::string("it cannot be unpacked: ") + zip_strerror(archive));
  }

  /// Shortens `piece` to what was read, which is nothing at the end.
  void read(std::vector<std::byte>& piece) {
    const zip_int64_t got = zip_fread(file_.get(), piece.data(), piece.size());
    if (got < 0) throw InputError(std::string("it is damaged: ") + zip_file_strerror(file_.get()));
    piece.resize(got);
  }

 private:
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
};

}  // namespace

ZipArchive::ZipArchive(const std::filesystem::path& path, Progress progress)
    : archive_(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard),
      progress_(std::move(progress)) {
  if (!archive_)
    throw InputError("it is not a readable .npz or torch.save archive; it may have been cut short");
  const std::uint64_t most =
      (kFreeMebibytes << 20) + kMostGrowth * std::filesystem::file_size(path);
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive_.get(), 0); ++i) {
    zip_stat_t about{};
    if (zip_stat_index(archive_.get(), i, 0, &about) != 0) {
      throw InputError(std::string("it is damaged: ") + zip_strerror(archive_.get()));
    }
    if (about.size > most - total_) {
      throw InputError(
          fmt::format("it would unpack to more than {} MiB plus {} times its size; if you trust "
                      "it, unzip it and give the folder",
                      kFreeMebibytes, kMostGrowth));
    }
    total_ += about.size;
    entries_.push_back({about.name, about.index, about.size});
  }
}

std::shared_ptr<const Bytes> ZipArchive::start_of(const Entry& entry) const {
  std::vector<std::byte> piece(std::min<std::uint64_t>(entry.size, kZipPiece));
  OpenEntry(archive_.get(), entry.index).read(piece);
  return in_memory(std::move(piece));
}

std::shared_ptr<const Bytes> ZipArchive::unpack(const Entry& entry) {
  OpenEntry file(archive_.get(), entry.index);
  const std::uint64_t start = scratch_.size();
  std::vector<std::byte> piece(std::min<std::uint64_t>(entry.size + 1, kZipPiece));
  while (!piece.empty() && scratch_.size() - start <= entry.size) {
    file.read(piece);
    scratch_.append(piece);
    if (progress_) {
      progress_("unpacking", static_cast<double>(scratch_.size()) / static_cast<double>(total_));
    }
  }
  if (scratch_.size() - start != entry.size) {
    throw InputError(
        fmt::format("it is damaged: it does not unpack to the {} bytes declared", entry.size));
  }
  return slice(scratch_.contents(), start, entry.size);
}

}  // namespace truestep::io
