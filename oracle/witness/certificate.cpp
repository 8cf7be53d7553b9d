#include "truestep/oracle/witness/certificate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "truestep/io/text/escape.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/oracle/witness/basis.h"
#include "truestep/program/coq_term.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

using Items = std::vector<std::string>;

/// Coq counts the steps, and the additions of a norm, in unary.
constexpr std::int64_t kLargestCount = 1'000'000;

bool adds_a_norm(const ElementStep& step) {
  return std::ranges::count(step.plan.program()->code, program::Op::add_norm,
                            &program::Instruction::op) > 0;
}

std::string bits_of(double number) { return fmt::format("{:a}", number + 0.0); }

std::string entry(std::integral auto key, double number) {
  return fmt::format("({}, {})", key, bits_of(number));
}

/// What is not listed may be anything.
void add_known(Items& items, std::integral auto key, Ends ends) {
  if (std::isfinite(ends.lo) && std::isfinite(ends.hi))
    items.push_back(fmt::format("({}, ({}, {}))", key, bits_of(ends.lo), bits_of(ends.hi)));
}

std::string coq_list(const Items& items) { return fmt::format("[{}]", fmt::join(items, "; ")); }

std::string store_of(Format format, Rounding rounding) {
  return fmt::format("Store {} {}",
                     format == Format::float32    ? "Float32"
                     : format == Format::bfloat16 ? "BFloat16"
                                                  : "Float16",
                     rounding == Rounding::nearest      ? "Nearest"
                     : rounding == Rounding::stochastic ? "Stochastic"
                                                        : "Truncate");
}

class Certificate {
 public:
  explicit Certificate(const Replay& replay)
      : replay_(replay), model_(replay.model()), rule_(model_.rule()) {}

  std::string text() {
    Items steps;
    for (const ElementStep& step : replay_.steps()) steps.push_back(step_of(step));
    std::string definitions;
    for (std::size_t k = 0; k < programs_.size(); ++k)
      definitions += fmt::format("Definition program_{} (t : nat) : formula :=\n  {}.\n\n", k + 1,
                                 programs_[k]);
    return fmt::format(
        "{}From Truestep Require Import Certificate.Accusation.\n\n{}"
        "Definition witness := {{|\n  {}\n  start := {};\n  steps := [\n    {}];\n  {} |}}.\n\n"
        "Theorem no_honest_run : impossible witness.\n"
        "Proof. apply accusation_is_sound. vm_compute. reflexivity. Qed.\n",
        heading(), definitions, arithmetic(), start(), fmt::join(steps, ";\n    "), result());
  }

 private:
  [[nodiscard]] std::string heading() const {
    const Witness& witness = replay_.witness();
    Items slots{"0 is param"};
    for (const Slot slot : kSlots) {
      if (!model_.keeps(slot)) continue;
      slots.push_back(fmt::format("{} is {}{}", program::coq_slot(slot),
                                  model_.stored_sign(slot) < 0 ? "-" : "", rule_.name_of(slot)));
    }
    Items lines{"No honest run of this rule gives the value that was seen.",
                "Rule: " + to_short_string(rule_),
                fmt::format("Seen: {} for {}{} at step {}, index {}",
                            shortest_decimal(witness.seen, witness.allowed.format),
                            model_.tensor().prefix(), witness.allowed.name, witness.step,
                            io::to_string(witness.index)),
                "Slots: " + join(slots, ", ")};
    for (const Setting setting : kSettings) {
      if (model_.tensor().columns[setting])
        lines.push_back("The trace gives each step its own " + rule_.name_of(setting) +
                        ", in place of the rule's.");
    }
    if (rule_.is_typed()) {
      lines.emplace_back("Formula:");
      for (const std::string& line : split(rule_.formula->text, '\n')) lines.push_back("  " + line);
    }
    if (!setting_names_.empty())
      lines.push_back(fmt::format("Settings: {}", fmt::join(setting_names_, ", ")));
    if (unproved_in(replay_).contains(kSumsOverElements))
      lines.emplace_back("Assumed: each sum over elements lies in the bounds under `reduced`.");
    lines.emplace_back("Assumed: no operation of an honest run overflows.");
    lines.emplace_back("To check it, run this in truestep's sources: proofs-notes/verify FILE.v");
    std::ranges::transform(lines, lines.begin(), io::for_a_coq_comment);
    return fmt::format("(** {} *)\n", fmt::join(lines, "\n    "));
  }

  [[nodiscard]] std::string arithmetic() const {
    const Arithmetic& it = model_.arithmetic();
    std::string state = store_of(Format::float32, Rounding::nearest);
    for (const Slot slot : kSlots) {
      if (model_.keeps(slot)) state = store_of(it.state[slot], it.state_rounding);
    }
    return fmt::format("param_store := {}; state_store := {}; depth := {};",
                       store_of(it.param, it.rounding), state,
                       std::ranges::any_of(replay_.steps(), adds_a_norm)
                           ? static_cast<std::int64_t>(it.sum_depth)
                           : 1);
  }

  [[nodiscard]] std::string start() const {
    const ElementStep& first = replay_.steps().front();
    Items known;
    for (const Slot slot : kSlots) {
      const std::optional<Ends>& hidden = first.hidden.state[slot];
      if (hidden && !first.before[slot]) add_known(known, program::coq_slot(slot), *hidden);
    }
    return coq_list(known);
  }

  [[nodiscard]] std::string result() const {
    const std::optional<Slot> slot = replay_.witness().slot;
    const double seen = replay_.witness().seen * (slot ? model_.stored_sign(*slot) : 1);
    return fmt::format("wrong_slot := {};\n  seen := {}", slot ? program::coq_slot(*slot) : 0,
                       std::isfinite(seen) ? "Finite (" + bits_of(seen) + ")" : "NotFinite");
  }

  std::string step_of(const ElementStep& step) {
    const std::shared_ptr<const program::Program> program = step.plan.program();
    const std::string term = coq_term(*program, rule_);
    const auto k = std::ranges::find(programs_, term) - programs_.begin();
    if (k == std::ssize(programs_)) programs_.push_back(term);

    Items shown, reduced;
    if (std::isfinite(step.x.value)) shown.push_back(entry(0, step.x.value));
    for (const Slot slot : kSlots) {
      if (const auto& before = step.before[slot]; before && std::isfinite(before->value))
        shown.push_back(entry(program::coq_slot(slot), before->value));
    }
    for (const program::Instruction& read : program->code) {
      if (read.op != program::Op::total && read.op != program::Op::reduction) continue;
      const auto& [value, total] = step.reductions[read.index];
      add_known(reduced, program::coq_reduction(read.index, read.op),
                read.op == program::Op::total ? total : value);
    }
    return fmt::format(
        "{{| runs := program_{}; number := {}; grad := {};\n       settings := {};\n"
        "       shown := {}; reduced := {} |}}",
        k + 1, step.plan.t, bits_of(step.grad.value), settings_of(*program, step.plan),
        coq_list(shown), coq_list(reduced));
  }

  std::string settings_of(const program::Program& program, const StepPlan& plan) {
    std::map<std::size_t, double> values;
    for (const program::Instruction& read : program.code) {
      const auto index = static_cast<std::size_t>(read.index);
      if (read.op == program::Op::setting) {
        values[index] = plan.settings[static_cast<Setting>(index)].value();
        setting_names_.insert(fmt::format("{} is {}", index, rule_.name_of(kSettings[index])));
      } else if (read.op == program::Op::measure) {
        const auto [what, span, of] = program.measures[index];
        values[program::coq_setting(index)] = formula::measure(what, span, of, *plan.tensor);
      }
    }
    Items items;
    for (const auto& [k, value] : values) items.push_back(entry(k, value));
    return coq_list(items);
  }

  const Replay& replay_;
  const TensorModel& model_;
  const Rule& rule_;
  Items programs_;
  std::set<std::string> setting_names_;
};

}  // namespace

std::string obstacle_to_a_certificate(const Replay& replay) {
  Unproved unproved = unproved_in(replay);
  unproved.erase(kSumsOverElements);  // the certificate says that it assumes these two
  unproved.erase(kOverflow);
  if (!unproved.empty())
    return fmt::format("the proof of the rounding bound does not cover {}",
                       fmt::join(unproved, ", or "));
  if (replay.rows().size() > Replay::kMostSteps) {
    return fmt::format("the witness depends on more than {} steps of hidden state; show the state",
                       grouped(Replay::kMostSteps));
  }
  for (const ElementStep& step : replay.steps()) {
    if (step.plan.t > kLargestCount) return "the witness is after step " + grouped(kLargestCount);
    if (adds_a_norm(step) && replay.model().arithmetic().sum_depth > kLargestCount)
      return fmt::format("the norm has more than {} terms; declare sum_depth",
                         grouped(kLargestCount));
  }
  return "";
}

std::string certificate_of(const Replay& replay) { return Certificate(replay).text(); }

}  // namespace truestep::oracle
