#include "truestep/program/checked.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

namespace truestep::program {
namespace {

constexpr int kMostFactors = 64, kMostRoundings = 1000;

class Checks {
 public:
  Checks(const Program& program, const Rule& rule) : code_(program.code), rule_(rule) {
    for (const Instruction& instruction : code_) facts_.push_back(facts_of(instruction));
  }

  [[nodiscard]] bool passes(Register k) const { return facts_[k].passes; }
  [[nodiscard]] bool is_rounded(Register k) const { return facts_[k].is_rounded; }

 private:
  struct Facts {
    bool passes = false;
    bool is_rounded = true;  ///< the parameter's sum lacks its last rounding
    int count = 1;           ///< a scalar's factors, or the roundings of the parameter's sum so far
  };

  [[nodiscard]] Facts facts_of(const Instruction& it) const {
    if (is_part_of_its_use(it.op)) return facts_[it[0]];
    const auto passed = [&](const Operand& operand) {
      const Instruction& source = code_[operand.from];
      const bool is_bare = is_a_number(source.op) && (it.op == Op::spread || it.op == Op::clamp);
      return is_bare ? std::isfinite(source.number.value()) : passes(operand.from);
    };
    return {std::ranges::all_of(it.in, passed) && meets_its_conditions(it), ends_rounded(it),
            count_of(it)};
  }

  [[nodiscard]] int count_of(const Instruction& it) const {
    const auto count = [&](std::size_t k) { return facts_[it[k]].count; };
    // clang-format off
    switch (it.op) {
      case Op::one: case Op::begin_sum: return 0;
      case Op::times: return std::min(count(0) + count(1), kMostFactors + 1);
      case Op::over: case Op::subtract: return count(0) + 1;
      case Op::subtract_decay: return count(0) + 2;
      default: return 1;
    }
    // clang-format on
  }

  [[nodiscard]] bool ends_rounded(const Instruction& it) const {
    // clang-format off
    switch (it.op) {
      case Op::end_sum: case Op::end_long_sum: return false;
      case Op::negate: case Op::clamp: case Op::keep: case Op::loosen: case Op::abs:
      case Op::whole_numbers: case Op::either: return is_rounded(it[0]);
      case Op::max: return is_rounded(it[0]) && is_rounded(it[1]);
      case Op::select: return is_rounded(it[1]) && is_rounded(it[2]);
      default: return true;
    }
    // clang-format on
  }

  [[nodiscard]] bool all_rounded(std::span<const Operand> operands) const {
    return std::ranges::all_of(operands, [&](const Operand& in) { return is_rounded(in.from); });
  }

  [[nodiscard]] bool meets_its_conditions(const Instruction& it) const {
    const auto count = [&](std::size_t k) { return facts_[it[k]].count; };
    const double number = it.number.value();
    // clang-format off
    switch (it.op) {
      case Op::constant: return number >= 0 && std::isfinite(number);
      case Op::setting: return !is_signed(rule_.kind_of(static_cast<Setting>(it.index)));
      case Op::exact: return std::isfinite(number) && has_24_bits(number);
      case Op::times: return count(0) + count(1) <= kMostFactors;
      case Op::over: return count(1) >= 1 && count(0) < kMostFactors;
      case Op::correction: case Op::spread: return count(0) == 1;
      case Op::scalar_power: case Op::power: return count(1) == 1;
      case Op::add_norm: case Op::root: case Op::begin_sum: return all_rounded(it.in);
      case Op::scale: return is_rounded(it[1]) && count(0) < kMostFactors;
      case Op::ratio: return is_rounded(it[1]) && count(0) + 2 <= kMostFactors;
      case Op::end_sum: return count(0) >= 1 && count(0) <= 4;
      case Op::end_long_sum: return count(0) == it.roundings.plain && count(0) > 4 && count(0) <= kMostRoundings;
      case Op::sum: return is_a_checked_sum(it);
      case Op::product: return is_a_checked_product(it);
      default: return true;
    }
    // clang-format on
  }

  static bool has_24_bits(double number) {
    const auto [odd, exponent] = odd_times_a_power(number);
    return std::abs(odd) < 1 << 24 && exponent >= -149;
  }

  [[nodiscard]] bool is_a_checked_sum(const Instruction& sum) const {
    const auto terms = std::ranges::count(sum.in, Role::plain, &Operand::role);
    const int charged = roundings_in_all(sum.roundings);
    return all_rounded(sum.in) && terms >= 1 && terms <= charged && charged <= kMostRoundings;
  }

  [[nodiscard]] bool is_a_checked_product(const Instruction& product) const {
    int factors = 0;
    for (const Operand& factor : std::span(product.in).subspan(1))
      factors += factor.role == Role::under_root ? 0 : factor.is_inverse ? 2 : 1;
    return all_rounded(product.in) && factors >= 1 &&
           factors <= roundings_in_all(code_[product[0]].roundings) &&
           factors + facts_[product[0]].count <= kMostFactors;
  }

  const std::vector<Instruction>& code_;
  const Rule& rule_;
  std::vector<Facts> facts_;
};

}  // namespace

bool is_checked(const Program& program, const Rule& rule) {
  const Checks checks(program, rule);
  const auto is_a_result = [&](Register k) { return checks.passes(k) && checks.is_rounded(k); };
  bool all = is_a_result(program.new_x) && program.iterations.empty();
  for (const auto& state : program.new_state.values) all &= !state || is_a_result(*state);
  for (const Stage& stage : program.stages) {
    for (const Term& term : stage.terms) all &= checks.passes(term.value);
  }
  return all;
}

std::pair<std::int64_t, int> odd_times_a_power(double value) {
  if (value == 0) return {0, 0};
  int exponent = 0;
  const auto whole = static_cast<std::int64_t>(std::ldexp(std::frexp(value, &exponent), 53));
  const int zeros = std::countr_zero(static_cast<std::uint64_t>(whole));
  return {whole >> zeros, exponent - 53 + zeros};
}

}  // namespace truestep::program
