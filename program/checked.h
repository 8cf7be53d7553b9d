#pragma once

// Which programs the envelope is proved sound for. proofs-notes/coq/Envelope/Checked.v says the
// same of their Coq terms.

#include <cstdint>
#include <utility>

#include "truestep/program/program.h"

namespace truestep::program {

bool is_checked(const Program& program, const Rule& rule);

/// Only such a number may be negative, and only where it is spread or ends a clamp.
constexpr bool is_a_number(Op op) {
  return op == Op::constant || op == Op::setting || op == Op::measure;
}
/// In Coq it is no word of its own, and stands for its first operand.
constexpr bool is_part_of_its_use(Op op) {
  return (op >= Op::weight && op <= Op::product_factor) || op == Op::whole_parameter;
}
/// Under the usual profile, a division and a root are two each.
constexpr int roundings_in_all(Roundings roundings) {
  return roundings.plain + 2 * roundings.divisions + 2 * roundings.roots;
}
/// A finite double as m 2^e, with an odd m unless both are 0.
std::pair<std::int64_t, int> odd_times_a_power(double value);

}  // namespace truestep::program
