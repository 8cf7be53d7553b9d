// check, probe, identify and diff.

#include "truestep/oracle/check.h"
#include "truestep/oracle/compare/diff.h"
#include "truestep/oracle/compare/identify.h"
#include "truestep/oracle/probe/probe.h"
#include "truestep/python/native/core_subject.h"

namespace truestep::python {
namespace {

using namespace nb::literals;
using oracle::Report;
using Name = std::optional<std::string>;

template <class Result>
nb::tuple text_and_json(const Result& result) {
  return nb::make_tuple(to_str(to_text(result)), to_str(to_json(result)));
}

Report check_arrays(const io::Arrays& arrays, const Rule& rule, const Name& dtype, bool strict,
                    bool with_evidence, const std::vector<std::string>& allow) {
  oracle::CheckOptions options{{.dtype = format_named(dtype)}, strict, with_evidence, allow};
  LongCall call;
  return call.aside([&] {
    Report report = oracle::check(polling(arrays, call), rule, options);
    if (!report.smallest_case) return report;
    for (auto& [name, array] : report.smallest_case->by_name) {  // it outlives the call's arrays
      std::vector<std::byte> bytes(array.bytes().size());
      array.bytes().read(0, bytes);
      array = io::Array(array.shape(), array.type(), io::in_memory(std::move(bytes)));
    }
    return report;
  });
}

Report probe_subject(const nb::object& given, const Rule& rule, std::string_view dtype,
                     std::uint64_t seed, bool huge, const std::string& only,
                     const std::vector<std::string>& shape_texts,
                     const std::vector<std::string>& allow) {
  std::vector<ShapePattern> shapes;
  std::ranges::transform(shape_texts, std::back_inserter(shapes), parse_shape);
  LongCall call;
  const std::unique_ptr<Subject> subject = subject_from(given, call);
  return run_for(given, call, [&] {
    return oracle::probe(
        *subject, rule,
        {parse_format(dtype), seed, huge, only, true, call.progress(), shapes, allow});
  });
}

nb::tuple identify_arrays(const io::Arrays& arrays, const std::optional<Rule>& hint,
                          const Name& dtype) {
  LongCall call;
  return text_and_json(call.aside([&] {
    return oracle::identify(polling(arrays, call), {format_named(dtype), hint, call.progress()});
  }));
}

nb::tuple identify_subject(const nb::object& given, const std::optional<Rule>& hint,
                           const Name& dtype, bool tells_settings,
                           const std::vector<std::string>& libraries,
                           std::optional<double> supplied_lr) {
  LongCall call;
  const std::unique_ptr<Subject> subject = subject_from(given, call);
  return text_and_json(run_for(given, call, [&] {
    return oracle::identify(*subject, {format_named(dtype), hint, call.progress(), tells_settings,
                                       libraries, supplied_lr});
  }));
}

}  // namespace

void bind_oracle(nb::module_& module) {
  module.def("check", check_arrays, "arrays"_a, "rule"_a, "dtype"_a.none(), "strict"_a,
             "with_evidence"_a, "allow"_a);
  module.def("probe", probe_subject, "subject"_a, "rule"_a, "dtype"_a, "seed"_a, "huge"_a, "only"_a,
             "shapes"_a, "allow"_a);
  module.def("identify_trace", identify_arrays, "arrays"_a, "hint"_a.none(), "dtype"_a.none());
  module.def("identify_subject", identify_subject, "subject"_a, "hint"_a.none(), "dtype"_a.none(),
             "tells_settings"_a, "libraries"_a, "supplied_lr"_a.none());
  module.def("diff", [](const Rule& first, const Rule& second, bool is_fitted) {
    LongCall call;
    return text_and_json(call.aside([&] { return oracle::diff(first, second, is_fitted); }));
  });
  module.def("diff_groups", [](const std::vector<std::tuple<Rule, Rule, std::vector<int>>>& given,
                               bool is_fitted) {
    std::vector<oracle::ParameterGroup> first;
    std::vector<Rule> second;
    for (const auto& [a, b, ranks] : given) {
      first.push_back({a, ranks});
      second.push_back(b);
    }
    LongCall call;
    return text_and_json(call.aside([&] { return oracle::diff(first, second, is_fitted); }));
  });
}

}  // namespace truestep::python
