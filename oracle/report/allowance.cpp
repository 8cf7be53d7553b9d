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
    if (parts[0] == "crash")
      throw InputError("allowing " + quote(id) + " would hide any new crash; allow its case by id");
  }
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
