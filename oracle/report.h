#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "truestep/oracle/envelope/arithmetic.h"

namespace truestep::oracle {

enum class Verdict : std::uint8_t {
  pass,          ///< everything judged is inside the envelope, and the required rivals are not
  fail,          ///< no honest evaluation of the rule gives some element
  inconclusive,  ///< the trace cannot tell
};

std::string to_string(Verdict verdict);

/// A named value: known exactly if the bounds are equal.
struct Quantity {
  std::string name;
  Bounds bounds;
  Format format = Format::float64;
};

/// An element that is outside the envelope.
struct Witness {
  std::string tensor;
  std::int64_t step = 0;
  std::size_t element = 0;  ///< in row-major order
  std::vector<std::size_t> index;
  std::vector<Quantity> inputs;
  Quantity allowed;  ///< named for the array that is wrong
  double seen = 0;
};

/// Another explanation of the trace.
struct Rival {
  std::string name;
  std::string meaning;
  bool required = false;
  bool rejected = false;
};

/// Arithmetic that is faithful to the rule, and harmful all the same.
struct Hazard {
  std::string name;
  std::string description;
};

struct Report {
  Verdict verdict = Verdict::inconclusive;
  std::string rule;        ///< complete, with its defaults
  std::string arithmetic;  ///< the formats that were assumed, in words
  std::string reason;      ///< for the verdict, in one sentence
  std::string diagnosis;   ///< the cause, when something is outside

  std::size_t tensors = 0;
  std::size_t elements = 0;
  std::size_t steps = 0;  ///< of the longest tensor
  /// Element-steps: checked + unjudged is all of them, and outside is part of checked.
  std::uint64_t checked = 0;
  std::uint64_t outside = 0;
  std::uint64_t unjudged = 0;
  std::vector<std::string> shown_state, hidden_state, per_step_settings;

  std::optional<Witness> first_outside;
  std::vector<Rival> rivals;
  /// How many elements the optional rivals and the resolution were tried on.
  std::size_t sampled_elements = 0;
  /// The smallest power of ten d, down from 0.1, for which lr (1 + d) and lr (1 - d) are rejected.
  std::optional<double> lr_resolution;
  std::vector<Hazard> hazards;
  std::vector<std::string> notes;
};

std::string to_text(const Report& report);
/// One JSON object, on one line.
std::string to_json(const Report& report);

}  // namespace truestep::oracle
