// solve.

#include "truestep/properties/solving/report.h"
#include "truestep/python/native/core_call.h"
#include "truestep/python/native/core_numbers.h"

namespace truestep::python {
namespace {

nb::tuple run_solve(const solving::Arguments& arguments, bool with_plot) {
  LongCall call;
  const auto [text, json, svg, csv] = call.aside([&] {
    const solving::Runs runs = run_rules(arguments, with_plot, call.progress());
    return std::array{to_text(runs), to_json(runs),
                      with_plot ? io::to_svg(picture_of(runs, call.progress())) : "",
                      with_plot ? io::to_csv(table_of(runs)) : ""};
  });
  return nb::make_tuple(to_str(text), to_str(json), to_str(svg), to_str(csv));
}

/// A file's name need not be UTF-8, so it comes as a path.
auto file_setter(std::optional<std::string> solving::Arguments::*file) {
  return [file](solving::Arguments& self, const std::filesystem::path& path) {
    self.*file = path.string();
  };
}

}  // namespace

void bind_solve(nb::module_& module) {
  using solving::Arguments;
  nb::class_<Arguments>(module, "SolveArguments")
      .def(nb::init<>())
      .def_rw("rules", &Arguments::rules)
      .def_rw("problem", &Arguments::problem)
      .def_rw("objective", &Arguments::objective)
      .def_rw("start", &Arguments::start)
      .def_rw("noise", &Arguments::noise)
      .def_rw("steps", &Arguments::steps)
      .def_rw("digits", &Arguments::digits)
      .def_rw("dimension", &Arguments::dimension)
      .def_rw("rows", &Arguments::rows)
      .def_rw("batch", &Arguments::batch)
      .def_rw("seed", &Arguments::seed)
      .def("read_data", file_setter(&Arguments::data))
      .def("read_gradients", file_setter(&Arguments::gradients))
      .def("read_step_sizes", file_setter(&Arguments::step_sizes))
      .def("take_gradients",
           [](Arguments& self, const Numerals& numbers, std::int64_t dimension) {
             self.gradient_list =
                 std::make_shared<GradientList>(GradientList{dimension, numbers_of(numbers)});
           })
      .def("take_step_sizes", [](Arguments& self, const Numerals& numbers) {
        self.step_size_list = numbers_of(numbers);
      });
  module.def("solve", run_solve);
}

}  // namespace truestep::python
