// Prints a hash of all kernels' results for each target of this machine, to compare machines.

#include <iostream>

#include "support/kernel_digest.h"
#include "truestep/fast/cpu/step.h"

int main() try {
  using namespace truestep;
  for (const std::string& target : fast::cpu::targets()) {
    const auto subject = fast::cpu::make_subject({.target = target});
    std::uint64_t hash = 0;
    for (const std::string& rule : testing::kernel_rules()) {
      for (const Format format : {Format::float32, Format::float64}) {
        hash = testing::digest(*subject, rule, format, {1, 1237}, true, hash);
        hash = testing::digest(*subject, rule, format, {67, 16411}, false, hash);
      }
    }
    std::cout << target << ' ' << hash << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
