#include <nlohmann/json.hpp>

#include "truestep/io/text/json_line.h"
#include "truestep/oracle/report/rows.h"

namespace truestep::oracle {
namespace {

using Json = nlohmann::ordered_json;

Json number(double value) { return io::json_number<Json>(value); }

Json range(const Bounds& bounds) { return Json::array({number(bounds.lo), number(bounds.hi)}); }

Json witness_json(const Witness& witness) {
  Json inputs = Json::object();
  for (const Quantity& input : witness.inputs) inputs[input.name] = range(input.bounds);
  return {{"tensor", witness.tensor},     {"array", witness.allowed.name},
          {"step", witness.step},         {"element", witness.element},
          {"index", witness.index},       {"inputs", inputs},
          {"seen", number(witness.seen)}, {"allowed", range(witness.allowed.bounds)}};
}

Json size_json(const ErrorSize& size) {
  return {{"array", size.array},
          {"typical", number(size.typical)},
          {"rounding", number(size.rounding)},
          {"of_a_whole_step", size.of_a_whole_step ? number(*size.of_a_whole_step) : Json()},
          {"has_non_finite", size.has_non_finite}};
}

void add_probe(const ProbeDetails& probe, Json& json) {
  json["subject"] = probe.subject;
  json["seed"] = probe.seed;
  json["dtype"] = to_string(probe.format);
  if (!probe.first_failure.empty()) json["first_failure"] = probe.first_failure;
  json["cases"] = json["not_covered"] = Json::array();
  for (const ProbeCase& one : probe.cases) {
    if (!one.not_run.empty()) {
      json["not_covered"].push_back({{"id", one.id()}, {"reason", one.not_run}});
      continue;
    }
    json["cases"].push_back({{"id", one.id()}, {"checked", one.checked}, {"outside", one.outside}});
    if (!one.failure.empty()) json["cases"].back()["failure"] = one.failure;
  }
}

}  // namespace

std::string to_json(const Report& report) {
  Json json{{"verdict", to_string(report.verdict)},
            {"ok", report.ok()},
            {"reason", report.reason},
            {"summary", Json::array()},
            {"allowed", report.allowed.found},
            {"basis", to_string(report.basis)},
            {"unproved", report.basis == Basis::tested ? Json(report.unproved) : Json::array()},
            {"rule", report.rule},
            {"arithmetic", report.arithmetic},
            {"checked", report.checked},
            {"outside", report.outside},
            {"unjudged", report.unjudged},
            {"tensors", report.tensors},
            {"elements", report.elements},
            {"steps", report.steps},
            {"shown_state", report.shown_state},
            {"hidden_state", report.hidden_state},
            {"per_step_settings", report.per_step_settings},
            {"rivals", Json::array()},
            {"unresolved_tensors", report.unresolved_tensors},
            {"sampled_elements", report.sampled_elements},
            {"lr_resolution", report.lr_resolution ? Json(*report.lr_resolution) : Json()},
            {"hazards", Json::array()},
            {"notes", report.notes},
            {"causes", Json::array()},
            {"evidence", report.evidence}};
  for (const auto& [label, text] : summary_of(report))
    json["summary"].push_back({{"label", label}, {"text", text}});
  if (!report.causes.empty()) json["causes_leave_a_check"] = report.causes_leave_a_check;
  if (report.error_size) json["error_size"] = size_json(*report.error_size);
  for (const Cause& cause : report.causes) {
    json["causes"].push_back({{"id", cause.id}, {"text", cause.text}});
    if (!cause.rule.empty()) json["causes"].back()["rule"] = cause.rule;
    if (cause.line > 0) json["causes"].back()["line"] = cause.line;
  }
  if (!report.diagnosis.empty()) json["diagnosis"] = report.diagnosis;
  if (!report.diagnosis.empty()) json["also_fits"] = report.also_fits;
  if (!report.formula.empty()) json["formula"] = report.formula;
  if (report.probe) add_probe(*report.probe, json);
  if (report.first_outside) json["first_outside"] = witness_json(*report.first_outside);
  for (const Rival& rival : report.rivals) {
    json["rivals"].push_back({{"name", rival.name},
                              {"meaning", rival.meaning},
                              {"required", rival.required},
                              {"rejected", rival.rejected}});
  }
  for (const Hazard& hazard : report.hazards) {
    json["hazards"].push_back({{"name", hazard.name}, {"description", hazard.description}});
  }
  return io::on_one_line(json);
}

}  // namespace truestep::oracle
