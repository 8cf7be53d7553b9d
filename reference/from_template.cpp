#include <utility>

#include "truestep/reference/exact_optimizer.h"
#include "truestep/reference/feasible_set.h"
#include "truestep/reference/make_method.h"
#include "truestep/rules/rule_to_solve.h"

namespace truestep::reference {
namespace {

template <class S>
class ExactMethod final : public Method<S> {
 public:
  ExactMethod(const Rule& rule, const Vector<S>& x1, std::vector<Number> step_sizes)
      : Method<S>(x1),
        rule_(rule),
        step_sizes_(std::move(step_sizes)),
        afterwards_(projects_afterwards(rule) ? make_set<S>(std::exchange(rule_.set, {}), x1.size())
                                              : nullptr),
        optimizer_(rule_, {{static_cast<std::size_t>(x1.size())}}) {
    if (!step_sizes_.empty() && !uses(rule, Setting::lr))
      throw InputError("the formula has no lr for the step sizes to replace");
  }

 private:
  Vector<S> next(std::int64_t t, const Vector<S>& g) override {
    rule_.settings[Setting::lr] = step_size_at(t, rule_, step_sizes_);
    Vector<S> x = this->x();
    optimizer_.step(t, rule_.settings, {&x, 1}, {&g, 1});
    return afterwards_ ? afterwards_->project(x) : x;
  }

  Rule rule_;
  std::vector<Number> step_sizes_;
  Set<S> afterwards_;
  ExactOptimizer<S> optimizer_;
};

}  // namespace

template <class S>
std::unique_ptr<Method<S>> from_template(const Rule& rule, const Vector<S>& x1,
                                         const std::vector<Number>& step_sizes) {
  return std::make_unique<ExactMethod<S>>(rule, x1, step_sizes);
}

template std::unique_ptr<Method<Real>> from_template(const Rule&, const Vector<Real>&,
                                                     const std::vector<Number>&);
template std::unique_ptr<Method<double>> from_template(const Rule&, const Vector<double>&,
                                                       const std::vector<Number>&);

}  // namespace truestep::reference
