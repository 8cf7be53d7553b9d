// A .npy file is "\x93NUMPY", a version, a length, and a Python dict of that length with "descr",
// "fortran_order" and "shape"; then the data.

#include "truestep/io/arrays/npy_header.h"

#include <algorithm>
#include <charconv>

#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

constexpr std::uint64_t kLongestNpyHeader = 1 << 20;

/// What follows `key` and its colon.
std::string_view after_key(std::string_view dict, const std::string& key) {
  const std::string quoted = "'" + key + "'";
  const auto found = dict.rfind(quoted);
  const std::string_view rest =
      found == std::string_view::npos ? "" : trim(dict.substr(found + quoted.size()));
  if (!rest.starts_with(':')) throw InputError("the .npy header has no " + key);
  return trim(rest.substr(1));
}

std::string_view between(std::string_view text, char open, char close, const std::string& key) {
  const auto end = text.find(close, 1);
  if (text.starts_with(open) && end != std::string_view::npos) return text.substr(1, end - 1);
  throw InputError("the " + key + " in the .npy header is damaged");
}

Shape parse_shape(std::string_view text) {
  std::vector<std::string> items = split(text, ',');
  if (items.back().empty()) items.pop_back();
  Shape shape;
  for (const std::string& item : items) {
    const char* const end = item.data() + item.size() - (item.ends_with('L') ? 1 : 0);  // Python 2
    const auto result = std::from_chars(item.data(), end, shape.emplace_back());
    if (result.ec != std::errc() || result.ptr != end) {
      throw InputError("the .npy header has the shape " + quote(text));
    }
  }
  return shape;
}

}  // namespace

NpyHeader read_npy_header(const Bytes& file) {
  if (file.size() < 10 || file.text(0, 6) != "\x93NUMPY") throw InputError("it is not a .npy file");
  const std::uint64_t version = file.little_endian(6, 1);
  if (version < 1 || version > 3) {
    throw InputError("its .npy version is " + std::to_string(version) + ", and not 1, 2 or 3");
  }
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  const std::uint64_t length = file.little_endian(8, length_bytes);
  if (length > kLongestNpyHeader) throw InputError("the .npy header claims more than 1 MiB");
  std::string dict = file.text(8 + length_bytes, length);
  std::ranges::replace(dict, '"', '\'');

  if (dict.find("'|O") != std::string::npos) {
    throw InputError(
        "it holds pickled Python objects, which are never loaded; save arrays of numbers, one for "
        "each tensor, as 'layer/param'");
  }
  NpyHeader header{.shape = parse_shape(between(after_key(dict, "shape"), '(', ')', "shape")),
                   .length = 8 + length_bytes + length};
  const std::string_view descr = after_key(dict, "descr");
  if (!descr.starts_with('[')) header.descr = between(descr, '\'', '\'', "descr");
  const std::string_view order = after_key(dict, "fortran_order");
  header.fortran_order = order.starts_with("True");
  if (!header.fortran_order && !order.starts_with("False")) {
    throw InputError("the fortran_order in the .npy header is neither True nor False");
  }
  return header;
}

}  // namespace truestep::io
