#include <nlohmann/json.hpp>

#include "truestep/io/text/json_line.h"
#include "truestep/properties/conjectures/wording.h"
#include "truestep/properties/report.h"
#include "truestep/rules/rule_string.h"

namespace truestep::properties {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(double number) { return io::json_number<Json>(number); }

Json json_of(const Claim& claim) {
  Json json{{"id", claim.id},
            {"status", to_string(claim.status)},
            {"basis", to_string(claim.basis)},
            {"statement", claim.statement},
            {"hypotheses", claim.hypotheses},
            {"rules",
             claim.needs.reference_only.empty() ? claim.needs.rules : std::vector<std::string>()},
            {"free_axes", claim.needs.free_axes},
            {"theorems", claim.theorems},
            {"reproduce", static_cast<bool>(claim.demonstration.run)}};
  if (!claim.erratum.empty()) json["erratum"] = claim.erratum;
  return json;
}

Json json_of(const std::vector<Check>& checks) {
  Json list = Json::array();
  for (const Check& check : checks) {
    list.push_back({{"statement", check.statement},
                    {"passed", check.passed},
                    {"basis", to_string(check.basis)}});
  }
  return list;
}

Json json_of(const Outcome& outcome) {
  Json json = json_of(*outcome.claim);
  json["basis"] = to_string(outcome.basis);
  json["result"] = to_string(outcome.result);
  if (!outcome.reason.empty()) json["reason"] = outcome.reason;
  if (!outcome.witness.empty()) json["witness"] = outcome.witness;
  json["cases"] = outcome.cases;
  json["unjudged"] = outcome.unjudged;
  json["closest"] = json["rejected"] = Json::array();
  for (const auto& [comparison, instance] : outcome.closest) {
    json["closest"].push_back({{"name", comparison.name},
                               {"ratio", json_of(comparison.ratio)},
                               {"lhs", comparison.lhs},
                               {"rhs", comparison.rhs},
                               {"slack", comparison.slack},
                               {"case", instance}});
  }
  for (const Rejection& rejection : outcome.rejections) {
    json["rejected"].push_back({{"fault", rejection.fault},
                                {"violation", rejection.violation},
                                {"ratio", json_of(rejection.ratio)}});
  }
  if (!outcome.setting.empty()) json["setting"] = outcome.setting;
  json["checks"] = json_of(outcome.checks);
  return json;
}

}  // namespace

std::string to_json(const SuiteReport& report) {
  const SuiteOptions& options = report.options;
  Json json{
      {"subject", options.implementation.name()}, {"seed", options.seed}, {"cases", options.cases}};
  if (options.implementation.rule) json["rule"] = to_string(*options.implementation.rule);
  json["claims"] = Json::array();
  for (const Outcome& outcome : report.outcomes) json["claims"].push_back(json_of(outcome));
  if (options.implementation.rule) json["conjectures"] = json["properties"] = Json::array();
  for (const conjectures::Finding& finding : report.findings) {
    Json object = to_json_object(finding);
    object["subject"] = "reference";
    json[finding.is_a_property ? "properties" : "conjectures"].push_back(object);
  }
  return io::on_one_line(json);
}

std::string list_as_json(const std::vector<const Claim*>& claims) {
  Json list = Json::array();
  for (const Claim* claim : claims) list.push_back(json_of(*claim));
  return io::on_one_line(Json{{"claims", list}});
}

std::string to_json(const Claim& claim, const Reproduction& shown) {
  Json json{{"id", claim.id},
            {"status", to_string(claim.status)},
            {"basis", to_string(shown.basis)},
            {"result", to_string(shown.result())},
            {"title", shown.title},
            {"setting", shown.setting},
            {"observations", shown.observations},
            {"explanation", shown.explanation},
            {"checks", json_of(shown.checks)},
            {"figures", Json::object()}};
  for (const auto& [name, number] : shown.figures) json["figures"][name] = json_of(number);
  if (shown.found) json["found"] = *shown.found;
  return io::on_one_line(json);
}

}  // namespace truestep::properties
