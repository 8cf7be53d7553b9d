#include "truestep/cli/figure_files.h"

#include <unistd.h>

#include <filesystem>

#include "truestep/io/atomic_file.h"
#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::cli {
namespace {

namespace fs = std::filesystem;

/// With links followed, so that one file has one name.
fs::path resolved(const std::string& path) {
  std::error_code error;
  const fs::path result = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : result;
}

/// What to replace: for a link, the file that it leads to.
fs::path target_of(const std::string& path) {
  std::error_code ignored;
  return fs::is_symlink(path, ignored) ? resolved(path) : fs::path(path);
}

void require_output(const std::string& option, const std::string& path,
                    const std::vector<std::string>& inputs) {
  require_writable(option, path);
  for (const std::string& input : inputs) {
    if (resolved(input) != resolved(path)) continue;
    throw InputError("in " + option + ": " + quote(path) +
                     " is an input, which would be lost; choose another name");
  }
}

}  // namespace

void require_writable(const std::string& option, const std::string& path) {
  try {
    if (path.empty()) throw InputError("the file's name is empty");
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (!fs::status_known(status)) {
      throw InputError("cannot write " + quote(path) + ": " + error.message());
    }
    if (fs::exists(status) && !fs::is_regular_file(status)) {
      throw InputError(quote(path) + " is a folder, a pipe or a device; name a file");
    }
    if (fs::exists(status) && ::access(path.c_str(), W_OK) != 0) {
      throw InputError(quote(path) + " is read-only; choose another name");
    }
    const io::AtomicFile never_committed(target_of(path));
  } catch (const InputError& error) {
    throw InputError("in " + option + ": " + error.what());
  }
}

void require_writable(const FigureFiles& files, const std::vector<std::string>& inputs) {
  if (files.plot) require_output("--plot", *files.plot, inputs);
  if (files.csv) require_output("--csv", *files.csv, inputs);
  if (!files.plot) return;
  if (files.csv && resolved(*files.plot) == resolved(*files.csv)) {
    throw InputError("--plot and --csv both name " + quote(*files.csv) +
                     "; give each its own file");
  }
  const std::string extension = lower_case(fs::path(*files.plot).extension().string());
  for (const std::string_view other : {".png", ".pdf", ".jpg", ".jpeg", ".eps", ".gif", ".webp"}) {
    if (extension != other) continue;
    throw InputError("in --plot: the picture is SVG, so " + quote(*files.plot) +
                     " should end in .svg; rsvg-convert makes PNG and PDF from it");
  }
}

void write_figure(const FigureFiles& files, const io::Figure& figure) {
  if (files.plot) io::write_text(target_of(*files.plot), io::to_svg(figure));
  if (files.csv) io::write_text(target_of(*files.csv), io::to_csv(figure));
}

}  // namespace truestep::cli
