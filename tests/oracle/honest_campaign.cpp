// The long search for false alarms.
//
//     honest_campaign [KIND] [ELEMENT_STEPS [FIRST_SEED]]
//     honest_campaign [KIND] --save SEED FILE.safetensors     one run's trace
//
// KIND is formulas, codecs or muon. Without one, the rules are on the axes.

#include <iostream>
#include <span>

#include "support/campaign.h"
#include "truestep/io/safetensors.h"

namespace {

using namespace truestep::testing;
using Words = std::vector<std::string>;

std::uint64_t number_in(const Words& words, std::size_t k, double otherwise) {
  return static_cast<std::uint64_t>(k < words.size() ? std::stod(words[k]) : otherwise);
}

const std::map<std::string, truestep::io::Arrays (*)(std::uint64_t)> kKinds{
    {"formulas", honest_formula_trace},
    {"codecs", honest_codec_trace},
    {"muon", honest_muon_trace}};

int search_for_alarms(const Words& words, const std::string& kind) {
  const auto trace_for = kind.empty() ? honest_trace : kKinds.at(kind);
  if (words.size() == 3 && words[0] == "--save") {
    truestep::io::write_safetensors(words[2], trace_for(std::stoull(words[1])));
    return 0;
  }
  const auto result = run_campaign(number_in(words, 1, 1), number_in(words, 0, 1e8), trace_for);
  const auto print = [](const std::string& name, const CampaignPart& part) {
    std::cout << name << ": " << part.runs << " runs, " << part.judged << " element-steps judged, "
              << part.unjudged << " unjudged; " << part.alarms_when_quartered
              << " runs with an alarm when the budgets are quartered\n";
  };
  print("all", result.all);
  for (const auto& [name, part] : result.parts) {
    if (part.runs > 0) print(name, part);
  }
  std::cout << "runs with a false alarm: " << result.alarms.size() << '\n';
  for (const std::uint64_t seed :
       std::span(result.alarms).first(std::min<std::size_t>(20, result.alarms.size()))) {
    std::cout << "replay: honest_campaign " << kind << (kind.empty() ? "--save " : " --save ")
              << seed << " alarm.safetensors\n";
  }
  return result.alarms.empty() && result.all.alarms_when_quartered > 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string kind = argc > 1 && kKinds.contains(argv[1]) ? argv[1] : "";
  return search_for_alarms({argv + (kind.empty() ? 1 : 2), argv + argc}, kind);
} catch (const std::exception& error) {
  std::cerr << "honest_campaign: " << error.what() << '\n';
  return 2;
}
