#pragma once

#include <optional>
#include <string>
#include <vector>

#include "truestep/cli/output_files.h"
#include "truestep/io/figures/figure.h"

namespace truestep::cli {

/// The values of --plot and --csv.
struct FigureFiles {
  std::optional<std::string> plot, csv;

  [[nodiscard]] bool any() const { return plot || csv; }
};

/// For use before a long run. Throws InputError for a file that cannot be written, that is named
/// twice or is one of the command's `inputs`, or whose name promises a picture other than SVG.
void require_writable(const FigureFiles& files, const std::vector<std::string>& inputs);

/// Each file is written whole or not at all.
void write_figure(const FigureFiles& files, const io::Figure& figure);

}  // namespace truestep::cli
