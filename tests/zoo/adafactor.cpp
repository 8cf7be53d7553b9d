// Adafactor, restated without the template.

#include <algorithm>
#include <numeric>

#include "support/memory.h"
#include "truestep/oracle/subjects/callback.h"
#include "zoo/kernel.h"

namespace truestep::testing {
namespace {

using Floats = std::vector<float>;

float mean_of(const Floats& values) {
  return std::accumulate(values.begin(), values.end(), 0.0F) / static_cast<float>(values.size());
}

float rms_of(Floats values) {
  for (float& value : values) value *= value;
  return std::sqrt(mean_of(values));
}

struct Adafactor {
  std::string fault;
  Floats row, col, v;

  /// g over the root of its estimated square.
  Floats directions(const truestep_tensor& x) {
    const Memory grad(x, x.grad);
    const auto fresh =
        static_cast<float>(std::pow(static_cast<double>(x.step), -x.settings->beta2_power));
    const auto square = [&](std::int64_t i) {
      return grad[i] * grad[i] + static_cast<float>(x.settings->eps);
    };
    Floats d(x.size);
    if (x.rank == 1) {
      v.resize(x.size);
      for (std::int64_t i = 0; i < x.size; ++i)
        d[i] = grad[i] / std::sqrt(v[i] += fresh * (square(i) - v[i]));
      return d;
    }
    const std::int64_t rows = x.shape[0], cols = x.shape[1];
    Floats by_row(rows), by_col(cols);
    for (std::int64_t i = 0; i < x.size; ++i) {
      by_row[i / cols] += square(i);
      by_col[i % cols] += square(i);
    }
    row.resize(rows);
    col.resize(cols);
    const std::int64_t height =
        fault == "Adafactor is wrong on tall matrices" ? std::min(rows, cols) : rows;
    for (std::int64_t r = 0; r < rows; ++r)
      row[r] = (1 - fresh) * row[r] + fresh * (by_row[r] / static_cast<float>(cols));
    for (std::int64_t c = 0; c < cols; ++c)
      col[c] = (1 - fresh) * col[c] + fresh * (by_col[c] / static_cast<float>(height));
    const float level = mean_of(row);
    for (std::int64_t i = 0; i < x.size; ++i)
      d[i] = 1 / std::sqrt(row[i / cols] / level) * (1 / std::sqrt(col[i % cols])) * grad[i];
    return d;
  }

  const char* operator()(const truestep_request& request) {
    const truestep_tensor& x = *request.tensors[0];
    if (x.rank > 2) return "it takes vectors and matrices";
    if (request.reset != 0) row = col = v = {};
    const truestep_settings& s = *x.settings;
    const Memory param(x, x.param);
    Floats kept(x.size);
    for (std::int64_t i = 0; i < x.size; ++i)
      kept[i] = param[i] - static_cast<float>(s.lr * s.weight_decay) * param[i];
    const Floats d = directions(x);
    const auto rate =
        static_cast<float>(std::min(s.lr, 1 / std::sqrt(static_cast<double>(x.step))));
    const float step = rate * std::max(static_cast<float>(s.min_scale), rms_of(kept)) /
                       std::max(1.0F, rms_of(d) / static_cast<float>(s.clip_threshold));
    for (std::int64_t i = 0; i < x.size; ++i) param.set(i, kept[i] - step * d[i]);
    return nullptr;
  }
};

}  // namespace

std::unique_ptr<Subject> make_adafactor_subject(std::string_view fault) {
  return oracle::callback_subject("the zoo's Adafactor",
                                  TRUESTEP_FLOAT32 | TRUESTEP_BFLOAT16 | TRUESTEP_FLOAT16, 0,
                                  Adafactor{std::string(fault)});
}

}  // namespace truestep::testing
