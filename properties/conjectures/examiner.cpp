#include "truestep/properties/conjectures/examiner.h"

namespace truestep::properties::conjectures {
namespace {

constexpr std::size_t kCostOfSure = 30;  ///< about, in operations on doubles
constexpr std::size_t kCostOfAStart = 60;

/// Nothing if the hypothesis holds, and otherwise a score below that of any conclusion.
template <class S>
std::optional<double> shortfall(const Question& question, Reader<S>& reader) {
  std::optional<double> score;
  for (const Id exception : question.exceptions) {
    const Reading reading = reader.read(exception);
    if (reading.truth == Truth::fails || (S::kGuesses && reading.truth == Truth::tied)) continue;
    score = std::min(score.value_or(0), reading.score - 4);
  }
  return score;
}

}  // namespace

Examiner::Examiner(const Question& question) : question_(question) {
  for (const Shape& shape : question.shapes) rough_.emplace_back(question, shape);
}

template <class S>
Answer Examiner::run(Machine<S>& machine, const Instance& instance) {
  constexpr std::size_t cost = S::kGuesses ? 1 : kCostOfSure;
  Answer answer;
  Reader<S> reader(question_.graph, machine);
  machine.begin(instance);
  work_ += cost * kCostOfAStart;
  for (std::size_t t = 1; t <= instance.steps(); ++t) {
    work_ += cost * (machine.work() + 4 * instance.start.size());
    answer.is_cut_short = !machine.step();
    if (answer.is_cut_short) break;
    for (std::size_t i = 0; i < instance.start.size(); ++i) {
      reader.move_to(i);
      if (const std::optional<double> score = shortfall(question_, reader)) {
        answer.reading.score = std::max(answer.reading.score, *score);
        continue;
      }
      answer.met_the_hypothesis = true;
      const Reading reading = reader.read(question_.conclusion);
      answer.has_a_tie |= reading.truth == Truth::tied;
      const bool fails = reading.truth == Truth::fails;
      if (reading.truth == Truth::unknown ||
          std::pair(fails, reading.score) <= std::pair(answer.fails(), answer.reading.score))
        continue;
      answer.reading = reading;
      answer.step = t;
      answer.element = i;
      if (!fails) continue;
      if (reading.left != kNone)
        answer.excess = (machine.at(reading.left, i) - machine.at(reading.right, i)).value();
      if (!question_.is_measured) return answer;
    }
  }
  return answer;
}

Answer Examiner::roughly(const Instance& instance) { return run(rough_[instance.shape], instance); }

Answer Examiner::surely(const Instance& instance) {
  Answer answer;
  for (const int bits : {256, 2048}) {
    const Sure::Precision precision(bits);
    Machine<Sure> machine(question_, question_.shapes[instance.shape]);
    answer = run(machine, instance);
    const bool is_open = answer.has_a_tie || answer.is_cut_short ||
                         (answer.met_the_hypothesis && !answer.is_judged());
    if (answer.fails() || !is_open) break;
  }
  return answer;
}

}  // namespace truestep::properties::conjectures
