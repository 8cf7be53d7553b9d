#include <algorithm>
#include <stdexcept>

#include "fast/ptx/program.h"

namespace truestep::testing::ptx {
namespace {

constexpr auto kNowhere = std::string::npos;

std::string trimmed(const std::string& text, const char* unwanted = " \t\n") {
  const std::size_t first = text.find_first_not_of(unwanted);
  if (first == kNowhere) return "";
  return text.substr(first, text.find_last_not_of(" \t\n") - first + 1);
}

/// With `nests`, a separator within braces does not count.
std::vector<std::string> parts(const std::string& text, char separator, bool nests = false) {
  std::vector<std::string> all(1);
  bool is_nested = false;
  for (const char letter : text) {
    is_nested = nests && (letter == '{' || (is_nested && letter != '}'));
    if (letter == separator && !is_nested) {
      all.emplace_back();
    } else {
      all.back() += letter;
    }
  }
  for (std::string& part : all) part = trimmed(part);
  return all;
}

std::string between(const std::string& text, std::size_t from, const std::string& open,
                    const std::string& close) {
  const std::size_t opened = text.find(open, from);
  if (opened == kNowhere) throw std::runtime_error("a kernel has no " + open);
  const std::size_t first = opened + open.size();
  return text.substr(first, text.find(close, first) - first);
}

const std::map<std::string, Op> kOps{
    {"mov", Op::mov},     {"cvta", Op::mov},    {"cvt", Op::cvt}, {"ld", Op::ld},
    {"st", Op::st},       {"bra", Op::bra},     {"ret", Op::ret}, {"setp", Op::setp},
    {"selp", Op::selp},   {"add", Op::add},     {"sub", Op::sub}, {"mul", Op::mul},
    {"mad", Op::mad},     {"fma", Op::fma},     {"div", Op::div}, {"rcp", Op::rcp},
    {"sqrt", Op::sqrt},   {"neg", Op::neg},     {"min", Op::min}, {"max", Op::max},
    {"and", Op::bit_and}, {"or", Op::bit_or},   {"shl", Op::shl}, {"shr", Op::shr},
    {"xor", Op::bit_xor}, {"not", Op::bit_not}, {"bfe", Op::bfe}, {"bfi", Op::bfi},
    {"prmt", Op::prmt}};

// `ne` is false on NaN; each name with a u after it is true on NaN.
const std::map<std::string, unsigned> kComparisons{
    {"lt", kLess},    {"le", kLess | kEqual},    {"eq", kEqual},     {"ne", kLess | kGreater},
    {"gt", kGreater}, {"ge", kGreater | kEqual}, {"nan", kUnordered}};

std::optional<Type> type_named(const std::string& word) {
  if (word == "pred") return Type{'p', 1};
  if (word == "f16x2") return Type{'h', 32};
  if (word == "bf16x2") return Type{'g', 32};
  for (const int bits : {8, 16, 32, 64}) {
    if (word.substr(1) == std::to_string(bits) && std::string("busf").find(word[0]) != kNowhere)
      return Type{word[0], bits};
  }
  return std::nullopt;
}

bool must_round(const Instruction& i) {
  if (i.type.kind != 'f') return i.type.kind == 'h' || i.type.kind == 'g';
  if (i.op == Op::cvt) return i.source.kind != 'f' || i.source.bits > i.type.bits;
  return i.op >= Op::add && i.op <= Op::sqrt;
}

void read_opcode(const std::string& opcode, Instruction& instruction) {
  const auto refuse = [&](const std::string& why) {
    throw std::runtime_error(why + ": " + instruction.text);
  };
  const std::vector<std::string> words = parts(opcode, '.');
  if (!kOps.contains(words[0])) refuse("unknown instruction");
  instruction.op = kOps.at(words[0]);
  const std::vector<std::string> plain{"global", "to", "uni", "lo", "v2", "v4", "nc", "rn", "rzi"};
  for (std::size_t k = 1; k < words.size(); ++k) {
    const std::string& word = words[k];
    const std::string ordered = word.ends_with('u') ? word.substr(0, word.size() - 1) : word;
    if (const auto type = type_named(word)) {
      (instruction.type.bits == 0 ? instruction.type : instruction.source) = *type;
    } else if (instruction.op == Op::setp && kComparisons.contains(ordered)) {
      instruction.true_on = kComparisons.at(ordered) | (word == ordered ? 0U : kUnordered);
    } else if (word == "wide" || word == "param") {
      (word == "wide" ? instruction.is_wide : instruction.is_param) = true;
    } else if (instruction.op == Op::setp || std::ranges::count(plain, word) == 0) {
      refuse("unknown modifier ." + word);
    }
  }
  if (must_round(instruction) != (std::ranges::count(words, "rn") == 1))
    refuse("the rounding is not .rn");
}

class Parser {
 public:
  explicit Parser(const std::string& argument_name) {
    for (const char* name : {"%tid.x", "%ntid.x", "%ctaid.x", "%nctaid.x"}) declare(name);
    program_.registers[declare(argument_name)] = 0;  // its address among the parameters
  }

  Program parse(const std::string& body) {
    for (std::string statement : parts(body, ';')) {
      statement = trimmed(statement, " \t\n{}");
      while (statement.starts_with('$')) {
        const std::size_t colon = statement.find(':');
        labels_[statement.substr(0, colon)] = program_.instructions.size();
        statement = trimmed(statement.substr(colon + 1), " \t\n{}");
      }
      if (statement.starts_with(".reg")) {
        declare_all(statement.substr(statement.find_last_of(" \t") + 1));
      } else if (!statement.empty() && !statement.starts_with(".pragma")) {
        add_instruction(statement);
      }
    }
    for (const auto& [branch, label] : branches_)
      program_.instructions[branch].target = labels_.at(label);
    return program_;
  }

 private:
  std::size_t declare(const std::string& name) {
    program_.registers.push_back(0xdeadbeefdeadbeef);
    return numbers_[name] = program_.registers.size() - 1;
  }

  /// %r<3> stands for %r0, %r1 and %r2.
  void declare_all(const std::string& names) {
    const std::size_t open = names.find('<');
    if (open == kNowhere) declare(names);
    for (int k = open == kNowhere ? 0 : std::stoi(names.substr(open + 1)); k-- > 0;)
      declare(names.substr(0, open) + std::to_string(k));
  }

  std::size_t register_of(const std::string& word) {
    if (const auto found = numbers_.find(word); found != numbers_.end()) return found->second;
    const bool is_float = word.starts_with("0f") || word.starts_with("0d");
    const std::string digits = is_float ? word.substr(2) : word;
    if (digits.find_first_not_of(is_float ? "0123456789ABCDEF" : "-0123456789") != kNowhere)
      throw std::runtime_error("unknown operand " + word);
    const std::size_t number = declare(word);
    program_.registers[number] = std::stoull(digits, nullptr, is_float ? 16 : 10);
    return number;
  }

  Operand operand_of(const std::string& text) {
    Operand operand;
    if (text.starts_with('[')) {
      const std::vector<std::string> terms = parts(text.substr(1, text.size() - 2), '+');
      return {{register_of(terms[0])}, terms.size() > 1 ? std::stoll(terms[1]) : 0};
    }
    const std::string list = text.starts_with('{') ? text.substr(1, text.size() - 2) : text;
    for (const std::string& word : parts(list, ',')) operand.registers.push_back(register_of(word));
    return operand;
  }

  void add_instruction(std::string rest) {
    Instruction instruction{rest};
    const auto next_word = [&] {
      const std::size_t end = std::min(rest.find_first_of(" \t"), rest.size());
      std::string word = rest.substr(0, end);
      rest = trimmed(rest.substr(end));
      return word;
    };
    if (rest.starts_with('@')) {
      instruction.guard_value = rest[1] != '!';
      instruction.guard = register_of(trimmed(next_word(), "@!"));
    }
    read_opcode(next_word(), instruction);
    if (instruction.op == Op::bra) {
      branches_.emplace_back(program_.instructions.size(), rest);
    } else if (!rest.empty()) {
      for (const std::string& text : parts(rest, ',', true))
        instruction.operands.push_back(operand_of(text));
    }
    program_.instructions.push_back(std::move(instruction));
  }

  Program program_;
  std::map<std::string, std::size_t> numbers_, labels_;
  std::vector<std::pair<std::size_t, std::string>> branches_;
};

}  // namespace

std::map<std::string, Program> parse(const std::string& commented) {
  std::string text;
  for (const std::string& line : parts(commented, '\n'))
    text += line.substr(0, line.find("//")) + '\n';
  std::map<std::string, Program> programs;
  for (std::size_t at = text.find(".entry "); at != kNowhere; at = text.find(".entry ", at + 1)) {
    const std::string name = between(text, at, ".entry ", "(");
    const std::string body = between(text, at, "\n{\n", "\n.entry ");
    Program& program = programs[name] = Parser(name + "_param_0").parse(body);
    program.argument_bytes = std::stoul(between(text, at, "_param_0[", "]"));
    program.most_threads = std::stoul(between(text, at, ".maxntid ", "\n"));
  }
  return programs;
}

}  // namespace truestep::testing::ptx
