#include "truestep/cli/figure_files.h"

#include <filesystem>

#include "truestep/io/atomic_file.h"
#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::cli {

void require_writable(const FigureFiles& files, const std::vector<std::string>& inputs) {
  if (files.plot) require_output("--plot", *files.plot, inputs);
  if (files.csv) require_output("--csv", *files.csv, inputs);
  if (!files.plot) return;
  if (files.csv && resolved(*files.plot) == resolved(*files.csv)) {
    throw InputError("--plot and --csv both name " + quote(*files.csv) +
                     "; give each its own file");
  }
  const std::string extension = lower_case(std::filesystem::path(*files.plot).extension().string());
  for (const std::string_view other : {".png", ".pdf", ".jpg", ".jpeg", ".eps", ".gif", ".webp"}) {
    if (extension != other) continue;
    throw InputError("in --plot: the picture is SVG, so " + quote(*files.plot) +
                     " should end in .svg; rsvg-convert makes PNG and PDF from it");
  }
}

void write_figure(const FigureFiles& files, const io::Figure& figure) {
  if (files.plot) io::write_text(*files.plot, io::to_svg(figure));
  if (files.csv) io::write_text(*files.csv, io::to_csv(figure));
}

}  // namespace truestep::cli
