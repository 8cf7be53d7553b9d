// libFuzzer's entry to the parser that TRUESTEP_FUZZ names. Any input may be refused, with an
// InputError; whatever is accepted must then be usable.

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <map>

#include "formulas.h"
#include "truestep/io/arrays/gradient_file.h"
#include "truestep/io/arrays/libsvm.h"
#include "truestep/oracle/subjects/child.h"
#include "truestep/oracle/subjects/process.h"
#include "truestep/oracle/trace/trace.h"
#include "truestep/rules/error.h"
#include "truestep/rules/rule_string.h"

namespace truestep {
namespace {

namespace fs = std::filesystem;

std::string reply;

fs::path saved(const char* name, std::string_view input) {
  const fs::path folder = fs::temp_directory_path() / std::to_string(::getpid());
  fs::create_directory(folder);
  std::ofstream(folder / name, std::ios::binary).write(input.data(), std::ssize(input));
  return folder / name;
}

std::optional<Format> some_format(std::string_view input) {
  const std::size_t choice = input.size() % 8;
  return choice < kFormats.size() ? std::optional(kFormats[choice]) : std::nullopt;
}

void read_ends(const io::Arrays& arrays) {
  for (const auto& [name, array] : arrays.by_name) {
    if (array.type().kind == io::ElementType::Kind::unreadable) continue;
    std::vector<double> last(std::min<std::size_t>(array.size(), 100));
    array.read(array.size() - last.size(), last);
    if (array.radius() == nullptr) continue;
    for (const double radius : array.radius()->values()) {
      if (!(radius >= 0)) throw std::logic_error("a radius is not a distance");
    }
  }
}

void read_trace(const fs::path& path, std::string_view input) {
  static const Rule adam = parse_rule("torch.adam");
  const io::Arrays arrays = io::read_arrays(path, some_format(input));
  read_ends(arrays);
  oracle::bind_trace(arrays, oracle::recorded_rule(arrays).value_or(adam));
}

void read_table(std::string_view input) {
  const fs::path path = saved("t.csv", input);
  if (input.find("case") == std::string_view::npos) {
    read_trace(path, input);
  } else {
    read_ends(io::read_arrays(path, some_format(input), {}, io::CsvHolds::results));
  }
}

void read_numpy(std::string_view input) {
  read_trace(input.starts_with("PK") ? saved("t.npz", input) : saved("a.npy", input).parent_path(),
             input);
}

void read_gradients(std::string_view input) {
  const GradientList list = io::read_gradients(saved("g.txt", input), input.size() % 2 == 0);
  if (list.steps() < 1 || list.steps() * list.dimension != std::ssize(list.numbers))
    throw std::logic_error("the gradients do not fill their steps");
}

void read_rule(std::string_view input) {
  const std::string printed = to_string(parse_rule(input));
  try {
    if (to_string(parse_rule(printed)) == printed) return;
  } catch (const InputError& error) {
    throw std::logic_error(printed + " does not read back: " + error.what());
  }
  throw std::logic_error(printed + " reads back as another rule");
}

void read_reply(std::string_view input) {
  static const Rule rule = parse_rule("torch.adam");
  reply = input;
  const auto subject = oracle::process_subject({"none"}, 1);
  for (const std::size_t count : {1, 2}) {
    Tensors params(count, {{2}, {1, 2}});
    const Tensors grads = params;
    subject->start(rule, Format::float32, params);
    subject->step(1, rule.settings, params, grads);
    if (subject->capabilities().readable_state) params = subject->state(Slot::m);
    reply = input.substr(input.find('\n') + 1);
  }
}

const std::map<std::string, void (*)(std::string_view)> kParsers{
    {"safetensors", [](auto input) { read_trace(saved("t.safetensors", input), input); }},
    {"csv", read_table},
    {"libsvm", [](auto input) { io::parse_libsvm(input); }},
    {"numpy", read_numpy},
    {"rule", read_rule},
    {"formula", read_formula},
    {"gradients", read_gradients},
    {"objective", read_objective},
    {"reply", read_reply}};

}  // namespace

oracle::Child::Pipe::Pipe() = default;
oracle::Child::Pipe::~Pipe() { ends.fill(-1); }
oracle::Child::Child(const std::vector<std::string>& /*command*/, int /*threads*/) {}
oracle::Child::~Child() = default;
std::string oracle::Child::exchange(const std::string& /*line*/, double /*seconds*/,
                                    std::size_t /*longest*/) {
  return reply.substr(0, reply.find('\n'));
}

}  // namespace truestep

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto parse =
      truestep::kParsers.at(std::getenv("TRUESTEP_FUZZ"));  // NOLINT(concurrency-mt-unsafe)
  try {
    parse({reinterpret_cast<const char*>(data), size});
  } catch (const truestep::InputError&) {
  } catch (const truestep::SubjectFailure&) {
  }
  return 0;
}
