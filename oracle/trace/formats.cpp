#include "truestep/oracle/trace/formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/rules/dialects.h"
#include "truestep/rules/error.h"
#include "truestep/rules/state.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

template <class Predicate>
std::optional<double> first_value(const io::Array& array, const Predicate& wanted) {
  std::vector<double> values;
  for (std::size_t done = 0; done < array.size(); done += values.size()) {
    values.resize(std::min<std::size_t>(array.size() - done, 4096));
    array.read(done, values);
    if (const auto found = std::ranges::find_if(values, wanted); found != values.end())
      return *found;
  }
  return std::nullopt;
}

std::optional<double> first_misfit(const io::Array& array, Format format) {
  return first_value(array, [&](double x) { return !std::isnan(x) && round_to(format, x) != x; });
}

bool needs_most_bits(double value, Format format) {
  int exponent = 0;
  const int half = -std::ilogb(info(format).unit_roundoff) / 2;
  return std::abs(std::fmod(std::ldexp(std::frexp(value, &exponent), half), 1)) > 0;
}

std::optional<double> first_misfit(const Series& series, Format format) {
  if (format == series.format()) return std::nullopt;
  const std::optional<double> misfit = first_misfit(series.before, format);
  return misfit || series.continuous || series.input_only ? misfit
                                                          : first_misfit(series.after, format);
}

void require_format(const Series& series, Format declared, const char* how) {
  if (!holds(series.format(), declared)) {
    throw InputError(fmt::format("{} is saved as {}, which cannot hold the {} that {} declares",
                                 quote(series.name), to_string(series.format()),
                                 to_string(declared), how));
  }
  if (const std::optional<double> misfit = first_misfit(series, declared)) {
    throw InputError(fmt::format("{} holds {}, which is not a {} as {} declares",
                                 quote(series.name), shortest_decimal(*misfit, series.format()),
                                 to_string(declared), how));
  }
}

}  // namespace

Arithmetic declared_arithmetic(const Rule& rule, Format param, std::size_t norm_terms) {
  const Profile& profile = rule.profile;
  const Format compute = profile.compute_for(param);
  Arithmetic arithmetic{
      .compute = compute,
      .scalars = profile.scalars.value_or(compute),
      .param = param,
      .grad = param,
      .narrow_product = profile.narrow_product.value_or(
          dialect_of(rule).multiplies_in_state_format() && holds(param, compute)),
      .sum_depth = profile.sum_depth != 0 ? static_cast<double>(profile.sum_depth)
                                          : static_cast<double>(norm_terms),
      .rounding = profile.param_store(),
      .state_rounding = profile.state_store(),
      .master = profile.master,
      .kahan = profile.kahan,
      .iteration = profile.iteration.value_or(compute),
      .iteration_rounding = profile.iteration_rounding.value_or(IterationRounding::fused)};
  if (profile.approximate != 0) {
    arithmetic.root_roundings = arithmetic.division_roundings =
        2 * static_cast<double>(profile.approximate) + 1;
  }
  for (const Slot slot : kSlots) arithmetic.state[slot] = profile.state[slot].value_or(param);
  return arithmetic;
}

Arithmetic arithmetic_for(const TraceTensor& tensor, const Rule& rule, std::optional<Format> dtype,
                          std::size_t norm_terms) {
  Arithmetic arithmetic =
      declared_arithmetic(rule, dtype.value_or(tensor.param.format()), norm_terms);
  arithmetic.grad = tensor.grad.type().format;
  for (const Slot slot : kSlots) {
    // An array that is saved like the parameter was widened like it, if at all.
    const auto& shown = tensor.state[slot];
    if (shown && !rule.profile.state[slot] && shown->format() != tensor.param.format()) {
      arithmetic.state[slot] = shown->format();
    }
    if (is_quantised(rule, slot, tensor.size)) arithmetic.state[slot] = Format::float32;
  }
  return arithmetic;
}

void require_declared_formats(const Trace& trace, const Rule& rule, std::optional<Format> dtype) {
  for (const TraceTensor& tensor : trace.tensors) {
    const Arithmetic arithmetic = arithmetic_for(tensor, rule, dtype);
    require_format(tensor.param, arithmetic.param, "--dtype");
    for (const Slot slot : kSlots) {
      if (const auto& shown = tensor.state[slot]; shown && !is_quantised(rule, slot, tensor.size)) {
        require_format(
            *shown, arithmetic.state[slot],
            rule.profile.state[slot] ? "the rule" : "--dtype, without state=... in the rule,");
      }
    }
  }
}

std::optional<NarrowerDtype> narrower_dtype(const Trace& trace) {
  for (const Format format : {Format::bfloat16, Format::float16, Format::float32}) {
    const auto fits = [&](const TraceTensor& tensor) {
      const Format saved = tensor.param.format();
      return saved != format && holds(saved, format) && !first_misfit(tensor.param, format);
    };
    const auto fills = [&](const TraceTensor& tensor) {
      const auto is_long = [&](double x) { return needs_most_bits(x, format); };
      return first_value(tensor.param.after, is_long) ||
             first_value(tensor.param.before, is_long) ||
             (!first_misfit(tensor.grad, format) && first_value(tensor.grad, is_long));
    };
    if (std::ranges::all_of(trace.tensors, fits)) {
      return NarrowerDtype{format, std::ranges::any_of(trace.tensors, fills)};
    }
  }
  return std::nullopt;
}

}  // namespace truestep::oracle
