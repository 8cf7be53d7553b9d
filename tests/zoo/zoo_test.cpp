#include "zoo/zoo.h"

#include <gtest/gtest.h>

#include <array>
#include <set>

namespace truestep::testing {
namespace {

class Zoo : public ::testing::TestWithParam<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(Each, Zoo, ::testing::Range<std::size_t>(0, zoo().size()));

void expect_no_pass_in_16_bits(const Specimen& specimen) {
  for (const Format format : {Format::bfloat16, Format::float16}) {
    const oracle::Report narrow = probe_of(specimen, {format});
    EXPECT_TRUE(narrow.verdict == oracle::Verdict::fail ||
                (narrow.verdict == oracle::Verdict::inconclusive && !narrow.hazards.empty()))
        << specimen.fault << '\n'
        << to_text(narrow);
  }
}

TEST_P(Zoo, FailsWithItsCauseNamed) {
  const Specimen& specimen = zoo()[GetParam()];
  SCOPED_TRACE(specimen.fault);
  const oracle::Report report = probe_of(specimen, {Format::float32});
  EXPECT_EQ(report.verdict, oracle::Verdict::fail) << to_text(report);
  EXPECT_EQ(cause_in(report), specimen.cause) << report.diagnosis;
  if (GetParam() % 15 == 11) expect_no_pass_in_16_bits(specimen);
}

TEST(ZooKernel, DISABLED_PassesInNo16BitFormatWithAnyFault) {
  for (const Specimen& specimen : zoo()) expect_no_pass_in_16_bits(specimen);
}

/// The rules take the formats in turns, from this one.
void expect_passes_without_a_fault(std::size_t first_format) {
  constexpr std::array formats{Format::float32, Format::bfloat16, Format::float16};
  std::set<std::string> seen;
  for (const Specimen& specimen : zoo()) {
    if (!seen.insert(specimen.rule).second) continue;
    const Format format = formats.at((first_format + seen.size() - 1) % formats.size());
    const oracle::Report report = probe_of(specimen, {format}, false);
    EXPECT_EQ(report.verdict, oracle::Verdict::pass) << to_text(report);
  }
}

TEST(ZooKernel, PassesWithoutAFault) { expect_passes_without_a_fault(0); }

TEST(ZooKernel, DISABLED_PassesWithoutAFaultInTheOtherFormats) {
  expect_passes_without_a_fault(1);
  expect_passes_without_a_fault(2);
}

}  // namespace
}  // namespace truestep::testing
