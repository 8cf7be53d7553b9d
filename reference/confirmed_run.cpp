#include "truestep/reference/confirmed_run.h"

#include <algorithm>
#include <limits>

#include "truestep/reference/comparison.h"
#include "truestep/reference/make_method.h"

namespace truestep::reference {
namespace {

constexpr unsigned kDoubleDigits = std::numeric_limits<double>::max_digits10;

Vector<Real> exactly(const std::vector<Number>& numbers) {
  Vector<Real> result(numbers.size());
  std::ranges::transform(numbers, result.begin(), to_scalar<Real>);
  return result;
}

void require_finite(const std::vector<Number>& numbers) {
  for (const Number& number : numbers) {
    if (!std::isfinite(number.value())) throw InputError(number.text() + " is not a finite number");
  }
}

}  // namespace

class ConfirmedRun::AtPrecision {
 public:
  AtPrecision(const ConfirmedRun& run, unsigned digits) : run_(run), digits_(digits) {
    const WorkingPrecision precision(digits);
    method_ = make_method(run.rule_, exactly(run.start_));
  }

  [[nodiscard]] unsigned digits() const { return digits_; }

  const Vector<Real>& caught_up(const Progress& progress) {
    const WorkingPrecision precision(digits_);
    for (auto t = static_cast<std::size_t>(method_->steps()); t < run_.steps(); ++t) {
      if (progress) progress("stepping", static_cast<double>(t) / run_.steps());
      method_->step(exactly(run_.gradients_[t]));
    }
    return method_->x();
  }

 private:
  const ConfirmedRun& run_;
  unsigned digits_;
  std::unique_ptr<Method<Real>> method_;
};

ConfirmedRun::ConfirmedRun(Rule rule, std::vector<Number> start, unsigned digits)
    : rule_(std::move(rule)),
      start_(std::move(start)),
      wanted_(digits),
      working_(std::max(digits, kDoubleDigits) + 2 * kGuardDigits) {
  require_runnable(rule_);
  if (digits < 1 || digits > kDigitsToGiveUp)
    throw InputError("digits must be from 1 to " + std::to_string(kDigitsToGiveUp));
  if (start_.empty()) throw InputError("the starting point has no elements");
  require_finite(start_);
  working_ += std::max({longest_decimal(start_), longest_decimal(rule_.settings.values),
                        longest_decimal(rule_.set.numbers)});
  confirm({});
}

ConfirmedRun::~ConfirmedRun() = default;

void ConfirmedRun::step(std::vector<Number> gradient, const Progress& progress) {
  if (gradient.size() != start_.size())
    throw InputError("the gradient and the iterate differ in dimension");
  require_finite(gradient);
  working_ = std::max(working_, longest_decimal(gradient) + 2 * kGuardDigits);
  gradients_.push_back(std::move(gradient));
  try {
    confirm(progress);
  } catch (...) {
    gradients_.pop_back();
    coarse_ = nullptr;
    fine_ = nullptr;
    throw;
  }
}

void ConfirmedRun::confirm(const Progress& progress) {
  for (unsigned digits = working_; digits <= 4 * kDigitsToGiveUp; digits *= 2) {
    if (fine_ && fine_->digits() == digits) coarse_ = std::move(fine_);
    if (!coarse_ || coarse_->digits() != digits)
      coarse_ = std::make_unique<AtPrecision>(*this, digits);
    if (!fine_ || fine_->digits() != 2 * digits)
      fine_ = std::make_unique<AtPrecision>(*this, 2 * digits);
    const Vector<Real>& coarse = coarse_->caught_up(progress);
    const Vector<Real>& fine = fine_->caught_up(progress);
    const WorkingPrecision precision(2 * digits);
    Comparison comparison(std::max(wanted_, kDoubleDigits), digits);
    std::vector<std::string> texts;
    std::vector<double> values;
    for (Index i = 0; i < fine.size(); ++i) {
      const std::optional<std::string> settled = comparison.settle(coarse[i], fine[i]);
      if (!settled) break;
      const bool is_zero = *settled == "0";
      texts.push_back(is_zero ? *settled : fine[i].str(wanted_));
      values.push_back(is_zero ? 0 : fine[i].convert_to<double>());
    }
    if (texts.size() < start_.size()) continue;
    working_ = digits;
    texts_ = std::move(texts);
    values_ = std::move(values);
    return;
  }
  throw InputError("step " + std::to_string(steps()) +
                   " is too sensitive to rounding: no two precisions agree on it");
}

}  // namespace truestep::reference
