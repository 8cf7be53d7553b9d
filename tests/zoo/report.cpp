// Prints what the probe and the usual test make of the zoo.
//   zoo_report            a line for each subject, and the counts
//   zoo_report undeclared the counts in 16 bits, with 16-bit state and no profile declared

#include <fmt/core.h>

#include "truestep/rules/rule_string.h"
#include "zoo/kernel.h"
#include "zoo/zoo.h"

int main(int argc, char** argv) try {
  using namespace truestep;
  using oracle::Verdict;
  const std::string mode = argc > 1 ? argv[1] : "";
  int failed = 0, named = 0, usual = 0, narrow_failed = 0, narrow_passed = 0;
  for (const testing::Specimen& specimen : testing::zoo()) {
    const oracle::Report report = testing::probe_of(specimen, {Format::float32});
    const bool is_named = !specimen.cause.empty() && testing::cause_in(report) == specimen.cause;
    const bool by_usual = testing::fails_the_usual_test(specimen);
    failed += report.verdict == Verdict::fail ? 1 : 0;
    named += is_named ? 1 : 0;
    usual += by_usual ? 1 : 0;
    fmt::print("{:<44}{:<13}{:<8}usual test: {:<7}", specimen.fault, to_string(report.verdict),
               is_named ? "named" : "UNNAMED", by_usual ? "fail" : "pass");
    for (const Format format : {Format::bfloat16, Format::float16}) {
      const Verdict verdict = mode == "undeclared"
                                  ? oracle::probe(*testing::make_zoo_subject(specimen.fault),
                                                  parse_rule(specimen.rule), {format})
                                        .verdict
                                  : testing::probe_of(specimen, {format}).verdict;
      narrow_failed += verdict == Verdict::fail ? 1 : 0;
      narrow_passed += verdict == Verdict::pass ? 1 : 0;
      fmt::print("{}: {:<13}", to_string(format), to_string(verdict));
    }
    fmt::print("\n    {}: {}\n", testing::cause_in(report), report.diagnosis);
  }
  fmt::print(
      "{} subjects. float32: {} fail, {} named, {} fail the usual test. 16 bits: {} fail, {} pass, "
      "of {}.\n",
      testing::zoo().size(), failed, named, usual, narrow_failed, narrow_passed,
      2 * testing::zoo().size());
} catch (const std::exception& error) {
  return std::fputs(error.what(), stderr) < 0 ? 2 : 1;
}
