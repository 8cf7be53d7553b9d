#include "truestep/io/arrays/torch_file.h"

#include <fmt/format.h>

#include "truestep/rules/text.h"

namespace truestep::io {
namespace {

using namespace std::string_view_literals;

constexpr const char* kTorchFile = "it is a torch.save file, which truestep never unpickles";
constexpr std::uint64_t kPickleRead = 16 << 20;  // enough for some 200,000 tensors

std::string first_bytes(const Bytes& bytes, std::uint64_t most) {
  return bytes.text(0, std::min(bytes.size(), most));
}

bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// A string is X, its length and its text; then q or r gives it a number.
bool names_a_gradient(std::string_view pickle) {
  return holds(pickle, "X\4\0\0\0grad"sv) || holds(pickle, "/gradq") || holds(pickle, "/gradr");
}

std::string python_string(std::string_view text) {
  const bool is_printable = printable(text) == text;
  std::string body;
  for (const unsigned char byte : text) {
    if (byte == '\\' || byte == '\'') body += '\\';
    const bool is_escaped = !is_printable && (byte < ' ' || byte > '~');
    body += is_escaped ? fmt::format("\\x{:02x}", byte) : std::string(1, static_cast<char>(byte));
  }
  return is_printable ? "'" + body + "'" : "b'" + body + "'.decode(errors='surrogateescape')";
}

// Given a name, torch.load would believe the ending .safetensors.
std::string load_expression(const std::filesystem::path& path) {
  std::string file = python_string(path.string());
  if (path.extension() == ".safetensors") file = "open(" + file + ", 'rb')";
  return "torch.load(" + file + ", map_location='cpu', weights_only=True)";
}

std::string call_expression(const PythonCall& call, const std::string& trace) {
  std::string text = fmt::format("truestep.{}({}", call.rule ? call.function : "identify", trace);
  if (call.rule) text += ", " + python_string(*call.rule);
  if (call.dtype) text += ", dtype=" + python_string(*call.dtype);
  return text + (call.rule && call.strict ? ", strict=True)" : ")");
}

}  // namespace

// weights_only reads protocol 2, which is torch.save's default, and no NumPy object.
TorchFile::Contents TorchFile::contents_of(std::string_view pickle) {
  if (!pickle.starts_with("\x80\x02")) return Contents::unsafe_to_load;
  if (!names_a_gradient(pickle)) return Contents::no_gradients;
  if (holds(pickle, "cnumpy.")) return Contents::unsafe_to_load;
  return pickle.starts_with("\x80\x02]") ? Contents::list_of_steps : Contents::arrays_by_name;
}

TorchFile::TorchFile(const Bytes& pickle)
    : InputError(std::string(kTorchFile) + "; save the tensors with safetensors.torch.save_file"),
      contents_(contents_of(first_bytes(pickle, kPickleRead))) {}

TorchFile::TorchFile(const std::string& origin, const TorchFile& file)
    : InputError(origin + file.what()), contents_(file.contents_) {}

std::string TorchFile::advice(const std::filesystem::path& path, const PythonCall& call) const {
  if (contents_ == Contents::no_gradients) {
    return fmt::format(
        "{}. Nothing in it is called 'grad', so it seems to be a checkpoint and not a trace: to "
        "judge a step, truestep needs its gradient. In Python, truestep.watch(optimizer) checks a "
        "job while it trains, and truestep.probe(YourOptimizer, RULE) tests the class. If the file "
        "does hold each step's gradient, save it as {{'param': ..., 'grad': ...}}",
        kTorchFile);
  }
  if (contents_ == Contents::unsafe_to_load) {
    return fmt::format(
        "{}, and PyTorch cannot load it safely either: it holds NumPy objects, or was saved with "
        "another pickle_protocol. Save the arrays with numpy.savez or safetensors.torch.save_file",
        kTorchFile);
  }
  const bool is_a_list = contents_ == Contents::list_of_steps;
  const std::string load = load_expression(path);
  // The last entry may hold only the final weights.
  const std::string trace =
      is_a_list ? "{k: [s[k] for s in steps if k in s or s is not steps[-1]] for k in steps[0]}"
                : load;
  return fmt::format("{}. To {}, run this in Python:\n\nimport torch, truestep; {}print({})",
                     kTorchFile,
                     call.rule && call.function == "check" ? "check it" : "find its rule",
                     is_a_list ? "steps = " + load + "; " : "", call_expression(call, trace));
}

// Four pickles in a row: a magic number, a version, a dict of the machine's facts, and the object.
void refuse_legacy_torch_file(const std::shared_ptr<const Bytes>& file) {
  const std::string start = first_bytes(*file, 512);
  if (!start.starts_with('\x80') ||
      !holds(start, "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"))
    return;
  const std::size_t end_of_facts = start.find("u.\x80");
  const std::size_t object = end_of_facts == std::string::npos ? 0 : end_of_facts + 2;
  throw TorchFile(*slice(file, object, file->size() - object));
}

Arrays read_trace(const std::filesystem::path& path, const Progress& progress,
                  const PythonCall& call) {
  std::optional<Format> format;
  if (call.dtype) format = parse_format(*call.dtype);
  try {
    return read_arrays(path, format, progress);
  } catch (const TorchFile& file) {
    throw InputError(quote(path.string()) + ": " + file.advice(path, call));
  }
}

}  // namespace truestep::io
