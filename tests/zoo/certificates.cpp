// zoo_certificates        the zoo, as JSON
// zoo_certificates FAULT  what a float32 probe of that subject has for a certificate

#include <iostream>
#include <nlohmann/json.hpp>

#include "zoo/zoo.h"

int main(int argc, char** argv) try {
  using namespace truestep;
  nlohmann::json answer;
  for (const testing::Specimen& specimen : testing::zoo()) {
    if (argc == 1) {
      answer.push_back(
          {{"fault", specimen.fault}, {"family", specimen.family}, {"cause", specimen.cause}});
    } else if (specimen.fault == argv[1]) {
      const oracle::Report report =
          testing::probe_of(specimen, {.format = Format::float32, .with_evidence = true});
      answer = nlohmann::json::parse(to_json(report));
      answer["certificate"] = report.certificate;
      answer["why_no_certificate"] = report.why_no_certificate;
    }
  }
  std::cout << answer << '\n';
} catch (const std::exception& error) {
  return std::fputs(error.what(), stderr) < 0 ? 2 : 1;
}
