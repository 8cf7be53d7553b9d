#pragma once

// The settings and the data that probes and vectors are made of.

#include <random>

#include "truestep/oracle/probe/script.h"
#include "truestep/rules/shapes.h"

namespace truestep::oracle {

/// A value at which the setting's effect is large, and another like it.
Number loud_value(const Rule& rule, Setting setting);
Number other_loud_value(const Rule& rule, Setting setting);
using LoudValues = Number (*)(const Rule&, Setting);

/// The rule with each setting that is not 0 made loud.
Rule loud(Rule rule, LoudValues value_of = loud_value);

/// With the lr that a probe chooses, if the rule has none.
Rule with_an_lr(Rule rule);

enum class Data : std::uint8_t {
  ordinary,   ///< moderate numbers, with gradients that fall after two steps
  mixed,      ///< noise, impulses and constants over many decades around eps; zeros; large weights
  faint,      ///< every gradient near eps
  realistic,  ///< weights near 0.05 and gradients near 0.01
  extreme,    ///< zero and subnormal gradients, and those whose squares nearly overflow
  constant,   ///< one gradient for each element, throughout
  level,      ///< every weight is 1.5, and every gradient 1
  at_rest,    ///< every weight is 1.5, and every gradient 0
  ladder,     ///< gradients from 1e-4 to 1, each of which keeps its sign and roughly its size
  blocks,     ///< each block of a codec has its own mix of zeros and magnitudes
};

/// Which gradients are not 0, in a matrix that is orthogonalised.
enum class Pattern : std::uint8_t {
  monomial,  ///< at most one in each row and each column
  pairs,     ///< two in a row or in a column, alone in their other rows and columns
  dense,
};

/// Makes scripts. Each depends only on the seed and on its own id.
class ScriptMaker {
 public:
  /// `shapes` are the only ones that the subject takes, if there are any.
  ScriptMaker(Format format, std::uint64_t seed, const std::optional<Profile>& told_profile = {},
              std::vector<ShapePattern> shapes = {})
      : format_(format), seed_(seed), told_profile_(told_profile), shapes_(std::move(shapes)) {}

  [[nodiscard]] ScriptMaker with(Pattern pattern) const;
  /// Otherwise a rule that orthogonalises gets a matrix in place of each vector.
  [[nodiscard]] ScriptMaker with_vectors() const;

  [[nodiscard]] const std::vector<ShapePattern>& shapes() const { return shapes_; }
  [[nodiscard]] bool takes(const io::Shape& shape) const { return is_among(shapes_, shape); }
  /// The shape that a script gets in place of this one.
  [[nodiscard]] io::Shape shape_for(const Rule& rule, const io::Shape& wanted) const;
  /// Why a case of another shape is not run.
  [[nodiscard]] std::string only_its_shapes() const {
    return "the subject takes only " + in_words(shapes_);
  }

  [[nodiscard]] Format format() const { return format_; }

  /// Plain steps at the rule's settings. `id` is family/name.
  [[nodiscard]] Script script(const std::string& id, std::string condition, const Rule& rule,
                              Data data, const std::vector<io::Shape>& shapes, std::size_t steps,
                              const std::vector<Format>& formats = {}) const;

 private:
  Format format_;
  std::uint64_t seed_;
  std::optional<Profile> told_profile_;
  std::vector<ShapePattern> shapes_;
  Pattern pattern_ = Pattern::monomial;
  bool keeps_vectors_ = false;
};

/// A script that stands for cases which were not run.
Script not_run(const std::string& id, std::string why);

/// The same numbers with every standard library.
class Draws {
 public:
  Draws(std::uint64_t seed, const std::string& name);

  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(bits_() >> 11) * 0x1p-53;
  }
  /// A random sign, and a size from `low` to `high` that is uniform in its exponent.
  double sized(double low, double high);

 private:
  std::mt19937_64 bits_;
};

}  // namespace truestep::oracle
