// The long search for faults that a probe misses.
//
//     mutant_campaign [COUNT [FIRST_SEED]]
//     mutant_campaign --show SEED

#include <iostream>

#include "support/mutants.h"

int main(int argc, char** argv) try {
  using namespace truestep::testing;
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 2 && words[0] == "--show") {
    const auto [text, mutant] = formula_and_mutant(std::stoull(words[1]));
    std::cout << text << '\n' << mutant << '\n' << to_text(probe_mutant(std::stoull(words[1])));
    return 0;
  }
  const MutantResult result = run_mutants(words.size() < 2 ? 1 : std::stoull(words[1]),
                                          words.empty() ? 200 : std::stoull(words[0]));
  std::cout << result.caught << " caught, " << result.missed.size() << " missed, and "
            << result.same_function
            << " left out as the same function; the cause names the changed line in "
            << result.right_line << ", and only other lines in " << result.other_line.size()
            << '\n';
  for (const auto& [seed, reason] : result.missed)
    std::cout << "missed: mutant_campaign --show " << seed << ": " << reason << '\n';
  for (const auto& [seed, said] : result.other_line)
    std::cout << "another line: mutant_campaign --show " << seed << ": " << said << '\n';
  return result.missed.empty() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "mutant_campaign: " << error.what() << '\n';
  return 2;
}
