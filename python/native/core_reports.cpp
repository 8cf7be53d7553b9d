// Reports, and the forms that they are written in.

#include "truestep/oracle/report/rows.h"
#include "truestep/oracle/report/verdict.h"
#include "truestep/python/native/core.h"

namespace truestep::python {
namespace {

using oracle::Presentation;
using Presentations = std::vector<Presentation>;

std::string junit_of(const std::vector<std::pair<std::string, const oracle::Report*>>& parts) {
  io::TestSuite all;
  for (const auto& [prefix, report] : parts) {
    io::TestSuite one = to_test_suite(*report);
    all.name = one.name;
    for (io::TestCase& test : one.cases) {
      test.name = prefix + test.name;
      all.cases.push_back(test);
    }
  }
  return to_junit(all);
}

/// For a report that Python puts together, as a watch's is.
Presentation presentation_from(std::string_view verdict, bool is_ok, oracle::Rows summary,
                               oracle::Rows rest, oracle::Rows details,
                               const oracle::Report* source) {
  using oracle::Verdict;
  return {"",
          verdict == "pass"   ? Verdict::pass
          : verdict == "fail" ? Verdict::fail
                              : Verdict::inconclusive,
          is_ok,
          std::move(summary),
          std::move(rest),
          std::move(details),
          source};
}

}  // namespace

void bind_reports(nb::module_& module) {
  using namespace nb::literals;
  using oracle::Report;
  nb::class_<Presentation>(module, "Presentation")
      .def_rw("heading", &Presentation::heading)
      .def("text", [](const Presentation& self, bool with_details) {
        return to_str(to_text(self, with_details));
      });
  nb::class_<Report>(module, "Report")
      .def_prop_ro("json", [](const Report& self) { return to_str(to_json(self)); })
      .def_prop_ro("smallest_case", [](const Report& self) { return self.smallest_case; })
      .def_rw("plotted", &Report::plotted)
      .def_ro("certificate", &Report::certificate)
      .def_ro("why_no_certificate", &Report::why_no_certificate)
      .def("presentation", &oracle::presentation_of, nb::keep_alive<0, 1>())
      .def("add_note", [](Report& self, const std::string& note) { self.notes.push_back(note); })
      .def("leave_open", [](Report& self, const std::string& reason) {
        conclude(self, oracle::Grounds::not_modelled, reason);
      });
  module.def("presentation", presentation_from, "verdict"_a, "is_ok"_a, "summary"_a, "rest"_a,
             "details"_a, "source"_a.none(), nb::keep_alive<0, 6>());
  module.def("basis_in_words",
             [](std::string_view basis, const std::vector<std::string>& unproved) {
               using oracle::Basis;
               return basis_in_words(basis == "proved"   ? Basis::proved
                                     : basis == "tested" ? Basis::tested
                                                         : Basis::observed,
                                     {unproved.begin(), unproved.end()});
             });
  module.def("markdown", [](const Presentations& parts) { return to_str(to_markdown(parts)); });
  module.def("html_page", [](const Presentations& parts) { return to_str(to_html_page(parts)); });
  module.def("html_element",
             [](const Presentations& parts) { return to_str(to_html_element(parts)); });
  module.def("junit_of_a_verdict", [](const std::string& suite, bool is_ok,
                                      const std::string& message, const std::string& details) {
    const auto result = is_ok ? io::TestResult::passed : io::TestResult::failed;
    return to_str(io::to_junit({suite, {{"verdict", result, message, details}}}));
  });
  module.def("junit", [](const std::vector<std::pair<std::string, const Report*>>& parts) {
    return to_str(junit_of(parts));
  });
}

}  // namespace truestep::python
