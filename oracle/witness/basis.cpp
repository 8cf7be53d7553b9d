#include "truestep/oracle/witness/basis.h"

#include <algorithm>
#include <cmath>

#include "truestep/program/checked.h"

namespace truestep::oracle {
namespace {

constexpr const char* kPrintedNumbers = "numbers that were rounded for printing";
constexpr const char* kNotFinite = "settings, bounds or gradients that are not finite";

class Gaps {
 public:
  explicit Gaps(const TensorModel& model) : model_(model) {
    add_arithmetic();
    add_state();
    const TraceTensor& tensor = model.tensor();
    add(tensor.grad.radius() != nullptr || is_printed(tensor.param), kPrintedNumbers);
  }

  void add(bool is_used, std::string gap) {
    if (is_used) found.insert(std::move(gap));
  }

  void add_row(std::size_t row) {
    const StepPlan plan = model_.plan(row);
    const std::shared_ptr<const program::Program> program = plan.program();
    if (program != last_) add_program(*program);
    last_ = program;
    for (const program::Register k : program->once) {
      const program::Instruction& instruction = program->code[k];
      if (instruction.op != program::Op::setting) continue;
      const Number& number = plan.settings[static_cast<Setting>(instruction.index)];
      add(number.radius() != 0, kPrintedNumbers);
      add(number.recorded_in() != Format::float64, "settings recorded in less than float64");
      add(std::isinf(number.value()), kNotFinite);
    }
  }

  Unproved found;

 private:
  static bool is_printed(const Series& series) {
    return series.before.radius() != nullptr || series.after.radius() != nullptr;
  }

  void add_arithmetic() {
    const Arithmetic& it = model_.arithmetic();
    add(it.compute != Format::float32, to_string(it.compute) + " arithmetic");
    add(it.scalars != it.compute, to_string(it.scalars) + " scalars");
    add(it.compute != Format::float64 &&
            (it.param == Format::float64 || it.grad == Format::float64),
        "float64 storage");
    add(it.division_roundings != Arithmetic().division_roundings, "approximate division");
    add(it.master.has_value(), "master weights");
    add(it.kahan, "Kahan summation");
  }

  void add_state() {
    const Arithmetic& it = model_.arithmetic();
    const Budgets budgets(it);
    std::set<Format> formats;
    for (const Slot slot : kSlots) {
      if (!model_.keeps(slot)) continue;
      formats.insert(it.state[slot]);
      const auto& shown = model_.tensor().state[slot];
      add(shown && is_printed(*shown), kPrintedNumbers);
      add(model_.is_quantised(slot), "quantised state");
      add(budgets.decays_narrowly(slot), "a product in the state's format");
    }
    add(formats.size() > 1, "state in two formats");
    add(it.compute != Format::float64 && formats.contains(Format::float64), "float64 storage");
  }

  void add_program(const program::Program& program) {
    const auto reads_a_sum = [](const program::Instruction& instruction) {
      return instruction.op == program::Op::total || instruction.op == program::Op::reduction;
    };
    if (!program.iterations.empty()) return add(true, "Newton-Schulz iterations");
    add(std::ranges::any_of(program.code, reads_a_sum), kSumsOverElements);
    const auto is_infinite = [](const program::Instruction& instruction) {
      return std::isinf(instruction.number.value());
    };
    add(!is_checked(program, model_.rule()), std::ranges::any_of(program.code, is_infinite)
                                                 ? kNotFinite
                                                 : "some operations of this formula");
  }

  const TensorModel& model_;
  std::shared_ptr<const program::Program> last_;
};

}  // namespace

Unproved unproved_in(const Judge& judge) {
  Unproved all;
  for (const TensorModel& model : judge.models()) {
    Gaps gaps(model);
    for (std::size_t row = 0; row < model.tensor().rows(); ++row) gaps.add_row(row);
    gaps.add(model.arithmetic().stores_at_random(), kBiasTest);
    all.merge(gaps.found);
  }
  return all;
}

Unproved unproved_in(const Replay& replay) {
  Gaps gaps(replay.model());
  for (const std::size_t row : replay.rows()) gaps.add_row(row);
  for (const ElementStep& step : replay.steps())
    gaps.add(!std::isfinite(step.grad.value), kNotFinite);
  gaps.add(!std::isfinite(replay.witness().seen), kOverflow);
  gaps.add(replay.may_lie_between_outcomes(), "the gaps between the outcomes of a choice");
  return gaps.found;
}

}  // namespace truestep::oracle
