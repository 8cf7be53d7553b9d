// Arrays, from Python's memory or from files.

#include <cstring>

#include "truestep/io/arrays/torch_file.h"
#include "truestep/io/atomic_file.h"
#include "truestep/io/safetensors.h"
#include "truestep/oracle/trace/trace.h"
#include "truestep/python/native/core_call.h"
#include "truestep/rules/rule_string.h"

namespace truestep::python {
namespace {

using RawBytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

class BorrowedBytes final : public io::Bytes {
 public:
  explicit BorrowedBytes(RawBytes bytes) : bytes_(std::move(bytes)) {}

  [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }
  void read(std::uint64_t offset, std::span<std::byte> into) const override {
    if (offset > size() || into.size() > size() - offset) throw InputError("an array is too short");
    if (!into.empty()) std::memcpy(into.data(), bytes_.data() + offset, into.size());
  }

 private:
  RawBytes bytes_;
};

class PollingBytes final : public io::Bytes {
 public:
  PollingBytes(io::Array array, const LongCall& call) : array_(std::move(array)), call_(call) {}

  [[nodiscard]] std::uint64_t size() const override { return array_.bytes().size(); }
  void read(std::uint64_t offset, std::span<std::byte> into) const override {
    call_.poll();
    array_.bytes().read(offset, into);
  }

 private:
  io::Array array_;
  const LongCall& call_;
};

io::ElementType element_type(const std::string& dtype) {
  if (dtype == "int64") return {io::ElementType::Kind::signed_integer, sizeof(std::int64_t)};
  if (dtype == "uint8") return {io::ElementType::Kind::unsigned_integer, 1};
  return io::ElementType::of(parse_format(dtype));
}

}  // namespace

io::Arrays polling(io::Arrays arrays, const LongCall& call) {
  for (auto& [name, array] : arrays.by_name) {
    if (array.type().kind == io::ElementType::Kind::unreadable) continue;
    const io::Array polled(array.shape(), array.type(),
                           std::make_shared<PollingBytes>(array, call));
    array = array.radius() == nullptr ? polled : polled.with_radius(*array.radius());
  }
  return arrays;
}

void bind_traces(nb::module_& module) {
  nb::class_<io::Arrays>(module, "Arrays")
      .def(nb::init())
      .def("add",
           [](io::Arrays& self, const std::string& name, const io::Shape& shape,
              const std::string& dtype, const RawBytes& bytes) {
             self.by_name[name] =
                 io::Array(shape, element_type(dtype), std::make_shared<BorrowedBytes>(bytes));
           })
      .def_prop_ro("rule", oracle::recorded_rule)
      .def("name_rule",
           [](io::Arrays& self, const Rule& rule) {
             self.metadata.erase("formula");
             for (const auto& [key, value] : oracle::trace_metadata(rule))
               self.metadata[key] = value;
           })
      .def("write", [](io::Arrays self, const std::filesystem::path& path) {
        self.metadata.emplace("truestep_format", "1");  // only a formula needs a later one
        LongCall call;
        call.aside([&] {
          io::write_safetensors(path, polling(self, call));
          return true;
        });
      });
  module.def(
      "read_arrays",
      [](const std::filesystem::path& path, const std::optional<std::string>& dtype,
         const std::optional<std::string>& claimed, bool strict) {
        LongCall call;
        return call.aside([&] {
          return io::read_trace(path, call.progress(), {"check", claimed, dtype, strict});
        });
      },
      nb::arg("path"), nb::arg("dtype").none(), nb::arg("claimed").none(), nb::arg("strict"));
  module.def("write_text", io::write_text);
  module.def("require_writable",
             [](const std::filesystem::path& path) { const io::AtomicFile never_committed(path); });
}

}  // namespace truestep::python
