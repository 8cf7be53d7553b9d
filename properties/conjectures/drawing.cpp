// The cases that RapidCheck draws. They have ties, zeros and the ends of each setting's range,
// which a search by small changes would not meet.

#include "truestep/properties/conjectures/plan.h"
#include "truestep/properties/generators.h"

namespace truestep::properties::conjectures {
namespace {

double drawn_setting(Kind kind) {
  using draw::one_of;
  switch (kind) {
    case Kind::weight:
      return one_of<double>({0.5, 0, 0.25, 0.75, 0.9, 0.99, 0.999, 0.1});
    case Kind::fraction:
      return one_of<double>({0.5, 0, 1, 0.25, 0.75, 0.9, 0.1});
    case Kind::momentum:
      return one_of<double>({0.5, 0, 0.9, 0.99, 1, 2});
    case Kind::guard:
      return one_of<double>({0, 1, 1e-8, 1e-3, 0.25, 10});
    case Kind::exponent:
      return one_of<double>({1, 0.5, 0, 2, 0.25, 3});
    case Kind::count:
    case Kind::size:
      return one_of<double>({1, 0, 2, 3, 5, 10, 100, 1000});
    case Kind::iterations:
      return draw::integer(0, 6);
    default:
      const auto size = one_of<double>({1, 0.5, 2, 0, 0.1, 10, 0.01, 100, 1e-4});
      return is_signed(kind) && size != 0 && draw::integer(0, 1) == 1 ? -size : size;
  }
}

Instance draw_instance(const Question& question) {
  Instance instance;
  for (const Setting setting : kSettings) instance.settings[setting] = question.rule[setting];
  for (const Setting setting : question.drawn) {
    if (std::isnan(instance.settings[setting]) || draw::integer(0, 2) > 0)
      instance.settings[setting] = drawn_setting(question.rule.kind_of(setting));
  }
  instance.shape = draw::integer(0, static_cast<int>(question.shapes.size()) - 1);
  const std::size_t size = formula::Grid(question.shapes[instance.shape]).size;
  instance.start = draw::point(size);
  const auto scale = draw::one_of<double>({1, 1, 1, 1, 0x1p-10, 0x1p10, 0x1p-30});
  for (const Row& g : draw::gradients(size)) {
    for (const double entry : g) instance.gradients.push_back(entry * scale);
  }
  instance.keep_steps(std::min(instance.steps(), std::max<std::size_t>(4, kMostElements / size)));
  return instance;
}

}  // namespace

Instance drawn_instance(const Question& question, std::uint64_t seed, std::int64_t index) {
  const std::scoped_lock lock(rapidcheck_mutex);
  const rc::Random random({seed, static_cast<std::uint64_t>(index), 0, 0});
  const int size = 1 + static_cast<int>(37 * index % rc::kNominalSize);  // each size in turn
  return rc::gen::exec([&] { return draw_instance(question); })(random, size).value();
}

}  // namespace truestep::properties::conjectures
