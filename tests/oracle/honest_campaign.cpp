// The long search for false alarms.
//
//     honest_campaign [ELEMENT_STEPS [FIRST_SEED]]
//     honest_campaign --save SEED FILE.safetensors     one run's trace, for truestep check

#include <iostream>

#include "support/campaign.h"
#include "truestep/io/safetensors.h"

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 3 && words[0] == "--save") {
    truestep::io::write_safetensors(words[2],
                                    truestep::testing::honest_trace(std::stoull(words[1])));
    return 0;
  }
  const auto wanted = static_cast<std::uint64_t>(words.empty() ? 1e8 : std::stod(words[0]));
  const auto result =
      truestep::testing::run_campaign(words.size() < 2 ? 1 : std::stoull(words[1]), wanted);
  const auto print = [](const std::string& name, const truestep::testing::CampaignPart& part) {
    std::cout << name << ": " << part.runs << " runs, " << part.judged << " element-steps judged, "
              << part.unjudged << " unjudged; " << part.alarms_when_quartered
              << " runs with an alarm when the budgets are quartered\n";
  };
  print("all", result.all);
  for (const auto& [name, part] : result.parts) print(name, part);
  std::cout << "runs with a false alarm: " << result.alarms.size() << '\n';
  for (const std::uint64_t seed : result.alarms) {
    std::cout << "replay: honest_campaign --save " << seed << " alarm.safetensors\n";
  }
  return result.alarms.empty() && result.all.alarms_when_quartered > 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "honest_campaign: " << error.what() << '\n';
  return 2;
}
