// Records a subject, here our own AdamW kernel, and asks the oracle for a verdict.

#include <iostream>
#include <random>

#include "truestep/fast/cpu/step.h"
#include "truestep/oracle/check.h"
#include "truestep/oracle/record.h"
#include "truestep/rules/rule_string.h"

int main() try {
  using namespace truestep;
  std::mt19937 engine(1);
  const auto noise = [&] {
    Tensor tensor{.shape = {1000}, .values = std::vector<double>(1000)};
    for (double& value : tensor.values) value = std::normal_distribution(0.0, 0.1)(engine);
    return Tensors{tensor};
  };

  const Rule rule = parse_rule("torch.adamw lr=1e-3");
  const auto kernel = fast::cpu::make_subject();
  const io::Arrays trace = oracle::record(
      *kernel,
      {.rule = rule,
       .format = Format::float32,
       .start = noise(),
       .steps = 20,
       .gradients = [&](std::int64_t /*t*/, const Tensors& /*params*/) { return noise(); }});

  const oracle::Report report = oracle::check(trace, rule);
  std::cout << to_text(report);
  return report.verdict == oracle::Verdict::pass ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
