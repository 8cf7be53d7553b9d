#pragma once

#include <functional>
#include <string_view>

#include "truestep/io/bytes.h"

namespace truestep::io {

/// Throws InputError, with the remedy, if a file that begins so is packed or stands for another.
void refuse_containers(std::string_view start);

/// The text of a UTF-8, UTF-16 or UTF-32 file as UTF-8, without its byte-order mark.
std::shared_ptr<const Bytes> as_utf8(const std::shared_ptr<const Bytes>& file);

struct Line {
  std::string_view text;  ///< without its LF, CRLF or CR
  std::size_t number = 0;
  double share_read = 0;
};

/// Visits the lines until `visit` returns false, and puts the line's number before its errors.
void for_each_line(const Bytes& text, const std::function<bool(const Line&)>& visit);

}  // namespace truestep::io
