#include <fmt/format.h>

#include "truestep/cli/commands.h"
#include "truestep/cli/json_line.h"
#include "truestep/io/safetensors.h"
#include "truestep/oracle/report/page.h"
#include "truestep/oracle/vectors.h"
#include "truestep/rules/rule_string.h"

namespace truestep::cli {

Outcome vectors(const VectorsArguments& arguments, bool json) {
  const io::Arrays arrays = oracle::make_vectors(parse_rule(arguments.rule),
                                                 parse_format(arguments.dtype), arguments.seed);
  require_writable("-o", arguments.output);
  require_safetensors_name("-o", arguments.output);
  io::write_safetensors(arguments.output, arrays);

  const io::Shape& shape = arrays.by_name.at("param").shape();
  Json summary{{"file", arguments.output}, {"rule", arrays.metadata.at("rule")}, {"shape", shape}};
  oracle::Page page(9);
  page.add("wrote",
           fmt::format("{}: single steps of {}, in arrays of the shape {}", quote(arguments.output),
                       arrays.metadata.at("rule"), io::to_string(shape)));
  for (std::size_t row = 0; row < shape[0]; ++row) {
    const std::string& purpose = arrays.metadata.at(fmt::format("case/{}", row));
    summary["cases"].push_back(purpose);
    page.add(fmt::format("case {}", row), purpose);
  }
  page.add("next",
           "take each step, and compare with the arrays under allowed/; or save the results as "
           "new_param and give that file to `truestep check` as --outputs");
  return {json ? line_of(summary) : page.text()};
}

}  // namespace truestep::cli
