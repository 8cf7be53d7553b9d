#include "truestep/io/array.h"
#include "truestep/io/csv.h"
#include "truestep/io/numpy.h"
#include "truestep/io/safetensors.h"
#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

Arrays read_any(const std::filesystem::path& path, std::optional<Format> text_format) {
  if (std::filesystem::is_directory(path)) return read_npy_folder(path);
  const auto bytes = open_file(path);
  if (bytes->size() == 0) throw InputError("the file is empty");
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".csv" || extension == ".tsv") return read_csv(*bytes, text_format);

  const std::string start = bytes->text(0, std::min<std::uint64_t>(bytes->size(), 16));
  if (start.starts_with("PK\x03\x04") || extension == ".npz") return read_npz(path);
  if (start.starts_with("\x93NUMPY")) {
    throw InputError(
        "a .npy file holds one array; give the folder that has param.npy and grad.npy");
  }
  return read_safetensors(bytes);
}

}  // namespace

Arrays read_arrays(const std::filesystem::path& path, std::optional<Format> text_format) {
  try {
    return read_any(path, text_format);
  } catch (const InputError& error) {
    throw InputError(quote(path.string()) + ": " + error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    throw InputError(quote(path.string()) + ": " + error.code().message());
  }
}

}  // namespace truestep::io
