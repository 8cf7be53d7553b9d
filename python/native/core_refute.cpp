// refute, and its map.

#include "truestep/properties/refutation/atlas.h"
#include "truestep/python/native/core_call.h"

namespace truestep::python {

void bind_refute(nb::module_& module) {
  using properties::Refutation;
  nb::class_<Refutation>(module, "Refutation")
      .def_prop_ro("text", [](const Refutation& self) { return to_str(to_text(self)); })
      .def_prop_ro("json", [](const Refutation& self) { return to_str(to_json(self)); })
      .def_prop_ro("why_no_period", properties::why_no_period)
      .def_prop_ro("why_no_coq", properties::why_no_coq)
      .def("gradient_file", properties::to_gradient_file)
      .def("coq", properties::to_coq)
      .def("figure", [](const Refutation& self) {
        LongCall call;
        const io::Figure figure = call.aside([&] { return to_figure(self); });
        return nb::make_tuple(to_str(to_svg(figure)), to_str(to_csv(figure)));
      });
  module.def("refute", [](const Rule& rule, bool random, std::uint64_t seed) {
    LongCall call;
    return call.aside([&] { return properties::refute(rule, {random, seed, call.progress()}); });
  });
  module.def("map_betas", [](const Rule& rule) {
    LongCall call;
    const properties::BetaMap map =
        call.aside([&] { return properties::map_betas(rule, call.progress()); });
    return nb::make_tuple(to_str(to_text(map)), to_str(to_json(map)),
                          to_str(to_svg(to_heat_map(map))));
  });
}

}  // namespace truestep::python
