// Prints a hash of all kernels' results for each target of this machine, to compare machines.

#include <iostream>

#include "fast/digest.h"
#include "truestep/fast/cpu/step.h"

int main() try {
  using namespace truestep;
  for (const std::string& target : fast::cpu::targets()) {
    const auto subject = fast::cpu::make_subject({.target = target});
    std::uint64_t hash = 0;
    for (const std::string& rule : testing::kernel_rules()) {
      const std::size_t length = rule.starts_with("paper.adagrad-scalar") ? 16411 : 67;
      for (const testing::Storage& storage : testing::kernel_storages()) {
        hash = testing::digest(*subject, rule, storage, {{1, 291}, true, hash});
        hash = testing::digest(*subject, rule, storage, {{35, length}, false, hash});
      }
    }
    std::cout << target << ' ' << hash << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
