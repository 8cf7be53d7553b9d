#include "truestep/oracle/probe/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/probe/patterns.h"
#include "truestep/oracle/probe/shapes.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/formula/formula.h"

namespace truestep::oracle {
namespace {

// In the order of Setting. No two are alike, and none is short in binary.
constexpr PerSetting<std::pair<const char*, const char*>> kLoud{{{{"0.23", "0.11"},
                                                                  {"0.61", "0.47"},
                                                                  {"0.83", "0.71"},
                                                                  {"0.013", "0.031"},
                                                                  {"0.002", "0.005"},
                                                                  {"0.7", "0.4"},
                                                                  {"0.37", "0.19"},
                                                                  {"0.67", "0.43"},
                                                                  {"0.29", "0.17"},
                                                                  {"0.09", "0.21"},
                                                                  {"0.023", "0.041"},
                                                                  {"0.053", "0.019"},
                                                                  {"0.6", "0.73"},
                                                                  {"0.007", "0.011"},
                                                                  {"1.07", "1.3"},
                                                                  {"", ""}}}};

bool is_as_in_a_named_rule(const Rule& rule, Setting setting) {
  const bool has_its_usual_kind =
      !name_of(setting).empty() && rule.kind_of(setting) == kind_of(setting);
  return !rule.formula ||
         (has_its_usual_kind && (setting <= Setting::eps || setting == Setting::weight_decay ||
                                 setting == Setting::momentum));
}

/// Loud counts keep the order of their defaults, so that a warm-up ends before its schedule does.
double shorter_counts(const Rule& rule, Setting setting) {
  const auto rank = [&](Setting one) {
    return std::pair(rule.formula->settings[one].default_value.value_or(Number()).value(), one);
  };
  return static_cast<double>(std::ranges::count_if(kSettings, [&](Setting other) {
    return rule.kind_of(other) == Kind::count && rank(other) < rank(setting);
  }));
}

// A number of unknown use stays near its default, on the same side of 1, unless that is small.
Number loud_by_kind(const Rule& rule, Setting setting, bool is_the_other) {
  const auto place = static_cast<double>(5 * static_cast<std::size_t>(setting) % 17);
  const double usual = rule.formula->settings[setting].default_value.value_or(Number()).value();
  const auto decimal = [](double value) { return Number::decimal(fmt::format("{:.3g}", value)); };
  const double nudge = is_the_other ? 1.13 : 1.07;
  switch (rule.kind_of(setting)) {
    case Kind::weight:
    case Kind::fraction:
    case Kind::momentum:
      return decimal((0.517 + 0.019 * place) * (is_the_other ? 0.81 : 1));
    case Kind::count:
      return decimal(3 + 2 * shorter_counts(rule, setting) + (is_the_other ? 1 : 0));
    case Kind::iterations:
      return decimal(is_the_other ? 4 : 3);
    case Kind::coefficient:  // larger ones would make the iteration diverge
      return decimal(usual / nudge);
    case Kind::guard:
      return decimal((0.0171 + 0.0006 * place) * (is_the_other ? 1.7 : 1));
    default:
      if (std::abs(usual) >= 0.1)
        return decimal(std::abs(usual) >= 1 ? usual * nudge : usual / nudge);
      return decimal(std::copysign((0.0431 + 0.0023 * place) * (is_the_other ? 0.7 : 1), usual));
  }
}

/// The least of a typed rule's guards that is not 0.
std::optional<double> least_guard(const Rule& rule) {
  std::optional<double> least;
  for (const Setting setting : kSettings) {
    if (uses(rule, setting) && rule.kind_of(setting) == Kind::guard && rule[setting] > 0)
      least = std::min(rule[setting], least.value_or(HUGE_VAL));
  }
  return least;
}

/// One element's weight and gradients.
class Element {
 public:
  Element(const Rule& rule, std::optional<double> guard, Format format, Data data,
          std::size_t index, Draws& draws)
      : rule_(rule), format_(format), guard_(guard) {
    const double near_eps = eps_as_a_gradient();
    switch (data) {
      case Data::ordinary:
        set(draws.sized(0x1p-8, 0x1p-3), draws.sized(0x1p-5, 1), Course::falling);
        break;
      case Data::mixed:
        set_mixed(index, draws);
        break;
      case Data::faint:
        set(index % 2 == 0 ? 0 : draws.sized(near_eps / 16, near_eps),
            draws.sized(near_eps / 64, near_eps), Course::noise);
        break;
      case Data::realistic:
        set(draws.sized(0.01, 0.2), draws.sized(0.002, 0.05), Course::noise);
        break;
      case Data::extreme:
        set_extreme(index, draws);
        break;
      case Data::constant:
        set(0, draws.sized(0.1, 2), Course::constant);
        break;
      case Data::ladder:
        set(index % 3 == 0 ? draws.sized(0.01, 0.2) : 0,
            draws.sized(format == Format::float16 ? 1e-3 : 1e-4, 1), Course::steady);
        break;
      case Data::blocks:
        set_in_a_block(index / rule.profile.codec.value().block_size, draws);
        break;
      case Data::level:
      case Data::at_rest:
        set(1.5, data == Data::level ? 1 : 0, Course::constant);
        break;
    }
  }

  [[nodiscard]] double weight() const {
    if (rule_.set.kind != SetKind::box) return round_to(format_, weight_);
    const double low = rule_.set.numbers[0].value();
    const double high = rule_.set.numbers[1].value();
    const double inside = std::clamp(weight_, low, high);
    return round_to(format_,
                    inside == weight_ || !std::isfinite(high - low) ? inside : (low + high) / 2);
  }

  double gradient(std::size_t t, Draws& draws) const {
    const double noise = size_ * draws.between(0.25, 1) * (draws.between(0, 1) < 0.35 ? -1 : 1);
    const double g = course_ == Course::steady       ? std::copysign(noise, size_)
                     : course_ == Course::constant   ? size_
                     : course_ == Course::first_only ? (t == 1 ? size_ : 0)
                     : course_ == Course::fifth_only ? (t == 5 ? size_ : 0)
                     : course_ == Course::falling && t > 2 && t % 8 > 2 ? noise / 8
                                                                        : noise;
    // Without an eps, a first gradient that squares to nothing is 0/0, on which a subject may stop.
    const bool needs_a_start =
        t == 1 && !has_eps() && (rule_.formula || rule_.axes.accumulator != Accumulator::none);
    const double least = format_ == Format::float16 ? 0x1p-5 : 0x1p-40;
    return round_to(format_,
                    needs_a_start && std::abs(g) < least ? least * draws.between(1, 2) : g);
  }

 private:
  enum class Course : std::uint8_t { noise, steady, falling, constant, first_only, fifth_only };

  void set(double weight, double size, Course course) {
    weight_ = weight;
    size_ = size;
    course_ = course;
  }

  [[nodiscard]] bool has_eps() const {
    return guard_ || rule_.axes.factored ||
           (uses(rule_.axes, Setting::eps) && rule_[Setting::eps] > 0);
  }

  [[nodiscard]] double eps_as_a_gradient() const {
    if (guard_) return std::clamp(*guard_, 1e-12, 1.0);
    if (!has_eps() || rule_[Setting::eps] == 0) return 1e-6;
    const bool squared =
        rule_.axes.factored ? rule_.axes.floor == Floor::added : rule_.axes.eps == EpsPlace::inside;
    return std::clamp(squared ? std::sqrt(rule_[Setting::eps]) : rule_[Setting::eps], 1e-12, 1.0);
  }

  void set_mixed(std::size_t index, Draws& draws) {
    const bool narrow = format_ == Format::float16;
    const double least = narrow ? 0x1p-12 : rule_.has_rows() ? 1e-5 : 1e-3 * eps_as_a_gradient();
    const double size = draws.sized(least, narrow ? 4 : 30);
    const double lr = std::max(rule_[Setting::lr], 1e-6);
    constexpr std::array at_zero{Course::noise, Course::first_only, Course::fifth_only,
                                 Course::constant, Course::falling};
    if (index % 7 < at_zero.size()) return set(0, index == 1 ? 1 : size, at_zero[index % 7]);
    if (index % 7 == 5) return set(draws.sized(0.5, 2), 0, Course::constant);
    set(draws.sized(0.01 * lr, std::max(lr, std::min(1000 * lr, 8.0))), draws.sized(0x1p-8, 2),
        Course::noise);
  }

  void set_in_a_block(std::size_t block, Draws& draws) {
    const double weight = draws.between(0, 1) < 0.5 ? 0 : draws.sized(0.01, 0.2);
    const double usual = draws.sized(0.002, 0.05), chance = draws.between(0, 1);
    const bool narrow = format_ == Format::float16;
    switch (block % 8) {
      case 0:
        return set(weight, draws.sized(narrow ? 1e-4 : 1e-6, 1), Course::noise);
      case 1:
        return set(weight, 0, Course::constant);
      case 2:
        return set(weight, chance < 0.9 ? 0 : usual, Course::noise);
      case 3:
        return set(weight, -std::abs(usual), Course::steady);
      case 4:
        return set(weight, draws.sized(1e-13, 1e-5), Course::falling);  // around the floor
      case 5:  // a few are far larger than the rest, which then stop
        return chance < 0.03 ? set(weight, draws.sized(16, 64), Course::noise)
                             : set(weight, usual, Course::first_only);
      case 6:
        return set(weight, usual, Course::falling);
      default:
        return set(weight, usual, Course::noise);
    }
  }

  // The largest stay a little below where the envelope gives up, for the narrowest format in play.
  void set_extreme(std::size_t index, Draws& draws) {
    const FormatInfo own = info(format_);
    const double room = std::min({own.largest, info(rule_.profile.compute_for(format_)).largest,
                                  info(rule_.profile.state[Slot::v].value_or(format_)).largest});
    const double largest = room < 1e6 ? 100 : std::pow(room, rule_.has_rows() ? 0.2 : 0.5) / 512;
    const std::array sizes{
        0.0,
        draws.sized(own.smallest_normal * own.unit_roundoff * 2, own.smallest_normal),
        draws.sized(std::sqrt(own.smallest_normal) / 64, std::sqrt(own.smallest_normal) * 64),
        draws.sized(eps_as_a_gradient() / 4, eps_as_a_gradient() * 4),
        draws.sized(1, largest),
        draws.sized(largest / 4, largest)};
    set(index % 5 == 0 ? draws.sized(0.01, std::min(largest, 1e7)) : 0, sizes[index % sizes.size()],
        Course::noise);
  }

  const Rule& rule_;
  Format format_;
  std::optional<double> guard_;  ///< of a typed rule
  double weight_ = 0, size_ = 0;
  Course course_ = Course::noise;
};

}  // namespace

Number loud_value(const Rule& rule, Setting setting) {
  return is_as_in_a_named_rule(rule, setting) ? Number::decimal(kLoud[setting].first)
                                              : loud_by_kind(rule, setting, false);
}

Number other_loud_value(const Rule& rule, Setting setting) {
  return is_as_in_a_named_rule(rule, setting) ? Number::decimal(kLoud[setting].second)
                                              : loud_by_kind(rule, setting, true);
}

Rule loud(Rule rule, LoudValues value_of) {
  for (const Setting setting : kSettings) {
    const bool is_on = accepts(rule, setting) && (setting == Setting::lr || rule[setting] != 0);
    if ((is_on || (setting == Setting::lr && !rule.formula)) && rule.kind_of(setting) != Kind::size)
      rule.settings[setting] = value_of(rule, setting);
  }
  return rule;
}

Rule with_an_lr(Rule rule) {
  if (!rule.has_lr()) rule.settings[Setting::lr] = Number::decimal("1e-3");
  return rule;
}

Draws::Draws(std::uint64_t seed, const std::string& name) {
  for (const unsigned char letter : name) seed = (seed ^ letter) * 0x100000001b3;  // FNV-1a
  bits_.seed(seed);
}

double Draws::sized(double low, double high) {
  const int least = std::ilogb(low);
  const auto exponent =
      static_cast<int>(std::floor(between(least, std::max(std::ilogb(high), least + 1))));
  const double size = std::ldexp(between(1, 2), exponent);
  return between(0, 1) < 0.5 ? -size : size;
}

ScriptMaker ScriptMaker::with(Pattern pattern) const {
  ScriptMaker other = *this;
  other.pattern_ = pattern;
  return other;
}

ScriptMaker ScriptMaker::with_vectors() const {
  ScriptMaker other = *this;
  other.keeps_vectors_ = true;
  return other;
}

io::Shape ScriptMaker::shape_for(const Rule& rule, const io::Shape& wanted) const {
  const std::array any_matrix{ShapePattern{kAnyLength, kAnyLength}};
  const bool needs_a_matrix = wanted.size() < 2 && rule.orthogonalises() && !keeps_vectors_;
  return nearest_among(shapes_, needs_a_matrix ? nearest_among(any_matrix, wanted) : wanted);
}

Script ScriptMaker::script(const std::string& id, std::string condition, const Rule& rule,
                           Data data, const std::vector<io::Shape>& shapes, std::size_t steps,
                           const std::vector<Format>& formats) const {
  Script made = not_run(id, "");
  made.condition = std::move(condition);
  made.rule = rule;
  made.told_profile = told_profile_;
  made.keeps_its_shapes = !shapes_.empty();
  made.steps.resize(steps);
  const std::optional<double> guard = rule.formula ? least_guard(rule) : std::nullopt;
  for (std::size_t j = 0; j < shapes.size(); ++j) {
    const io::Shape shape = shape_for(rule, shapes[j]);
    Draws draws(seed_ + 1000003 * j, id + io::to_string(shape));
    const Format format = formats.empty() ? format_ : formats[j];
    made.placements.push_back({format});
    made.start.push_back({shape, {}});
    for (std::size_t t = 1; t <= steps; ++t) {
      made.steps[t - 1].request.turns.push_back({static_cast<std::int64_t>(t), rule.settings});
      made.steps[t - 1].grads.push_back({shape, {}});
    }
    for (std::size_t i = 0, size = io::count_elements(shape); i < size; ++i) {
      const Element element(rule, guard, format, data, i, draws);
      made.start[j].values.push_back(element.weight());
      for (std::size_t t = 1; t <= steps; ++t)
        made.steps[t - 1].grads[j].values.push_back(element.gradient(t, draws));
    }
    if (iterates_on(rule, shape)) thin_out(made, j, pattern_, draws);
  }
  return made;
}

Script not_run(const std::string& id, std::string why) {
  const std::size_t slash = id.find('/');
  return {.family = id.substr(0, slash), .name = id.substr(slash + 1), .not_run = std::move(why)};
}

}  // namespace truestep::oracle
