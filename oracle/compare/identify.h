#pragma once

#include <map>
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
  /// False for a subject that has only settings of its own, and at most scales its lr as the
  /// one that it is sent changes.
  bool tells_settings = true;
  /// Where the subject comes from, such as "timm.lion", "timm" and "torch". Those dialects come
  /// first.
  std::vector<std::string> libraries;
  /// The lr that such a subject was built with, if it has no default.
  std::optional<double> supplied_lr;
};

/// The rules that the data pass as, and so cannot tell apart.
struct Identification {
  /// Rules that are one function at the settings that were run.
  struct Function {
    std::vector<Rule> rules;
    std::vector<std::string> differences;  ///< from the first function
  };

  /// A run that a subject was asked for.
  struct Run {
    enum class Result : std::uint8_t { confirmed, no_match, not_run, broke_down };

    std::string id, description;
    std::vector<io::Shape> shapes;
    std::size_t steps = 0;
    Result result = Result::confirmed;
    std::string reason;  ///< why it was not run, or broke down
  };

  /// Tensors that follow one rule, where no rule string says all of the data.
  struct Group {
    std::vector<std::string> tensors;  ///< none if it is all of them
    Rule rule;
    std::vector<double> lr;  ///< at each step, if it follows a schedule that has no name
  };

  /// The best first.
  std::vector<Rule> matches;
  std::vector<Function> functions;
  /// Only without a match.
  std::vector<Group> groups;
  std::vector<std::string> unexplained_tensors;
  std::vector<std::string> notes;
  std::vector<Run> runs;
  /// Without a match, the best rule that passed every run but the last.
  std::optional<Rule> resembles;
  /// Settings that the subject was given, and which are therefore not its own.
  std::map<Setting, Number> supplied;
  /// Settings of the first match that the data do not fix to within a factor of 2.
  std::vector<Setting> undetermined;
  /// Why a trace is too little to single out the rules that fit it. Empty if it is enough.
  std::string undecided;

  [[nodiscard]] bool explains_all() const {
    return !matches.empty() || (!groups.empty() && unexplained_tensors.empty());
  }
};

/// Looks through every dialect and option, fitting the settings. The trace's metadata is not used.
Identification identify(const io::Arrays& arrays, const IdentifyOptions& options = {});

/// The same for runs of the subject on many shapes and scales, all of which a match passes. It may
/// follow the settings that it is sent, or have its own. Throws Unsupported if it takes no run.
Identification identify(Subject& subject, const IdentifyOptions& options = {});

std::string to_text(const Identification& found);
std::string to_json(const Identification& found);

}  // namespace truestep::oracle
