#pragma once

// The part of PTX that nvcc makes of our kernels. Anything else is an error.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace truestep::testing::ptx {

struct Type {
  char kind = 'b';  ///< b, u, s, f; p for a predicate; h and g for two float16s and two bfloat16s
  int bits = 0;
};

enum class Op : std::uint8_t {
  mov,
  cvt,
  ld,
  st,
  bra,
  ret,
  setp,
  selp,
  add,
  sub,
  mul,
  mad,
  fma,
  div,
  rcp,
  sqrt,
  neg,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor,
  bit_not,
  shl,
  shr,
  bfe,
  bfi,
  prmt,
};

/// The results of a comparison, as bits.
enum Order : unsigned { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

/// One register, a vector of them, or an address. Constants are registers that nothing writes.
struct Operand {
  std::vector<std::size_t> registers;
  std::int64_t offset = 0;
};

struct Instruction {
  std::string text;
  Op op = Op::ret;
  Type type;
  Type source;  ///< of a conversion
  bool is_wide = false;
  bool is_param = false;  ///< a load from the kernel's argument
  unsigned true_on = 0;   ///< the Orders for which setp is true
  std::optional<std::size_t> guard;
  bool guard_value = true;
  std::size_t target = 0;
  std::vector<Operand> operands;
};

/// The first registers of every kernel.
enum Special : std::size_t { kThread, kThreads, kBlock, kBlocks };

struct Program {
  std::size_t argument_bytes = 0;
  unsigned most_threads = 0;
  std::vector<std::uint64_t> registers;  ///< as a thread finds them
  std::vector<Instruction> instructions;
};

/// The kernels by their mangled names. Throws std::runtime_error at what it does not know, and at
/// arithmetic that does not say that it rounds to nearest.
std::map<std::string, Program> parse(const std::string& commented);

}  // namespace truestep::testing::ptx
