#include "truestep/io/text/text_lines.h"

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

struct Encoding {
  std::string_view mark;
  const char* name;
};

// The first whose mark begins the file is the file's.
constexpr std::array<Encoding, 6> kEncodings{{{"\xff\xfe\0\0"sv, "UTF-32LE"},
                                              {"\0\0\xfe\xff"sv, "UTF-32BE"},
                                              {"\xff\xfe", "UTF-16LE"},
                                              {"\xfe\xff", "UTF-16BE"},
                                              {"\xef\xbb\xbf", "UTF-8"},
                                              {"", "UTF-8"}}};

/// Gives a file's text as UTF-8, piece by piece.
class Decoder {
 public:
  Decoder(const Bytes& file, const Encoding& encoding)
      : file_(file),
        encoding_(encoding.name),
        done_(encoding.mark.size()),
        converter_(::iconv_open("UTF-8", encoding_)) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1)
      throw InputError(fmt::format("this system cannot read {}", encoding_));
  }
  ~Decoder() { ::iconv_close(converter_); }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  [[nodiscard]] bool has_more() const { return done_ < file_.size(); }
  [[nodiscard]] double share_read() const {
    return static_cast<double>(done_) / static_cast<double>(file_.size());
  }

  /// A piece ends before bytes that are no character, so that the error is on their own line.
  std::string next() {
    std::string piece = piece_at(file_, done_);
    std::string text(2 * piece.size(), '\0');
    char* from = piece.data();
    char* to = text.data();
    std::size_t left = piece.size();
    std::size_t room = text.size();
    ::iconv(converter_, &from, &left, &to, &room);
    if (left == piece.size()) {
      throw InputError(
          errno == EINVAL
              ? fmt::format("it ends within a character of {}; it may be cut short", encoding_)
              : fmt::format("byte {} is not {}, so the file is binary or in another encoding; save "
                            "it as UTF-8",
                            done_, encoding_));
    }
    done_ += piece.size() - left;
    text.resize(text.size() - room);
    return text;
  }

 private:
  const Bytes& file_;
  const char* encoding_;
  std::uint64_t done_;
  iconv_t converter_;
};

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

std::string as_utf8(const Bytes& text, const char* encoding) {
  std::string whole;
  for (Decoder decoder(text, {"", encoding}); decoder.has_more();) whole += decoder.next();
  return whole;
}

void for_each_line(const Bytes& file, const std::function<bool(const Line&)>& visit) {
  const std::string start = piece_at(file, 0);
  refuse_containers(start);
  Decoder decoder(file, *std::ranges::find_if(kEncodings, [&](const Encoding& encoding) {
                    return start.starts_with(encoding.mark);
                  }));
  Line line{.number = 1};
  std::string held;
  bool after_return = false;
  try {
    while (decoder.has_more()) {
      line.share_read = decoder.share_read();
      for (const char letter : decoder.next()) {
        if (std::exchange(after_return, letter == '\r') && letter == '\n') continue;
        if (letter == '\0') {
          throw InputError(
              "it has a zero byte, so the file is binary, or UTF-16 without a byte-order mark; "
              "save it as UTF-8");
        }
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
