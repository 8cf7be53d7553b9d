#include "truestep/program/program.h"

#include <algorithm>
#include <mutex>

namespace truestep::program {

std::vector<std::array<Number, 3>> Iteration::coefficients(const Settings& settings) const {
  // A fault that is supposed may put any number in the place of the count.
  const double wanted = std::clamp<double>(count.in(settings).value(), 0, kMostIterations);
  std::vector<std::array<Number, 3>> all;
  for (std::size_t k = 0; static_cast<double>(k) + 0.5 < wanted; ++k) {
    const auto& [a, b, c] = triples[std::min(k, triples.size() - 1)];
    all.push_back({a.in(settings), b.in(settings), c.in(settings)});
  }
  return all;
}

std::shared_ptr<const Program> program_for(const formula::Formula& formula,
                                           const formula::Specialization& how) {
  constexpr std::size_t most_remembered = 2048;
  static std::mutex mutex;
  static std::map<std::pair<std::uint64_t, formula::Specialization>, std::shared_ptr<const Program>>
      lowered;
  const std::pair key(formula.serial_number, how);
  const std::scoped_lock lock(mutex);
  if (const auto found = lowered.find(key); found != lowered.end()) return found->second;
  if (lowered.size() == most_remembered) lowered.clear();
  return lowered.emplace(key, std::make_shared<const Program>(lower(formula, how))).first->second;
}

std::shared_ptr<const Program> program_at(const Rule& rule, const Settings& settings,
                                          std::int64_t t, const formula::TensorFacts& tensor,
                                          std::optional<bool> buffer_is_new) {
  const auto own = formula::formula_of(rule, buffer_is_new);
  const formula::Specialization run =
      for_a_run(*own, rule, rule.settings, formula::kEverySetting, &tensor);
  return program_for(*own, for_a_step(*own, rule, run, settings, t, tensor));
}

bool feeds_the_buffer(const Rule& rule, const Settings& settings) {
  return rule.axes.momentum != Momentum::none &&
         (settings[Setting::momentum].value() != 0 || !dialect_of(rule).skips_zero_momentum());
}

}  // namespace truestep::program
