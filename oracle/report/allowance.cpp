#include "truestep/oracle/report/allowance.h"

#include <algorithm>

#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {

void require_ids(const Ids& allow) {
  for (const std::string& id : allow) {
    const std::vector<std::string> parts = split(id, '/');
    if (parts.size() < 2 || parts[0].empty() || parts[1].empty() ||
        id.find_first_of(" ,[]") != std::string::npos) {
      throw InputError(quote(id) +
                       " is not the id of one cause or one case, such as formula/eps-scale; allow "
                       "each by itself, as a report spells it");
    }
    if (is_too_broad_to_allow(id)) {
      throw InputError("allowing " + quote(id) +
                       " would hide any new one too; allow the cases in which it is known, as the "
                       "report's line `to allow` does");
    }
  }
}

bool is_too_broad_to_allow(const std::string& id) {
  return id.starts_with("crash/") || id == "memory/out-of-bounds";
}

bool is_allowed(const ProbeCase& one, const Ids& allow) {
  return std::ranges::count(allow, one.id()) + std::ranges::count(allow, one.family + "/*") > 0;
}

Ids ids_to_allow(const Report& report) {
  Ids ids;
  for (const Cause& cause : report.causes) ids.push_back(cause.id);
  const bool causes_will_do = !ids.empty() && std::ranges::none_of(ids, is_too_broad_to_allow);
  if (fails_a_plain_case(report))
    return causes_will_do && report.causes_leave_a_check ? ids : Ids();
  return causes_will_do ? ids : failing_cases(report);
}

Ids failing_cases(const Report& report) {
  Ids ids;
  for (const ProbeCase& one : report.probe.value().cases) {
    if (!one.failure.empty()) ids.push_back(one.id());
  }
  return ids;
}

bool fails_a_plain_case(const Report& report) {
  return std::ranges::any_of(report.probe.value().cases, [](const ProbeCase& one) {
    return !one.failure.empty() && one.condition.empty();
  });
}

Ids allowed_causes(const Report& report, const Ids& allow) {
  Ids found;
  for (const Cause& cause : report.causes) {
    if (std::ranges::count(allow, cause.id) > 0) found.push_back(cause.id);
  }
  return found;
}

bool has_only_allowed_causes(const Report& report, const Ids& allow) {
  return !report.causes.empty() && allowed_causes(report, allow).size() == report.causes.size();
}

Allowance allowance_of(const Ids& allow, const Ids& found) {
  Allowance sorted;
  for (const std::string& id : allow) {
    Ids& list = std::ranges::count(found, id) > 0 ? sorted.found : sorted.not_found;
    if (std::ranges::count(list, id) == 0) list.push_back(id);
  }
  return sorted;
}

}  // namespace truestep::oracle
