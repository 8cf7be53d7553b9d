#include <nlohmann/json.hpp>

#include "truestep/io/text/json_line.h"
#include "truestep/properties/conjectures/wording.h"

namespace truestep::properties::conjectures {
namespace {

using Object = nlohmann::ordered_json;

Object object_of(const Example& example) {
  Object json{{"ratio", io::json_number<Object>(example.ratio)},
              {"lhs", io::json_number<Object>(example.lhs)},
              {"relation", example.relation},
              {"rhs", io::json_number<Object>(example.rhs)},
              {"step", example.gradients.size()},
              {"element", example.element},
              {"settings", Object::object()},
              {"shape", example.shape},
              {"start", example.start},
              {"gradients", Object::array()}};
  for (const auto& [name, value] : example.settings) json["settings"][name] = value;
  for (const Example::Numbers& g : example.gradients) json["gradients"].push_back(g);
  return json;
}

Object object_of(const Evidence& evidence) {
  Object json{{"result", result_of(evidence.standing)}};
  if (evidence.standing != Standing::untested)
    json["basis"] = evidence.witness ? "enclosed" : "tested";
  if (!evidence.reason.empty()) json["reason"] = evidence.reason;
  json.update({{"cases", evidence.cases},
               {"outside_hypothesis", evidence.outside},
               {"undefined", evidence.undefined},
               {"searched", evidence.searched}});
  if (evidence.closest) json["closest"] = object_of(*evidence.closest);
  if (evidence.witness) {
    json["witness"] = object_of(*evidence.witness);
    if (!evidence.witness->rule.empty())
      json["witness"]["command"] = commands_of(*evidence.witness);
  }
  return json;
}

}  // namespace

nlohmann::ordered_json to_json_object(const Finding& finding) {
  Object json{{"id", finding.id}, {"statement", finding.statement}};
  json.update(object_of(finding.deciding()));
  json["result"] = result_of(finding);
  json["fixed"] = finding.fixed;
  json["drawn"] = finding.drawn;
  json["shapes"] = finding.shapes;
  if (!finding.is_a_property) json["own_settings"] = object_of(finding.own);
  if (finding.is_measured && finding.own.closest) {
    json["largest_step"] = io::json_number<Object>(finding.own.closest->lhs);
    json["grows_with_gradients"] = finding.own.grows;
  }
  return json;
}

}  // namespace truestep::properties::conjectures
