#include "truestep/rules/dataset.h"

#include <algorithm>

#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep {

Classes classes_of(const Dataset& data) {
  std::vector<Number> labels;
  for (const Example& row : data.rows) {
    if (std::ranges::count(labels, row.label.value(), &Number::value) > 0) continue;
    if (labels.size() == 2) {
      throw InputError("line " + std::to_string(row.line) + ": " + quote(row.label.text()) +
                       " is a third label, after " + quote(labels[0].text()) + " and " +
                       quote(labels[1].text()) +
                       "; keep two classes for logistic, or use least-squares");
    }
    labels.push_back(row.label);
  }
  if (labels.empty()) throw InputError("the data have no rows");
  std::ranges::sort(labels, {}, &Number::value);
  if (labels.size() == 2) return {.positive = labels[1], .negative = labels[0]};
  if (labels[0].value() == 1) return {.positive = labels[0]};
  if (labels[0].value() == -1) return {.negative = labels[0]};
  throw InputError("line " + std::to_string(data.rows[0].line) +
                   ": this and every other label is " + quote(labels[0].text()) +
                   ", whose class is unclear; write +1 or -1, or add rows of the other class");
}

}  // namespace truestep
