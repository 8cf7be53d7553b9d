#pragma once

// A formula that the checker has accepted. Every rule has one: typed, or written from its axes.

#include <map>
#include <memory>
#include <mutex>

#include "truestep/rules/dialects.h"
#include "truestep/rules/formula/graph.h"
#include "truestep/rules/formula/specialization.h"

namespace truestep::formula {

struct SettingUse {
  std::string name;  ///< empty if the formula has no such setting
  Kind kind = Kind::rate;
  std::optional<Number> default_value;
  bool starts_state = false, only_starts_state = false;
};

struct StateUse {
  std::string name;  ///< empty if the formula has no such state
  Extent extent = kGlobal;
  bool is_never_negative = true, is_whole = true;
  /// The parameter never depends on it, so it is there for its own sake.
  bool is_output = false;
  /// Before step 1 it is this setting, or else this number.
  std::optional<Setting> starts_at_setting;
  Number starts_at;
  /// A start that is more than that. Step 1 then reads this in its place.
  Id start = kNone;
};

struct Reduction {
  Id node = kNone;
  bool is_mean = false;
  Extent of_terms = kElement, of_result = kTensor;
  /// It needs the results of the stages before this one.
  std::size_t stage = 0;
  /// It is no sum, but a Newton-Schulz iteration of the matrices that its terms make.
  bool is_an_iteration = false;
};

/// A comparison of counts, settings and numbers, which is decided before a step is computed.
struct PlainCondition {
  Id node = kNone;
  std::vector<Id> cone;
};

/// What a formula's name is: a label, the path that it was read from, or a rule's name.
enum class Origin : std::uint8_t { text, file, named };

class Formula {
 public:
  /// Throws InputError, with the place and a remedy. The name is for messages.
  Formula(std::string given_name, std::string_view given_text, Origin given_origin = Origin::text);

  std::string name;
  std::string text;  ///< with a plain LF at the end of each line
  Origin origin;
  /// The words of a rule string that the text has built in, each after a blank.
  std::string built_in;
  bool is_surrounded = false;
  std::uint64_t serial_number;
  Syntax syntax;
  Graph graph;
  PerSetting<SettingUse> settings;
  PerSlot<StateUse> state;
  std::vector<Reduction> reductions;
  std::vector<PlainCondition> plain_conditions;
  PerSlot<bool> is_reduced;  ///< some reduction depends on this state
  std::vector<std::string> warnings;
  /// Its settings, options and spellings, as a rule string takes them.
  Dialect dialect;

  [[nodiscard]] std::optional<Setting> setting_named(std::string_view wanted) const;
  [[nodiscard]] std::optional<Slot> slot_named(std::string_view wanted) const;
  [[nodiscard]] bool has_global_reduction() const;
  [[nodiscard]] bool reads_the_shape() const;
  [[nodiscard]] Grid grid_for(std::vector<std::size_t> shape) const {
    return Grid(std::move(shape), syntax.row_axes);
  }
  /// The state that a run needs, given what holds at all of its steps.
  [[nodiscard]] SlotSet kept_in(const Specialization& run) const;

 private:
  void describe_as_a_dialect();

  std::string defaults_, aliases_, state_names_, profile_;
  mutable std::mutex mutex_;
  mutable std::map<Specialization, SlotSet> kept_;
};

/// Gives each declared name its setting or its slot.
void check_declarations(Formula& formula);
bool is_part_of_the_language(std::string_view name);

/// Fills in the graph, and the uses of settings and state, from the syntax.
void check(Formula& formula);

/// Each setting's kind, from its uses in a graph that took them all for rates.
void infer_kinds(Formula& formula);

/// Throws InputError if the file cannot be read, or is no formula.
std::shared_ptr<const Formula> read_file(const std::string& path);

/// The rule's own, or that of its axes. A named rule's momentum buffer is taken to be new at step
/// 1, unless `buffer_is_new` says whether it is.
std::shared_ptr<const Formula> formula_of(const Rule& rule, std::optional<bool> buffer_is_new = {});

/// The rule as a formula file, with its settings for defaults.
std::string file_text(const Rule& rule);

}  // namespace truestep::formula
