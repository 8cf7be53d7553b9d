// A .npy file is "\x93NUMPY", a version, a length, and a Python dict of that length with "descr",
// "fortran_order" and "shape"; then the data. An .npz file is a zip archive of them.

#include "truestep/io/numpy.h"

#include <sys/resource.h>
#include <zip.h>

#include <algorithm>
#include <charconv>

#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

using Kind = ElementType::Kind;

/// The text of `key`'s value, with its opening quote or bracket, up to one of `ends`.
std::string_view value_of(std::string_view header, const std::string& key, std::string_view ends) {
  const auto found = header.find("'" + key + "'");
  const auto start = header.find_first_not_of(": ", found + key.size() + 2);
  const auto end = header.find_first_of(ends, start + 1);
  if (found == std::string::npos || start == std::string::npos || end == std::string::npos) {
    throw InputError("the .npy header has no " + key);
  }
  return header.substr(start, end - start);
}

ElementType parse_type(std::string_view descr) {
  if (descr.size() != 3) return {};
  const std::string_view code = descr.substr(1);
  ElementType type;
  if (code == "f8") type = ElementType::of(Format::float64);
  if (code == "f4") type = ElementType::of(Format::float32);
  if (code == "f2") type = ElementType::of(Format::float16);
  if (code == "V2") type = ElementType::of(Format::bfloat16);  // as NumPy saves ml_dtypes' type
  if ((code[0] == 'i' || code[0] == 'u') && std::string_view("1248").find(code[1]) < 4) {
    type = {code[0] == 'i' ? Kind::signed_integer : Kind::unsigned_integer,
            static_cast<std::size_t>(code[1] - '0')};
  }
  type.big_endian = descr[0] == '>';
  return type;
}

Shape parse_shape(std::string_view text) {
  Shape shape;
  for (const std::string& item : split(text, ',')) {
    if (item.empty()) continue;
    const char* const end = item.data() + item.size();
    const auto result = std::from_chars(item.data(), end, shape.emplace_back());
    if (result.ec != std::errc() || result.ptr != end) {
      throw InputError("the .npy header has the shape " + quote(text));
    }
  }
  return shape;
}

std::shared_ptr<const Bytes> to_row_major(const Array& column_major) {
  const Shape& shape = column_major.shape();
  const std::size_t width = column_major.type().bytes;
  std::vector<std::byte> from(column_major.bytes().size());
  std::vector<std::byte> to(from.size());
  column_major.bytes().read(0, from);
  for (std::size_t source = 0; source * width < from.size(); ++source) {
    std::size_t rest = source;
    std::size_t target = 0;
    for (const std::size_t extent : shape) {
      target = target * extent + rest % extent;
      rest /= extent;
    }
    std::copy_n(&from[source * width], width, &to[target * width]);
  }
  return in_memory(std::move(to));
}

Array read_npy(const std::shared_ptr<const Bytes>& file) {
  if (file->size() < 10 || file->text(0, 6) != "\x93NUMPY")
    throw InputError("it is not a .npy file");
  const std::uint64_t version = file->little_endian(6, 1);
  if (version < 1 || version > 3) throw InputError("its .npy version is unknown");
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  const std::string header = file->text(8 + length_bytes, file->little_endian(8, length_bytes));
  const std::uint64_t start = 8 + length_bytes + header.size();

  const ElementType type = parse_type(value_of(header, "descr", "'").substr(1));
  Array array(parse_shape(value_of(header, "shape", ")").substr(1)), type,
              slice(file, start, file->size() - start));
  const bool column_major = trim(value_of(header, "fortran_order", ",}")) == "True";
  if (!column_major || type.kind == Kind::unreadable) return array;
  return {array.shape(), type, to_row_major(array)};
}

template <class Open>
void add_npy(Arrays& arrays, const std::string& file_name, const Open& open) {
  try {
    const std::string name = file_name.substr(0, file_name.size() - 4);
    if (!arrays.by_name.emplace(name, read_npy(open())).second)
      throw InputError("it appears twice");
  } catch (const InputError& error) {
    throw InputError("in " + quote(file_name) + ": " + error.what());
  }
}

// Every array keeps its file open, and a model has more arrays than the usual soft limit allows.
void allow_more_open_files() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

std::shared_ptr<const Bytes> unpack(zip_t* archive, zip_uint64_t index, ScratchFile& scratch) {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry(zip_fopen_index(archive, index, 0),
                                                                zip_fclose);
  if (!entry) throw InputError(zip_strerror(archive));
  const std::uint64_t start = scratch.contents()->size();
  std::vector<std::byte> buffer(1U << 18);
  while (const zip_int64_t got = zip_fread(entry.get(), buffer.data(), buffer.size())) {
    if (got < 0) throw InputError(zip_file_strerror(entry.get()));
    scratch.append(std::span(buffer).first(got));
  }
  return slice(scratch.contents(), start, scratch.contents()->size() - start);
}

}  // namespace

Arrays read_npy_folder(const std::filesystem::path& folder) {
  allow_more_open_files();
  Arrays arrays;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const std::filesystem::path& path = entry.path();
    if (path.extension() != ".npy" || path.filename().string().starts_with("._")) continue;
    add_npy(arrays, path.lexically_relative(folder).generic_string(),
            [&] { return open_file(path); });
  }
  if (arrays.by_name.empty()) throw InputError("the folder has no .npy files");
  return arrays;
}

Arrays read_npz(const std::filesystem::path& path) {
  const std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
      zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!archive) throw InputError("it is not a readable .npz archive; it may have been cut short");
  ScratchFile scratch;
  Arrays arrays;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
    const char* const name = zip_get_name(archive.get(), i, 0);
    if (name == nullptr) throw InputError(zip_strerror(archive.get()));
    if (!std::string_view(name).ends_with(".npy")) continue;
    add_npy(arrays, name, [&] { return unpack(archive.get(), i, scratch); });
  }
  if (arrays.by_name.empty()) {
    throw InputError(
        "the archive has no .npy files; if torch.save wrote it, save the tensors "
        "with safetensors.torch.save_file instead");
  }
  return arrays;
}

}  // namespace truestep::io
