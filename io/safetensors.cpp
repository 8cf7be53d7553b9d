// The format: an 8-byte length, a JSON header of that length, then the data. The header gives each
// array's "dtype", "shape" and "data_offsets", and may have text under "__metadata__".

#include "truestep/io/safetensors.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "truestep/io/atomic_file.h"
#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

using Json = nlohmann::json;
using Kind = ElementType::Kind;

constexpr std::uint64_t kLengthBytes = 8;
constexpr std::uint64_t kLongestHeader = 100'000'000;  // the format's own limit
constexpr std::size_t kMostValues = 2'000'000;         // about ten for each array
constexpr const char* kMetadata = "__metadata__";

const std::map<std::string, ElementType>& types() {
  static const std::map<std::string, ElementType> table{
      {"F64", ElementType::of(Format::float64)},   {"F32", ElementType::of(Format::float32)},
      {"BF16", ElementType::of(Format::bfloat16)}, {"F16", ElementType::of(Format::float16)},
      {"I64", {Kind::signed_integer, 8}},          {"U64", {Kind::unsigned_integer, 8}},
      {"I32", {Kind::signed_integer, 4}},          {"U32", {Kind::unsigned_integer, 4}},
      {"I16", {Kind::signed_integer, 2}},          {"U16", {Kind::unsigned_integer, 2}},
      {"I8", {Kind::signed_integer, 1}},           {"U8", {Kind::unsigned_integer, 1}}};
  return table;
}

std::string type_name(const ElementType& type) {
  for (const auto& [name, known] : types()) {
    if (known.kind == type.kind && known.bytes == type.bytes && known.format == type.format &&
        !type.big_endian) {
      return name;
    }
  }
  throw InputError("safetensors has no name for an array's type");
}

/// Reads the header before a tree is built of it. That would keep the last of two equal keys
/// without a word, and could take a hundred times the header's size.
class HeaderCheck final : public Json::json_sax_t {
 public:
  bool null() override { return count(); }
  bool boolean(bool /*value*/) override { return count(); }
  bool number_integer(std::int64_t /*value*/) override { return count(); }
  bool number_unsigned(std::uint64_t /*value*/) override { return count(); }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return count(); }
  bool string(std::string& /*value*/) override { return count(); }
  bool binary(Json::binary_t& /*value*/) override { return count(); }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(std::string& name) override {
    if (keys_.back().insert(name).second) return true;
    throw InputError("the header names " + quote(name) + " twice");
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    throw InputError("the safetensors header is not valid JSON: " + quote(error.what()));
  }

 private:
  bool count() {
    if (++values_ <= kMostValues) return true;
    throw InputError("the header has more than two million values; split the trace by tensor");
  }
  bool open() {
    if (keys_.size() > 3) throw InputError("the safetensors header is nested too deeply");
    keys_.emplace_back();
    return count();
  }
  bool close() {
    keys_.pop_back();
    return true;
  }

  std::vector<std::set<std::string>> keys_;
  std::size_t values_ = 0;
};

Json parse_header(const std::string& text) {
  HeaderCheck check;
  Json::sax_parse(text, &check);
  return Json::parse(text);
}

Shape whole_numbers(const Json& entry, const char* key) {
  const auto found = entry.find(key);
  const auto is_whole = [](const Json& item) { return item.is_number_unsigned(); };
  if (found == entry.end() || !found->is_array() ||
      !std::all_of(found->begin(), found->end(), is_whole)) {
    throw InputError(std::string(key) + " must be a list of whole numbers");
  }
  return found->get<Shape>();
}

using Extent = std::pair<std::uint64_t, std::uint64_t>;

Array read_entry(const Json& entry, const std::shared_ptr<const Bytes>& data,
                 std::vector<Extent>& extents) {
  if (!entry.is_object() || !entry.contains("dtype") || !entry["dtype"].is_string()) {
    throw InputError("it has no dtype");
  }
  const Shape offsets = whole_numbers(entry, "data_offsets");
  if (offsets.size() != 2 || offsets[0] > offsets[1]) {
    throw InputError("data_offsets must be a start and an end");
  }
  if (offsets[1] > data->size()) {
    throw InputError("its data_offsets lie beyond the file, which ends too soon");
  }
  if (offsets[0] < offsets[1]) extents.emplace_back(offsets[0], offsets[1]);
  // FP8 is read as its bits, which are codes of quantised state.
  const auto dtype = entry["dtype"].get<std::string>();
  const auto type = types().find(dtype == "F8_E4M3" ? "U8" : dtype);
  return {whole_numbers(entry, "shape"), type == types().end() ? ElementType{} : type->second,
          slice(data, offsets[0], offsets[1] - offsets[0])};
}

std::map<std::string, std::string> read_metadata(const Json& entry) {
  if (entry.is_null()) return {};
  const auto is_text = [](const Json& item) { return item.is_string(); };
  if (!entry.is_object() || !std::all_of(entry.begin(), entry.end(), is_text)) {
    throw InputError("it must map names to text");
  }
  return entry.get<std::map<std::string, std::string>>();
}

}  // namespace

bool looks_like_safetensors(std::string_view start) {
  return start.size() > kLengthBytes && start[kLengthBytes] == '{' &&
         start.substr(4, 4) == std::string(4, '\0');
}

Arrays read_safetensors(const std::shared_ptr<const Bytes>& file) {
  if (file->size() <= kLengthBytes || file->text(kLengthBytes, 1) != "{") {
    throw InputError("this is not a safetensors file");
  }
  const std::uint64_t length = file->little_endian(0, kLengthBytes);
  if (length > kLongestHeader) throw InputError("the safetensors header claims more than 100 MB");
  const Json header = parse_header(file->text(kLengthBytes, length));
  const auto data = slice(file, kLengthBytes + length, file->size() - kLengthBytes - length);

  Arrays arrays;
  std::vector<Extent> extents;
  for (auto entry = header.begin(); entry != header.end(); ++entry) {
    try {
      if (entry.key() == kMetadata) {
        arrays.metadata = read_metadata(*entry);
      } else {
        arrays.by_name[entry.key()] = read_entry(*entry, data, extents);
      }
    } catch (const InputError& error) {
      throw InputError("in " + quote(entry.key()) + ": " + error.what());
    }
  }
  std::ranges::sort(extents);
  std::uint64_t end = 0;
  for (const Extent& extent : extents) {
    if (extent.first != end) throw InputError("the arrays' data overlap or leave a gap");
    end = extent.second;
  }
  if (end != data->size()) throw InputError("there are bytes after the last array");
  return arrays;
}

void write_safetensors(const std::filesystem::path& path, const Arrays& arrays) {
  Json header = Json::object();
  if (!arrays.metadata.empty()) header[kMetadata] = arrays.metadata;
  // The format allows no gaps, so the widest elements go first: then every array is aligned.
  std::vector<std::pair<std::string, Array>> in_order(arrays.by_name.begin(), arrays.by_name.end());
  std::ranges::stable_sort(in_order, std::greater(),
                           [](const auto& entry) { return entry.second.type().bytes; });
  std::uint64_t end = 0;
  for (const auto& [name, array] : in_order) {
    const std::uint64_t start = std::exchange(end, end + array.bytes().size());
    header[name] = {{"dtype", type_name(array.type())},
                    {"shape", array.shape()},
                    {"data_offsets", {start, end}}};
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const std::uint64_t length = text.size();

  AtomicFile file(path);
  file.write(std::as_bytes(std::span(&length, 1)));
  file.write(std::as_bytes(std::span(text)));
  std::vector<std::byte> buffer;
  for (const auto& [name, array] : in_order) {
    for (std::uint64_t done = 0; done < array.bytes().size(); done += buffer.size()) {
      buffer.resize(std::min<std::uint64_t>(array.bytes().size() - done, 1U << 20));
      array.bytes().read(done, buffer);
      file.write(buffer);
    }
  }
  file.commit();
}

}  // namespace truestep::io
