#include "truestep/io/array.h"

#include <unistd.h>

#include <cmath>
#include <csignal>
#include <numeric>

#include "support/errors.h"
#include "truestep/io/arrays/transpose.h"
#include "truestep/io/atomic_file.h"
#include "truestep/io/safetensors.h"

namespace truestep::testing {
namespace {

class InAFolder : public ::testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directory(folder_); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("truestep-test-" + std::to_string(::getpid()));
};

TEST(Array, Every16BitPatternDecodesToTheValueOfItsFields) {
  std::vector<std::byte> bytes;
  for (unsigned bits = 0; bits < 0x10000; ++bits) {
    bytes.insert(bytes.end(), {static_cast<std::byte>(bits), static_cast<std::byte>(bits >> 8)});
  }
  for (const auto& [format, fraction_bits] :
       {std::pair{Format::bfloat16, 7}, {Format::float16, 10}}) {
    const auto values =
        io::Array({0x10000}, io::ElementType::of(format), io::in_memory(bytes)).values();
    const auto again = io::Array::of({0x10000}, format, values).values();
    const int top = 0x7fff >> fraction_bits;
    for (int bits = 0; bits < 0x10000; ++bits) {
      const int exponent = (bits & 0x7fff) >> fraction_bits;
      const int fraction = bits & ((1 << fraction_bits) - 1);
      double size = std::ldexp(fraction + (exponent == 0 ? 0 : 1 << fraction_bits),
                               std::max(exponent, 1) - top / 2 - fraction_bits);
      if (exponent == top) size = fraction == 0 ? HUGE_VAL : std::nan("");
      const double expected = bits < 0x8000 ? size : -size;
      for (const double value : {values[bits], again[bits]}) {
        ASSERT_TRUE(value == expected || (std::isnan(value) && std::isnan(expected))) << bits;
      }
    }
  }
}

TEST(Array, FortranOrderIsUndoneAcrossTiles) {
  io::ScratchFile scratch;
  for (const io::Shape& shape : std::vector<io::Shape>{
           {2, 3}, {513, 600}, {3, 1, 1100}, {700, 3, 5}, {30, 19, 2, 23, 29}, {5}, {2, 0, 3}}) {
    std::vector<double> offsets(io::count_elements(shape));
    std::iota(offsets.begin(), offsets.end(), 0);
    const auto seen =
        io::to_row_major(io::Array::of(shape, Format::float32, offsets), scratch).values();
    ASSERT_EQ(seen.size(), offsets.size());
    for (std::size_t element = 0; element < seen.size(); ++element) {
      std::size_t offset = 0;
      for (std::size_t axis = shape.size(), rest = element; axis-- > 0; rest /= shape[axis]) {
        offset = offset * shape[axis] + rest % shape[axis];
      }
      ASSERT_EQ(seen[element], offset) << io::to_string(shape) << " at " << element;
    }
  }
}

TEST_F(InAFolder, AProcessThatIsKilledWhileWritingLeavesNothing) {
  const auto die_writing = [&] {
    io::AtomicFile file(folder_ / "file");
    file.write(std::as_bytes(std::span("half")));
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(die_writing(), ::testing::KilledBySignal(SIGKILL), "");
  EXPECT_TRUE(std::filesystem::is_empty(folder_));
}

TEST_F(InAFolder, SafetensorsReadBackAsWritten) {
  const std::vector<double> values{1.5, -0x1p-20, 0, 3, 4, 5};
  io::Arrays arrays{.metadata = {{"rule", "a \"quoted\"\nrule"}}};
  for (const Format format : kFormats)
    arrays.by_name[to_string(format)] = io::Array::of({2, 3}, format, values);
  io::write_safetensors(folder_ / "a.safetensors", arrays);
  const io::Arrays read = io::read_arrays(folder_ / "a.safetensors");
  EXPECT_EQ(read.metadata, arrays.metadata);
  for (const Format format : kFormats) {
    const io::Array& array = read.by_name.at(to_string(format));
    EXPECT_EQ(array.values(), values);
    EXPECT_EQ(array.shape(), (io::Shape{2, 3}));
    EXPECT_EQ(array.type().format, format);
  }
}

TEST_F(InAFolder, AFileThatShrinksWhileOpenIsAnError) {
  const auto path = folder_ / "a.safetensors";
  io::write_safetensors(path,
                        {{{"a", io::Array::of({2}, Format::float64, std::vector{1.0, 2.0})}}});
  const io::Arrays read = io::read_arrays(path);
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 1);
  EXPECT_TRUE(
      refuses([&] { return read.by_name.at("a").values(); }, "a.safetensors': the file shrank"));
}

TEST_F(InAFolder, AnAbandonedWriteLeavesTheOldFileAndNothingElse) {
  const auto path = folder_ / "file";
  const auto write = [&](std::string_view text, bool commit) {
    io::AtomicFile file(path);
    file.write(std::as_bytes(std::span(text)));
    if (commit) file.commit();
  };
  write("old", true);
  write("newer", false);
  EXPECT_EQ(io::open_file(path)->text(0, 3), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_), {}), 1);
  EXPECT_TRUE(refuses([&] { return io::AtomicFile(folder_ / "none" / "file"); }, "cannot write"));
}

}  // namespace
}  // namespace truestep::testing
