#include "truestep/python/native/core.h"

NB_MODULE(core, module) {
  using namespace truestep::python;
  module.doc() = "The C++ core. Use it through the package truestep.";
  module.attr("version") = TRUESTEP_VERSION;
  set_up_module();
  bind_rules(module);
  bind_solve(module);
  bind_traces(module);
  bind_memory(module);
  bind_reports(module);
  bind_oracle(module);
  bind_claims(module);
  bind_refute(module);
}
