#include "truestep/io/array.h"
#include "truestep/io/arrays/csv.h"
#include "truestep/io/arrays/numpy.h"
#include "truestep/io/arrays/torch_file.h"
#include "truestep/io/safetensors.h"
#include "truestep/io/text/text_lines.h"
#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

// The contents decide. The name only chooses the message for a file that is none of them.
Arrays read_any(const std::filesystem::path& path, std::optional<Format> format,
                const Progress& progress, CsvHolds holds) {
  if (std::filesystem::is_directory(path)) return read_npy_folder(path, format, progress);
  const auto bytes = open_file(path);
  if (bytes->size() == 0) throw InputError("the file is empty");
  const std::string start = bytes->text(0, std::min<std::uint64_t>(bytes->size(), 32));
  if (looks_like_safetensors(start)) return read_safetensors(bytes);
  if (start.starts_with("PK\x03\x04")) return read_npz(path, format, progress);
  if (start.starts_with("\x93NUMPY")) {
    throw InputError(
        "a .npy file holds one array; give the folder that has param.npy and grad.npy");
  }
  refuse_legacy_torch_file(bytes);
  refuse_containers(start);
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".npz") return read_npz(path, format, progress);
  if (extension == ".safetensors") return read_safetensors(bytes);
  return read_csv(bytes, format, progress, holds);
}

}  // namespace

Arrays read_arrays(const std::filesystem::path& path, std::optional<Format> format,
                   const Progress& progress, CsvHolds holds) {
  const auto origin = std::make_shared<const std::string>(quote(path.string()) + ": ");
  try {
    Arrays arrays = read_any(path, format, progress, holds);
    // Their numbers are read later, and that can fail too.
    for (auto& [name, array] : arrays.by_name) array = array.with_origin(origin);
    return arrays;
  } catch (const TorchFile& file) {
    throw TorchFile(*origin, file);
  } catch (const InputError& error) {
    throw InputError(*origin + error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    throw InputError(*origin + error.code().message());
  }
}

}  // namespace truestep::io
