// The formula is right, but it is given another gradient than the trace has.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/diagnosis/catalogue.h"
#include "truestep/oracle/diagnosis/free_number.h"
#include "truestep/oracle/trace/layout.h"

namespace truestep::oracle::hypotheses {
namespace {

/// The gradient, or else the parameter, lies in this layout and is walked as if contiguous.
Hypothesis ignoring_strides(Layout layout, bool of_the_gradient) {
  const auto apply = [=](Rule& /*rule*/, Trace& trace) {
    for (TraceTensor& tensor : trace.tensors) {
      if (tensor.shape.size() < 2) continue;
      if (of_the_gradient) {
        tensor.grad = in_memory_order(tensor.grad, layout);
        continue;
      }
      for (io::Array* array : {&tensor.param.before, &tensor.param.after})
        *array = in_memory_order(*array, layout);
    }
  };
  return {of_the_gradient ? "layout/gradient-strides" : "layout/parameter-strides",
          fmt::format("strides are ignored, so a {} {} is read as if it were contiguous",
                      layout == Layout::transposed ? "transposed" : "channels-last",
                      of_the_gradient ? "gradient" : "parameter"),
          apply,
          "",
          {"layout"}};
}

/// A product or quotient that the optimizer formed, or the recording did, has this relative error.
double rounding_of(const TraceTensor& tensor) {
  return 2 * info(tensor.grad.type().format).unit_roundoff;
}

Hypothesis recorded_times(const Number& number) {
  const double scale = number.value();
  const bool is_exact = scale == std::exp2(std::ilogb(scale));
  const auto apply = [=](Rule& /*rule*/, Trace& trace) {
    for (TraceTensor& tensor : trace.tensors) {
      tensor.quirks.gradient = [scale](double g, std::size_t /*row*/) { return g / scale; };
      tensor.quirks.gradient_error = is_exact ? 0 : rounding_of(tensor);
    }
  };
  // Where state is hidden, another lr or eps can be the very same function.
  return {"gradient/scale",
          fmt::format("the recorded gradient is {} times the one that was used, as when it is "
                      "recorded on the other side of loss scaling, accumulation or averaging",
                      number.text()),
          apply,
          "",
          {"gradient", "lr", "eps"},
          2};
}

Hypothesis clipped_to(const Number& limit) {
  Hypothesis clipped = distorting(
      "gradient/clipped", fmt::format("the gradient is clipped to [-{0}, {0}]", limit.text()),
      [most = limit.value()](double g) { return std::clamp(g, -most, most); });
  clipped.apply = [clip = clipped.apply](Rule& rule, Trace& trace) {
    clip(rule, trace);
    for (TraceTensor& tensor : trace.tensors) tensor.quirks.gradient_error = rounding_of(tensor);
  };
  return clipped;
}

/// The gradients that the symptoms were read with, at their largest.
double largest_gradient(const Symptoms& symptoms) {
  const TraceTensor& tensor = symptoms.tensor();
  double largest = 0;
  for (const Reading& reading : symptoms.readings()) {
    double g = 0;
    if (reading.slot || !reading.is_outside) continue;
    tensor.grad.read(reading.row * tensor.size + reading.index, {&g, 1});
    largest = std::fmax(largest, std::abs(g));
  }
  double first = 0;
  tensor.grad.read(symptoms.first().row * tensor.size + symptoms.first().element, {&first, 1});
  return std::fmax(largest, std::abs(first));
}

/// |g|^2 at each row.
std::vector<double> squared_norms(const TraceTensor& tensor) {
  std::vector<double> sums(tensor.rows());
  std::vector<double> piece;
  for (std::size_t row = 0; row < sums.size(); ++row) {
    for (std::size_t done = 0; done < tensor.size; done += piece.size()) {
      piece.resize(std::min<std::size_t>(tensor.size - done, 4096));
      tensor.grad.read(row * tensor.size + done, piece);
      for (const double g : piece) sums[row] += g * g;
    }
  }
  return sums;
}

using Norms = std::map<std::string, std::vector<double>>;  // squared, by tensor name and row

// Libraries add up to 1e-6 to the norm, and form it in float32 at best.
Hypothesis clipped_by_norm(const std::shared_ptr<const Norms>& norms, bool is_global,
                           const Number& limit) {
  const auto apply = [norms, most = limit.value()](Rule& /*rule*/, Trace& trace) {
    for (TraceTensor& tensor : trace.tensors) {
      tensor.quirks.gradient =
          [most, own = std::shared_ptr<const std::vector<double>>(norms, &norms->at(tensor.name))](
              double g, std::size_t row) {
            return g * std::min(1.0, most / std::sqrt((*own)[row]));
          };
      tensor.quirks.gradient_error = 1e-6 / most + 2 * rounding_of(tensor) + 0x1p-20;
    }
  };
  return {"gradient/clipped-norm",
          fmt::format("the gradient is clipped to a norm of {}, {}, after it was recorded",
                      limit.text(), is_global ? "over all tensors" : "in each tensor"),
          apply,
          "",
          {"gradient"},
          2};
}

}  // namespace

Hypothesis distorting(std::string id, std::string text,
                      const std::function<double(double)>& distorted) {
  const auto apply = [=](Rule& /*rule*/, Trace& trace) {
    for (TraceTensor& tensor : trace.tensors)
      tensor.quirks.gradient = [=](double g, std::size_t /*row*/) { return distorted(g); };
  };
  return {std::move(id), std::move(text), apply, "", {"gradient"}};
}

List misread_gradients(const Symptoms& symptoms) {
  List list;
  for (const Format format : {Format::bfloat16, Format::float16, Format::float32}) {
    list.push_back(distorting("gradient/rounded", "the gradient is rounded to " + to_string(format),
                              [=](double g) { return round_to(format, g); }));
  }
  const std::size_t rank = symptoms.tensor().shape.size();
  for (const bool of_the_gradient : {true, false}) {
    if (rank > 1) list.push_back(ignoring_strides(Layout::transposed, of_the_gradient));
    if (rank > 2) list.push_back(ignoring_strides(Layout::channels_last, of_the_gradient));
  }
  return list;
}

List fitted_gradients(const Symptoms& symptoms) {
  List list;
  const FreeNumber scale{1, false, recorded_times};
  const FreeNumber share{
      1, false, [](const Number& x) { return recorded_times(Number::binary(1 / x.value())); }};
  // State is nearer to linear in the one, and the effect of eps in the other.
  std::optional<double> times = estimate(symptoms, scale);
  if (const auto used = times ? std::nullopt : estimate(symptoms, share)) times = 1 / *used;
  if (times) {
    // A loss scale is a large power of two, and no coincidence.
    const double power = std::exp2(std::round(std::log2(*times)));
    list.push_back(recorded_times(Number::binary(power)));
    list.back().digits = power >= 256 ? 0 : 3;
    std::ranges::move(roundings_of(*times, symptoms, scale), std::back_inserter(list));
    std::ranges::move(roundings_of(1 / *times, symptoms, share), std::back_inserter(list));
  }
  const FreeNumber limit{largest_gradient(symptoms) / 2, false, clipped_to};
  if (const auto most = estimate(symptoms, limit))
    std::ranges::move(roundings_of(*most, symptoms, limit), std::back_inserter(list));
  return list;
}

List clipped_norms(const Symptoms& symptoms) {
  const std::vector<TraceTensor>& tensors = symptoms.failing().trace->tensors;
  const TraceTensor& failing = symptoms.tensor();
  Norms each, global;
  std::vector<double> sum(failing.rows());
  bool share_steps = true;
  for (const TraceTensor& tensor : tensors) {
    const std::vector<double>& own = each[tensor.name] = squared_norms(tensor);
    share_steps &= *tensor.step_numbers == *failing.step_numbers;
    if (share_steps) std::ranges::transform(sum, own, sum.begin(), std::plus());
  }
  for (const TraceTensor& tensor : tensors) global[tensor.name] = sum;
  List list;
  for (const bool is_global : {true, false}) {
    if (is_global ? !share_steps : tensors.size() == 1) continue;
    const auto norms = std::make_shared<const Norms>(is_global ? global : each);
    const auto at = [&](const Number& most) { return clipped_by_norm(norms, is_global, most); };
    // Clipping has begun by the first error, so the limit is below a norm up to then.
    const std::vector<double>& own = norms->at(failing.name);
    const double start =
        std::sqrt(std::ranges::max(std::span(own).first(symptoms.first().row + 1)));
    const double least = std::sqrt(std::ranges::min(own));
    double most = start > 0 ? estimate(symptoms, {start, false, at}).value_or(0) : 0;
    if (most == 0 && least > 0) most = estimate(symptoms, {least / 2, false, at}).value_or(0);
    // Where every step is clipped, a rule that divides by the gradient's size hides the limit.
    const auto is_hidden = [&](double limit) {
      return limit > 0 && limit <= least && !symptoms.refute(at(Number::binary(limit))) &&
             !symptoms.refute(at(Number::binary(limit / 2)));
    };
    const bool hides_the_estimate = is_hidden(most);
    if (const double limit = is_hidden(least) ? least : hides_the_estimate ? most : 0; limit > 0) {
      list.push_back(at(Number::binary(limit)));
      list.back().text = "every step's gradient is clipped to the same norm after it was recorded";
    }
    if (most == 0 || hides_the_estimate) continue;
    // Any step of a steady length, as under a trust ratio, fits some limit below every norm.
    for (Hypothesis& one : roundings_of(most, symptoms, {start, false, at})) {
      if (most > least || one.digits <= at(Number()).digits + 2) list.push_back(std::move(one));
    }
  }
  return list;
}

}  // namespace truestep::oracle::hypotheses
