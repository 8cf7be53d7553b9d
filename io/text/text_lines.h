#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "truestep/io/bytes.h"

namespace truestep::io {

/// Throws InputError, with the remedy, if a file that begins so is packed or stands for another.
void refuse_containers(std::string_view start);

/// All of `text`, which is in an encoding that iconv knows, as UTF-8. Throws InputError.
std::string as_utf8(const Bytes& text, const char* encoding);

struct Line {
  std::string_view text;  ///< without its LF, CRLF or CR
  std::size_t number = 0;
  double share_read = 0;
};

/// Visits the lines until `visit` returns false, and puts the line's number before its errors.
/// The file is UTF-8, or what its byte-order mark says. Throws InputError where it is not.
void for_each_line(const Bytes& file, const std::function<bool(const Line&)>& visit);

}  // namespace truestep::io
