#include "truestep/oracle/variants/rivals.h"

#include <algorithm>

#include "truestep/oracle/variants/siblings.h"
#include "truestep/rules/number.h"

namespace truestep::oracle {

using Evidence = Judge::Evidence;

std::vector<Rival> sibling_rivals(const Case& data, const Rule& rule, bool strict) {
  std::vector<Rival> rivals;
  for (const Sibling& sibling : siblings_of(rule, data.trace)) {
    const Judge judge(data.trace, sibling.rule, data.options);
    rivals.push_back({sibling.change, sibling.meaning, strict,
                      strict ? data.rejects(judge, Evidence::param_or_state)
                             : judge.rejects(data.sample, Evidence::param_or_state)});
  }
  return rivals;
}

std::optional<double> lr_resolution(const Case& data, const Judge& judge) {
  std::optional<double> resolution;
  for (int digits = 1; digits <= std::numeric_limits<double>::digits10; ++digits) {
    const double error = Number::decimal("1e-" + std::to_string(digits)).value();
    if (!judge.with_lr_times(1 + error).rejects(data.sample, Evidence::param) ||
        !judge.with_lr_times(1 - error).rejects(data.sample, Evidence::param)) {
      break;
    }
    resolution = error;
  }
  return resolution;
}

}  // namespace truestep::oracle
