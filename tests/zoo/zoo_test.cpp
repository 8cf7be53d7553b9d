#include "zoo/zoo.h"

#include <gtest/gtest.h>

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
  if (GetParam() % 5 == 1) expect_no_pass_in_16_bits(specimen);
}

TEST(ZooKernel, DISABLED_PassesInNo16BitFormatWithAnyFault) {
  for (const Specimen& specimen : zoo()) expect_no_pass_in_16_bits(specimen);
}

TEST(ZooKernel, PassesWithoutAFault) {
  std::set<std::string> seen;
  for (const Specimen& specimen : zoo()) {
    if (!seen.insert(specimen.rule).second) continue;
    for (const Format format : {Format::float32, Format::bfloat16, Format::float16}) {
      const oracle::Report report = probe_of(specimen, {format}, false);
      EXPECT_EQ(report.verdict, oracle::Verdict::pass) << to_text(report);
    }
  }
}

}  // namespace
}  // namespace truestep::testing
