#pragma once

// What was found about a formula's claims and a rule's properties. docs/conjectures.md has the
// rest.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace truestep::properties::conjectures {

/// A run that ends in the comparison `lhs relation rhs`. Its numbers are exact decimals.
struct Example {
  using Numbers = std::vector<std::string>;

  std::vector<std::pair<std::string, std::string>> settings;
  std::vector<std::string> changed;  ///< name=value, for those that are not the rule's own
  std::vector<std::size_t> shape;
  Numbers start;
  std::vector<Numbers> gradients;
  std::size_t element = 0;
  std::string relation;
  double lhs = 0, rhs = 0, excess = 0;
  double ratio = 0;  ///< 1 at equality, and above it on the wrong side
  /// The rule string with which `solve` takes these steps; empty if it cannot.
  std::string rule;
};

enum class Standing : std::uint8_t { holds, untested, violated };

/// One search, at the rule's own settings or with some of them drawn.
struct Evidence {
  Standing standing = Standing::untested;
  std::string reason;  ///< why it is untested, or what weakens `holds`
  /// Cases in exact arithmetic: judged, never within the hypothesis, and undefined.
  std::int64_t cases = 0, outside = 0, undefined = 0;
  std::int64_t searched = 0;  ///< runs in doubles
  std::optional<Example> witness, closest;
  bool grows = false;  ///< larger gradients would raise a measured ratio further
};

struct Finding {
  std::string id, statement;
  bool is_a_property = false;             ///< which a rule may lack without fault
  std::string obstacle;                   ///< why nothing was run
  std::vector<std::string> fixed, drawn;  ///< name=value, and names
  std::vector<std::vector<std::size_t>> shapes;
  Evidence own;
  /// Only for a claim that has settings to draw, and is not violated at the rule's own.
  std::optional<Evidence> ranging;
  bool is_measured = false;  ///< its closest case is the largest step
  std::string replay;
  double seconds = 0;

  /// The search that settles it: a violation, an open question, or else the wider one.
  [[nodiscard]] const Evidence& deciding() const {
    if (!ranging) return own;
    const auto weight = [](const Evidence& one) {
      return one.cases == 0 ? -1 : static_cast<int>(one.standing);
    };
    return weight(own) > weight(*ranging) ? own : *ranging;
  }
  [[nodiscard]] Standing standing() const { return deciding().standing; }
};

}  // namespace truestep::properties::conjectures
