#pragma once

#include <string>
#include <vector>

#include "truestep/io/array.h"
#include "truestep/rules/progress.h"
#include "truestep/rules/subject.h"

namespace truestep::oracle {

struct IdentifyOptions {
  std::optional<Format> dtype;
  /// Its settings are tried first, and its profile is assumed. A subject is told this rule.
  std::optional<Rule> hint;
  Progress progress;
  /// False for a subject that has only settings of its own, and is told nothing.
  bool tells_settings = true;
};

/// The rules that the data pass as, and so cannot tell apart.
struct Identification {
  /// Rules that are one function at the settings that were run.
  struct Function {
    std::vector<Rule> rules;
    std::vector<std::string> differences;  ///< from the first function
  };

  /// The best first: tested dialects, and then those with the fewest arguments.
  std::vector<Rule> matches;
  std::vector<Function> functions;
  std::vector<std::string> notes;
};

/// Looks through every dialect and option, fitting the settings. The trace's metadata is not used.
Identification identify(const io::Arrays& arrays, const IdentifyOptions& options = {});

/// The same for a run of the subject, which may follow the settings that it is sent or have its
/// own.
Identification identify(Subject& subject, const IdentifyOptions& options = {});

std::string to_text(const Identification& found);
std::string to_json(const Identification& found);

}  // namespace truestep::oracle
