#include "fast/ptx/machine.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "truestep/rules/format.h"

namespace truestep::testing::ptx {
namespace {

using Bits = std::uint64_t;

constexpr std::size_t kMostInstructions = 10'000'000;  // in one thread; more is taken for a hang

Bits low_bits(Bits a, Bits count) { return count >= 64 ? a : a & ((Bits{1} << count) - 1); }

/// The value of a register of this type, as 64 bits.
Bits extended(Bits a, Type type) {
  const int unused = 64 - type.bits;
  return type.kind == 's' ? static_cast<std::int64_t>(a << unused) >> unused
                          : low_bits(a, type.bits);
}

double real_of(Bits a, int bits) {
  if (bits == 64) return std::bit_cast<double>(a);
  if (bits == 32) return std::bit_cast<float>(static_cast<std::uint32_t>(a));
  const int exponent = a >> 10 & 31;
  const double fraction = a & 1023;
  const double size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(1024 + fraction, exponent - 25);
  return (a & 0x8000) != 0 ? -size : size;
}

/// Rounds to nearest. A device's NaN has every bit of its fraction set.
Bits bits_of(double x, int bits) {
  if (std::isnan(x)) return low_bits(~Bits{0}, bits - 1);
  if (bits == 64) return std::bit_cast<Bits>(x);
  if (bits == 32) return std::bit_cast<std::uint32_t>(static_cast<float>(x));
  const double size = std::abs(round_to(Format::float16, x));
  const Bits sign = std::signbit(x) ? 0x8000 : 0;
  if (std::isinf(size)) return sign | 0x7c00;
  const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
  return sign | (((exponent + 14) << 10) + static_cast<Bits>(std::ldexp(size, 10 - exponent)));
}

Bits bfloat16_bits_of(double x) { return bits_of(round_to(Format::bfloat16, x), 32) >> 16; }

template <class T>
T real_result(Op op, T a, T b, T c) {
  switch (op) {
    case Op::add:
      return a + b;
    case Op::sub:
      return a - b;
    case Op::mul:
      return a * b;
    case Op::fma:
      return std::fma(a, b, c);
    case Op::div:
      return a / b;
    case Op::rcp:
      return 1 / a;
    case Op::sqrt:
      return std::sqrt(a);
    case Op::neg:
      return -a;
    default:
      throw std::runtime_error("it has no floating-point form here");
  }
}

unsigned order_of(Bits a, Bits b, Type type) {
  const auto order = [](auto x, auto y) {
    return x < y ? kLess : x > y ? kGreater : x == y ? kEqual : kUnordered;
  };
  if (type.kind == 'f') return order(real_of(a, type.bits), real_of(b, type.bits));
  if (type.kind == 's') return order(static_cast<std::int64_t>(a), static_cast<std::int64_t>(b));
  return order(a, b);
}

class Thread {
 public:
  Thread(const Program& program, std::span<const std::byte> argument, Memory& memory,
         const std::array<unsigned, 4>& specials)
      : program_(program), argument_(argument), memory_(memory), registers_(program.registers) {
    std::ranges::copy(specials, registers_.begin());
  }

  void run() {
    std::size_t next = 0;
    for (std::size_t count = 0; count < kMostInstructions; ++count) {
      const Instruction& i = program_.instructions.at(next++);
      if (i.guard && ((registers_[*i.guard] & 1) != 0) != i.guard_value) continue;
      if (i.op == Op::ret) return;
      if (i.op == Op::bra) {
        next = i.target;
        continue;
      }
      try {
        execute(i);
      } catch (const std::runtime_error& fault) {
        throw std::runtime_error(std::string(fault.what()) + ": " + i.text);
      }
    }
    throw std::runtime_error("a thread does not end");
  }

 private:
  [[nodiscard]] Bits in(const Instruction& i, std::size_t k, Type type) const {
    return k < i.operands.size() ? extended(registers_[i.operands[k].registers[0]], type) : 0;
  }

  void execute(const Instruction& i) {
    if (i.op == Op::ld || i.op == Op::st) return transfer(i);
    if (i.op == Op::mov) return move(i);
    registers_[i.operands[0].registers[0]] = result_of(i);
  }

  void transfer(const Instruction& i) {
    const bool writes = i.op == Op::st;
    const Operand& place = i.operands[writes ? 0 : 1];
    const std::vector<std::size_t>& lanes = i.operands[writes ? 1 : 0].registers;
    const Bits address = registers_[place.registers[0]] + place.offset;
    const std::size_t width = i.type.bits / 8;
    const std::size_t bytes = width * lanes.size();
    if (i.is_param && (writes || address >= argument_.size() || address + bytes > argument_.size()))
      throw std::runtime_error("it is outside the argument");
    const Bits thread = registers_[kBlock] * registers_[kThreads] + registers_[kThread];
    std::byte* const global = i.is_param ? nullptr : memory_.access(address, bytes, writes, thread);
    for (std::size_t k = 0; k < lanes.size(); ++k) {
      Bits value = 0;
      if (writes) {
        std::memcpy(global + k * width, &registers_[lanes[k]], width);
      } else {
        std::memcpy(&value, (i.is_param ? &argument_[address] : global) + k * width, width);
        registers_[lanes[k]] = extended(value, i.type);
      }
    }
  }

  /// A vector on either side packs or unpacks, with its first element lowest.
  void move(const Instruction& i) {
    const std::vector<std::size_t>& to = i.operands[0].registers;
    const std::vector<std::size_t>& from = i.operands[1].registers;
    Bits value = 0;
    for (std::size_t k = 0, width = i.type.bits / from.size(); k < from.size(); ++k)
      value |= low_bits(registers_[from[k]], width) << k * width;
    for (std::size_t k = 0, width = i.type.bits / to.size(); k < to.size(); ++k)
      registers_[to[k]] = low_bits(value >> k * width, width);
  }

  [[nodiscard]] Bits converted(const Instruction& i) const {
    const Bits a = in(i, 1, i.source);
    if (i.type.kind == 'h' || i.type.kind == 'g') {
      const auto half = [&](Bits x) {
        return i.type.kind == 'h' ? bits_of(real_of(x, 32), 16) : bfloat16_bits_of(real_of(x, 32));
      };
      return half(a) << 16 | half(in(i, 2, i.source));
    }
    if (i.source.kind == 'f' && i.type.kind == 's' && i.type.bits == 64)
      return static_cast<std::int64_t>(real_of(a, i.source.bits));
    if (i.source.kind == 'f' && i.type.kind == 'f')
      return bits_of(real_of(a, i.source.bits), i.type.bits);
    if (i.source.kind != 'f' && i.type.kind != 'f') return extended(a, i.type);
    if (i.source.kind != 's' || i.type.bits != 64) throw std::runtime_error("unknown conversion");
    return bits_of(static_cast<double>(static_cast<std::int64_t>(a)), 64);
  }

  [[nodiscard]] Bits result_of(const Instruction& i) const {
    const Type type = i.type;
    const Bits a = in(i, 1, type);
    const Bits b = in(i, 2, type);
    if (i.op == Op::cvt) return converted(i);
    if (i.op == Op::setp) return (order_of(a, b, type) & i.true_on) != 0 ? 1 : 0;
    if (i.op == Op::selp) return in(i, 3, {'p', 1}) != 0 ? a : b;
    if (type.kind != 'f') return integer_result(i, a, b);
    const double x = real_of(a, type.bits);
    const double y = real_of(b, type.bits);
    const double z = real_of(in(i, 3, type), type.bits);
    if (type.bits == 16) throw std::runtime_error("it computes in 16 bits");
    return bits_of(type.bits == 64 ? real_result(i.op, x, y, z) : real_result<float>(i.op, x, y, z),
                   type.bits);
  }

  /// Bits above the result's type do not matter, since each reader cuts them off.
  [[nodiscard]] Bits integer_result(const Instruction& i, Bits a, Bits b) const {
    const auto count = [&](std::size_t k) { return in(i, k, {'u', 32}); };
    switch (i.op) {
      case Op::add:
        return a + b;
      case Op::sub:
        return a - b;
      case Op::mul:
      case Op::mad:
        return a * b + in(i, 3, {i.type.kind, i.is_wide ? 2 * i.type.bits : i.type.bits});
      case Op::neg:
        return -a;
      case Op::min:
      case Op::max:
        return (order_of(a, b, i.type) == kLess) == (i.op == Op::min) ? a : b;
      case Op::bit_and:
        return a & b;
      case Op::bit_or:
        return a | b;
      case Op::bit_xor:
        return a ^ b;
      case Op::bit_not:
        return ~a;
      case Op::shl:
        return count(2) < 64 ? a << count(2) : 0;
      case Op::shr:
        if (i.type.kind == 's') return static_cast<std::int64_t>(a) >> std::min<Bits>(count(2), 63);
        return count(2) < 64 ? a >> count(2) : 0;
      case Op::bfe:
        if (i.type.kind == 's') break;
        return low_bits(a >> count(2), count(3));
      case Op::bfi: {
        const Bits field = low_bits(~Bits{0}, count(4)) << count(3);
        return (b & ~field) | (a << count(3) & field);
      }
      case Op::prmt: {
        if ((count(3) & 0x8888) != 0) break;  // those would spread a sign
        Bits word = 0;
        for (int k = 0; k < 4; ++k)
          word |= low_bits((b << 32 | a) >> 8 * low_bits(count(3) >> 4 * k, 4), 8) << 8 * k;
        return word;
      }
      default:
        break;
    }
    throw std::runtime_error("it has no integer form here");
  }

  const Program& program_;
  std::span<const std::byte> argument_;
  Memory& memory_;
  std::vector<Bits> registers_;
};

}  // namespace

void run_block(const Program& program, std::span<const std::byte> argument, unsigned block,
               unsigned blocks, unsigned threads, Memory& memory) {
  if (argument.size() != program.argument_bytes)
    throw std::runtime_error("the host and the device disagree on the argument's size");
  if (threads > program.most_threads) throw std::runtime_error("a block has too many threads");
  for (unsigned thread = 0; thread < threads; ++thread)
    Thread(program, argument, memory, {thread, threads, block, blocks}).run();
}

}  // namespace truestep::testing::ptx
