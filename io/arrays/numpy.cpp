#include "truestep/io/arrays/numpy.h"

#include <sys/resource.h>

#include <algorithm>

#include "truestep/io/arrays/npy_header.h"
#include "truestep/io/arrays/torch_file.h"
#include "truestep/io/arrays/transpose.h"
#include "truestep/io/arrays/zip_archive.h"
#include "truestep/io/text/text_lines.h"
#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

using Kind = ElementType::Kind;

// macOS leaves a ._ file beside each one that it copies or packs.
bool is_npy(const std::filesystem::path& path) {
  return lower_case(path.extension().string()) == ".npy" &&
         !path.filename().string().starts_with("._");
}

// Every array keeps its file open, and a model has more arrays than the usual soft limit allows.
void allow_more_open_files() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

class NpyCollection {
 public:
  explicit NpyCollection(std::optional<Format> format) : format_(format) {}

  /// `open` gives at least the start of the file, and `open_whole` all `size` bytes.
  template <class Open, class OpenWhole>
  void add(const std::string& file_name, const Open& open, const OpenWhole& open_whole) {
    try {
      const std::string name = file_name.substr(0, file_name.size() - 4);
      const auto [start, size] = open();
      const NpyHeader header = read_npy_header(*start);
      const ElementType type = type_of(header.descr);
      const std::uint64_t data_bytes = size - std::min(size, header.length);
      const auto data = [&] { return slice(open_whole(), header.length, data_bytes); };
      if (name == "rule" && header.shape.empty() && header.descr.find('U') == 1) {
        arrays_.metadata[name] = text_of(header.descr, *data());
      } else if (!arrays_.by_name.emplace(name, array_of(header, type, data_bytes, data)).second) {
        throw InputError("it appears twice");
      }
    } catch (const InputError& error) {
      throw InputError("in " + quote(file_name) + ": " + error.what());
    }
  }

  Arrays finish(const std::string& if_empty) {
    if (arrays_.by_name.empty()) throw InputError(if_empty);
    if (has_untyped_ && format_ && info(*format_).bytes > 2) {
      arrays_.notes.emplace_back("the untyped 2-byte arrays were read as bfloat16");
    }
    return std::move(arrays_);
  }

 private:
  ElementType type_of(std::string_view descr) {
    if (descr.size() != 3 || std::string_view("<>|=").find(descr[0]) > 3) return {};
    const std::string_view code = descr.substr(1);
    ElementType type;
    if (code == "f8") type = ElementType::of(Format::float64);
    if (code == "f4") type = ElementType::of(Format::float32);
    if (code == "f2") type = ElementType::of(Format::float16);
    if (code == "V2") type = ElementType::of(untyped_format());
    if ((code[0] == 'i' || code[0] == 'u') && std::string_view("1248").find(code[1]) < 4) {
      type = {code[0] == 'i' ? Kind::signed_integer : Kind::unsigned_integer,
              static_cast<std::size_t>(code[1] - '0')};
    }
    type.big_endian = descr[0] == '>';
    return type;
  }

  // NumPy has a type for float16, so untyped state beside other parameters is bfloat16.
  Format untyped_format() {
    has_untyped_ = true;
    if (format_) return format_ == Format::float16 ? Format::float16 : Format::bfloat16;
    throw InputError(
        "it holds untyped pairs of bytes (V2), which is how NumPy saves bfloat16; state the "
        "parameter's format, as with --dtype bfloat16");
  }

  template <class Data>
  Array array_of(const NpyHeader& header, const ElementType& type, std::uint64_t data_bytes,
                 const Data& data) {
    if (type.kind == Kind::unreadable) return {header.shape, type, in_memory({})};
    require_length(header.shape, type, data_bytes);
    Array array(header.shape, type, data());
    if (!header.fortran_order) return array;
    if (!transposed_) transposed_.emplace();
    return to_row_major(array, *transposed_);
  }

  static std::string text_of(std::string_view descr, const Bytes& data) {
    if (data.size() > 1 << 20) throw InputError("it is too long for a rule");
    std::string rule = as_utf8(data, descr.starts_with('>') ? "UTF-32BE" : "UTF-32LE");
    return rule.erase(rule.find_last_not_of('\0') + 1);
  }

  std::optional<Format> format_;
  std::optional<ScratchFile> transposed_;
  bool has_untyped_ = false;
  Arrays arrays_;
};

}  // namespace

Arrays read_npy_folder(const std::filesystem::path& folder, std::optional<Format> format,
                       const Progress& progress) {
  allow_more_open_files();
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(
           folder, std::filesystem::directory_options::follow_directory_symlink)) {
    if (is_npy(entry.path())) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  NpyCollection collection(format);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (progress) {
      progress("reading the files", static_cast<double>(i) / static_cast<double>(paths.size()));
    }
    std::shared_ptr<const Bytes> file;
    collection.add(
        paths[i].lexically_relative(folder).generic_string(),
        [&] {
          file = open_file(paths[i]);
          return std::pair(file, file->size());
        },
        [&] { return file; });
  }
  return collection.finish("the folder has no .npy files");
}

Arrays read_npz(const std::filesystem::path& path, std::optional<Format> format,
                const Progress& progress) {
  ZipArchive archive(path, progress);
  NpyCollection collection(format);
  for (const ZipArchive::Entry& entry : archive.entries()) {
    if (entry.name == "xl/workbook.xml" || entry.name == "content.xml") {
      throw InputError("it is a spreadsheet; save the sheet as CSV");
    }
    if (entry.name.ends_with("/data.pkl")) throw TorchFile(*archive.unpack(entry));
    if (!is_npy(entry.name)) continue;
    collection.add(
        entry.name, [&] { return std::pair(archive.start_of(entry), entry.size); },
        [&] { return archive.unpack(entry); });
  }
  return collection.finish("the archive has no .npy files");
}

}  // namespace truestep::io
