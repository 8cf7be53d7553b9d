// claims and reproduce.

#include "truestep/fast/cpu/step.h"
#include "truestep/properties/conjectures/agenda.h"
#include "truestep/properties/report.h"
#include "truestep/python/native/core_subject.h"

namespace truestep::python {
namespace {

using namespace nb::literals;

/// Whose steps are checked: without a subject, the exact reference's.
struct Chosen {
  Chosen(const nb::object& given, const std::optional<Rule>& rule, std::string_view dtype,
         LongCall& call)
      : subject(given.is_none() ? nullptr : subject_from(given, call)),
        kernels(given.is_none() ? fast::cpu::make_subject() : nullptr),
        implementation{subject.get(), parse_format(dtype), rule} {
    if (!subject && rule && adds_a_profile(*rule))
      throw InputError("the reference is exact, so a rule with an arithmetic profile needs dtype=");
  }

  std::unique_ptr<Subject> subject, kernels;
  properties::Implementation implementation;
};

nb::tuple run_claims(const std::vector<std::string>& ids, const nb::object& given,
                     const std::optional<Rule>& rule, std::string_view dtype, std::uint64_t seed,
                     std::int64_t cases, const std::optional<std::string>& rule_as_written) {
  const properties::conjectures::Agenda agenda(ids, rule_as_written);
  LongCall call;
  const Chosen chosen(given, rule, dtype, call);
  properties::SuiteReport report{
      .options = {chosen.implementation, seed, cases, chosen.kernels.get(), call.progress()},
      .replay = [=](const std::string& id) {
        return "the same call with ids=['" + id + "'], seed=" + std::to_string(seed) +
               ", cases=" + std::to_string(cases);
      }};
  report.outcomes =
      run_for(given, call, [&] { return check_claims(agenda.registered(), report.options); });
  report.findings =
      run_for(given, call, [&] { return agenda.findings(report.options, report.replay); });
  return nb::make_tuple(to_string(report.verdict()), to_str(to_text(report, !ids.empty())),
                        to_str(to_json(report)), to_str(to_junit(to_test_suite(report))));
}

nb::tuple run_reproduction(std::string_view id, const nb::object& given,
                           const std::optional<Rule>& rule, std::string_view dtype,
                           std::uint64_t seed, std::optional<std::int64_t> steps) {
  const properties::Claim& claim = properties::find_claim(id);
  LongCall call;
  const Chosen chosen(given, rule, dtype, call);
  const properties::Reproduction shown = run_for(given, call, [&] {
    return reproduce(claim, {.implementation = chosen.implementation,
                             .steps = steps,
                             .seed = seed,
                             .kernels = chosen.kernels.get(),
                             .progress = call.progress()});
  });
  return nb::make_tuple(to_string(shown.verdict()), to_str(to_text(shown)),
                        to_str(to_json(claim, shown)), to_str(io::to_svg(shown.plot)),
                        to_str(io::to_csv(shown.plot)));
}

}  // namespace

void bind_claims(nb::module_& module) {
  module.def("claims", run_claims, "ids"_a, "subject"_a.none(), "rule"_a.none(), "dtype"_a,
             "seed"_a, "cases"_a, "rule_as_written"_a.none());
  module.def("reproduce", run_reproduction, "id"_a, "subject"_a.none(), "rule"_a.none(), "dtype"_a,
             "seed"_a, "steps"_a.none());
}

}  // namespace truestep::python
