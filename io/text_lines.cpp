#include "truestep/io/text_lines.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "truestep/rules/error.h"

namespace truestep::io {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kTextPiece = 1 << 16;
constexpr std::size_t kLongestLineMebibytes = 16;

std::string piece_at(const Bytes& file, std::uint64_t offset) {
  return file.text(offset, std::min<std::uint64_t>(file.size() - offset, kTextPiece));
}

/// Null for UTF-8. Without a mark, UTF-16 shows in the zero halves of its first two letters.
const char* wide_encoding(std::string_view start) {
  if (start.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (start.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  const auto alternates = [&](std::size_t zero) {
    return start.size() >= 4 && start[zero] == 0 && start[zero + 2] == 0 && start[1 - zero] != 0 &&
           start[3 - zero] != 0;
  };
  if (start.starts_with("\xff\xfe") || alternates(1)) return "UTF-16LE";
  if (start.starts_with("\xfe\xff") || alternates(0)) return "UTF-16BE";
  return nullptr;
}

std::shared_ptr<const Bytes> recoded(const Bytes& file, const char* encoding) {
  iconv_t opened = ::iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw InputError(fmt::format("this system cannot read {}; save it as UTF-8", encoding));
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, ::iconv_close);
  ScratchFile scratch;
  std::string converted(2 * kTextPiece, '\0');
  for (std::uint64_t done = 0; done < file.size();) {
    std::string piece = piece_at(file, done);
    char* from = piece.data();
    char* to = converted.data();
    std::size_t left = piece.size();
    std::size_t room = converted.size();
    ::iconv(opened, &from, &left, &to, &room);
    if (left == piece.size()) {
      throw InputError(fmt::format("it begins as {} text, but byte {} is not; it may be cut short",
                                   encoding, done));
    }
    done += piece.size() - left;
    scratch.append(std::as_bytes(std::span(converted.data(), to)));
  }
  return scratch.contents();
}

}  // namespace

void refuse_containers(std::string_view start) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> known{{
      {"\x1f\x8b", "compressed; unpack it first, with gunzip"},
      {"BZh", "compressed; unpack it first, with bunzip2"},
      {"\xfd\x37zXZ", "compressed; unpack it first, with unxz"},
      {"\x28\xb5\x2f\xfd", "compressed; unpack it first, with unzstd"},
      {"PK\x03\x04", "compressed; unpack it first, with unzip"},
      {"\x89HDF", "an HDF5 file; save its arrays with numpy.savez"},
      {"\x80\x04\x95", "a pickle, which is never loaded; save its arrays with numpy.savez"},
      {"\x80\x05\x95", "a pickle, which is never loaded; save its arrays with numpy.savez"},
      {"version https://git-lfs", "a Git LFS pointer; fetch the data with git lfs pull"},
  }};
  for (const auto& [magic, what] : known) {
    if (start.starts_with(magic)) throw InputError(fmt::format("it is {}", what));
  }
}

std::shared_ptr<const Bytes> as_utf8(const std::shared_ptr<const Bytes>& file) {
  const std::string start = piece_at(*file, 0);
  refuse_containers(start);
  const char* const encoding = wide_encoding(start);
  const auto text = encoding == nullptr ? file : recoded(*file, encoding);
  const std::uint64_t mark = piece_at(*text, 0).starts_with("\xef\xbb\xbf") ? 3 : 0;
  return slice(text, mark, text->size() - mark);
}

void for_each_line(const Bytes& text, const std::function<bool(const Line&)>& visit) {
  Line line{.number = 1};
  std::string held;
  bool after_return = false;
  try {
    for (std::uint64_t done = 0; done < text.size(); done += kTextPiece) {
      line.share_read = static_cast<double>(done) / static_cast<double>(text.size());
      for (const char letter : piece_at(text, done)) {
        if (std::exchange(after_return, letter == '\r') && letter == '\n') continue;
        if (letter == '\0') throw InputError("it is binary, not text");
        if (letter != '\r' && letter != '\n') {
          held += letter;
          continue;
        }
        line.text = held;
        if (!visit(line)) return;
        held.clear();
        ++line.number;
      }
      if (held.size() > kLongestLineMebibytes << 20) {
        throw InputError(fmt::format("it is longer than {} MiB", kLongestLineMebibytes));
      }
    }
    line.text = held;
    if (!held.empty()) visit(line);
  } catch (const InputError& error) {
    throw InputError(fmt::format("line {}: {}", line.number, error.what()));
  }
}

}  // namespace truestep::io
