#include "truestep/properties/generators.h"

#include "truestep/properties/needs.h"

namespace truestep::properties {

rc::Gen<Case> cases_for(const Claim& claim, const Implementation& implementation) {
  if (!claim.property.draw) throw Unsupported(claim.id + " is about fixed cases only");
  return rc::gen::exec([draw = claim.property.draw,
                        scope = scope_for(claim.needs, implementation)] { return draw(scope); });
}

}  // namespace truestep::properties
