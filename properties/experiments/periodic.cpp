// Linear losses g_t x on an interval, with a repeated list of gradients whose sum is positive. The
// best point is the bottom of the interval, and the worst is the top.

#include "truestep/properties/bounds.h"
#include "truestep/properties/experiments/search.h"
#include "truestep/properties/experiments/support.h"

namespace truestep::properties {
namespace {

const char* const kOnReddisInterval = " eps=0 schedule=inverse-sqrt set=box(-1,1)";
const char* const kWhyAdamFails =
    "The rare large gradient inflates v, so the step that it causes is cut short. v then forgets "
    "it, and the small gradients that point the other way take full steps. The maximum does not "
    "forget.";

struct OnlineRun {
  io::Series x, regret, bound;
  double last = 0, average_regret = 0;
  double drift = 0;                   ///< of rounding
  std::int64_t first_at_the_top = 0;  ///< the end of a period, or 0
};

/// `bound` is that of amsgrad-regret, whether or not the rule meets its hypotheses.
OnlineRun run_online(const Case& instance, const std::string& name,
                     const Implementation& implementation, const ReproduceOptions& options) {
  const Rule& rule = instance.rule;
  const double low = rule.set.numbers.at(0).value();
  const double high = rule.set.numbers.at(1).value();
  const std::int64_t period = std::ssize(instance.gradients);
  OnlineRun result{{name}, {name}, {"AMSGrad's guarantee", {}, io::Stroke::bound}};
  Samples samples(options, name, instance.steps, Samples::Spacing::logarithmic, period);
  Run<double> run(instance, implementation);
  Vector<double> g(1);
  Vector<double> q = Vector<double>::Zero(1);
  double regret = 0;
  for (std::int64_t t = 1; t <= instance.steps; ++t) {
    g[0] = instance.gradients[(t - 1) % period][0];
    run.step(g);
    regret += g[0] * (run.x()[0] - low);
    q[0] += g[0] * g[0];
    result.last = run.next()[0];
    if (result.first_at_the_top == 0 && t % period == 0 && result.last == high) {
      result.first_at_the_top = t;
    }
    if (!samples.has(t)) continue;
    const auto steps = static_cast<double>(t);
    const AmsGradBound<double> bound{vector_of<double>({high - low}),
                                     rule[Setting::lr],
                                     rule[Setting::beta1],
                                     rule[Setting::beta2],
                                     steps,
                                     run.h(),
                                     q};
    add_point(result.x, t, result.last);
    add_point(result.regret, t, result.average_regret = regret / steps);
    add_point(result.bound, t, bound.regret() / steps);
  }
  result.drift = run.drift()[0];
  return result;
}

/// One method's run beside another's.
class Comparison {
 public:
  /// The run is as long as the case or the options say, in whole periods.
  Comparison(Case instance, const ReproduceOptions& options)
      : case_(std::move(instance)), options_(options) {
    const std::int64_t period = std::ssize(case_.gradients);
    case_.steps = ((options.steps.value_or(case_.steps) - 1) / period + 1) * period;
    shown.plot.panels = {{{"step t", true}, {"x at the end of a period"}},
                         {{"step t", true}, {"regret / t", true}}};
  }

  [[nodiscard]] const Case& instance() const { return case_; }
  /// Whether the original method is at the worst point, and the repaired method is not.
  [[nodiscard]] bool has_parted() const { return parted_; }

  void run_original(const std::string& name) {
    const OnlineRun run = run_online(case_, name, options_.implementation, options_);
    add(run, "");
    const double low = case_.rule.set.numbers[0].value();
    const double high = case_.rule.set.numbers[1].value();
    shown.swamped = run.drift >= (high - low) / 2;
    parted_ = run.last + run.drift >= high;
    shown.figures.emplace_back("first_at_the_top", run.first_at_the_top);
    if (options_.search) return;
    check_at_default_length(shown, options_, name + " ends at the worst point", parted_);
  }

  void run_repaired(const std::string& name, const Rule& rule) {
    Case repaired = case_;
    repaired.rule = rule;
    repaired.per_step = {};
    const OnlineRun run = run_online(repaired, name, {}, options_);
    add(run, "repaired_");
    parted_ = parted_ && run.last < shown.figures.at(0).second;
    if (options_.search) return;
    shown.plot.panels[1].series.push_back(run.bound);
    const std::vector<Number>& ends = rule.set.numbers;
    check_at_default_length(shown, options_, name + " ends nearer to the best point",
                            2 * run.last < ends[0].value() + ends[1].value());
  }

  /// What staying at the top costs: the mean gradient times the width.
  void draw_the_floor(const std::string& name, double floor) {
    std::vector<io::Series>& series = shown.plot.panels[1].series;
    series.push_back(bound_along(series.at(0), name, [&](double /*t*/) { return floor; }));
  }

  void add_certificate(const std::optional<PeriodCertificate>& found) {
    shown.checks.push_back({text_of(found), found.has_value(), Basis::enclosed});
  }

  Reproduction finished(std::string title, std::string gradients) {
    shown.setting =
        fmt::format("f_t(x) = g_t x, with g = {}; {}; x_1 = {}; {}", gradients,
                    to_string(case_.rule), case_.start[0], oracle::counted(case_.steps, "step"));
    shown.plot.title = shown.title = std::move(title);
    shown.plot.subtitle = fmt::format("Losses g x, with g = {}. The best x is {}.", gradients,
                                      case_.rule.set.numbers[0].text());
    return shown;
  }

  Reproduction shown{.explanation = kWhyAdamFails};

 private:
  void add(const OnlineRun& run, const std::string& prefix) {
    shown.observations.push_back(fmt::format("{} ends at x = {:.6g}, with regret/T = {:.6g}.",
                                             run.x.name, run.last, run.average_regret));
    shown.figures.emplace_back(prefix + "x", run.last);
    shown.figures.emplace_back(prefix + "average_regret", run.average_regret);
    shown.plot.panels[0].series.push_back(run.x);
    shown.plot.panels[1].series.push_back(run.regret);
  }

  [[nodiscard]] std::string text_of(const std::optional<PeriodCertificate>& found) const {
    if (!found) return "some box of states shows that x never leaves the worst point";
    std::vector<std::string> sides;
    for (const Slot slot : kSlots) {
      if (!keeps(active_axes(case_.rule), slot)) continue;
      sides.push_back(
          fmt::format("{} in [{}, {}]", to_string(slot), found->box[slot].lo, found->box[slot].hi));
    }
    return fmt::format(
        "one period maps the box {} into itself, and the state is in it after {} steps; from step "
        "{} on, each period moves x up by at least {} times its first eta_t, so {}",
        fmt::join(sides, ", "), grouped(found->entry), grouped(found->from + 1),
        rounded_down(found->gain, 3),
        found->ends_at_the_top ? "x comes to end every period at the worst point, for ever"
                               : "x tends to the worst point");
  }

  Case case_;
  const ReproduceOptions& options_;
  bool parted_ = false;
};

Case periodic_case(const std::string& rule, std::vector<Row> gradients, double start,
                   std::int64_t steps, const ReproduceOptions& options) {
  return recast({.rule = parse_rule(rule),
                 .start = {start},
                 .steps = steps,
                 .gradients = std::move(gradients)},
                options.implementation.rule);
}

void run_adam_and_amsgrad(Comparison& comparison) {
  comparison.run_original("Adam");
  comparison.run_repaired("AMSGrad", with_the_maximum(comparison.instance().rule).value());
}

std::string period_text(std::int64_t c) {
  return fmt::format("({}, -1, ..., -1) in periods of {} steps", c, c);
}

/// At the least C the drift is barely positive, and takes millions of steps to show.
std::int64_t period_to_run(const Rule& rule, std::int64_t least) {
  return spike_drifts_up(circuit_of(rule), 2 * least) ? 2 * least : least;
}

void describe_the_period(Comparison& comparison, std::int64_t least) {
  const std::int64_t c = std::ssize(comparison.instance().gradients);
  comparison.shown.observations.push_back(fmt::format(
      "C = {} makes the steady drift point to the worst point, and C = {} does not. The run has "
      "C = {}.",
      least, least - 1, c));
  comparison.shown.figures.insert(comparison.shown.figures.end(), {{"least_C", least}, {"C", c}});
  comparison.draw_the_floor("the cost of the worst point, 2/C", 2.0 / static_cast<double>(c));
}

Reproduction search_for_a_period(const ReproduceOptions& options) {
  Rule rule = bare(options.implementation.rule.value());
  const std::optional<std::int64_t> least = find_period(rule);
  const std::int64_t c = least ? period_to_run(rule, *least) : 60;
  rule.schedule = Schedule::inverse_sqrt;
  rule.set = {SetKind::box, {Number::binary(-1), Number::binary(1)}};
  Comparison comparison({.rule = rule, .start = {1}, .steps = 300'000, .gradients = period_of(c)},
                        options);
  comparison.run_original(short_name(rule));
  if (const auto repaired = with_the_maximum(rule)) {
    comparison.run_repaired("the same with the maximum", *repaired);
  }
  comparison.shown.found = least.has_value();
  if (!least || !forgets_a_spike(rule)) comparison.shown.explanation.clear();
  const auto certificate = least ? certify_period(comparison.instance()) : std::nullopt;
  if (!least) {
    comparison.shown.observations.push_back(
        fmt::format("No C was found: at each power of two up to {} the steady drift points to the "
                    "optimum. That is no proof of convergence. The run has C = {}.",
                    grouped(kLargestPeriod), c));
  } else {
    describe_the_period(comparison, *least);
    if (certificate) {
      comparison.add_certificate(certificate);
    } else {
      comparison.shown.observations.emplace_back(
          "No certificate was found, so that is tested only.");
    }
    if (!comparison.has_parted()) {
      comparison.shown.observations.emplace_back(
          "The run needs more --steps to show the long term.");
    }
  }
  Reproduction shown = comparison.finished(
      search_title(options.implementation.rule.value(), least.has_value(), certificate.has_value()),
      period_text(c));
  shown.setting += std::string(". ") + kBareRule;
  return shown;
}

}  // namespace

Reproduction show_reddi_1(const ReproduceOptions& options) {
  if (options.search) return search_for_a_period(options);
  Comparison comparison(periodic_case(fmt::format("paper.adam lr=0.5 beta1=0 beta2={}{}", 1.0 / 17,
                                                  kOnReddisInterval),
                                      {{4}, {-1}, {-1}}, 1, 30'000, options),
                        options);
  run_adam_and_amsgrad(comparison);
  comparison.draw_the_floor("Adam's floor, (2C - 4)/3", 4.0 / 3);

  Case first_period = comparison.instance();
  first_period.steps = 3;
  const auto first = enclose_run(first_period);
  comparison.shown.checks.push_back(
      {"the first period ends at exactly 1", first && first->last.lo == 1, Basis::enclosed});
  PerSlot<Enclosure> box;
  box[Slot::m] = {-1, -1};
  box[Slot::v] = {0, 16};
  comparison.add_certificate(certify_box(comparison.instance(), box, 1));
  return comparison.finished("Adam keeps returning to the worst point (Reddi et al., Theorem 1)",
                             "(4, -1, -1), repeated");
}

Reproduction show_reddi_2(const ReproduceOptions& options) {
  if (options.search) return search_for_a_period(options);
  const auto adam = [](const char* betas) {
    return fmt::format("paper.adam lr=1 {}{}", betas, kOnReddisInterval);
  };
  const std::string rule = adam("beta1=0.9 beta2=0.99");
  const std::int64_t least = find_period(parse_rule(rule)).value();
  const std::int64_t c = period_to_run(parse_rule(rule), least);
  Comparison comparison(periodic_case(rule, period_of(c), 1, 300'000, options), options);
  run_adam_and_amsgrad(comparison);
  describe_the_period(comparison, least);
  comparison.add_certificate(certify_period(comparison.instance()));
  for (const char* betas : {"beta1=0 beta2=0.5", "beta1=0.5 beta2=0.9", "beta1=0.9 beta2=0.99",
                            "beta1=0.9 beta2=0.999"}) {
    const std::int64_t enough = find_period(parse_rule(adam(betas))).value();
    comparison.shown.checks.push_back(
        {fmt::format("x also tends to the worst point with C = {} and {}", enough, betas),
         certify_period(periodic_case(adam(betas), period_of(enough), 1, 1, options)).has_value(),
         Basis::enclosed});
  }
  return comparison.finished("Momentum does not save Adam (Reddi et al., Theorem 2)",
                             period_text(c));
}

Reproduction show_reddi_synthetic(const ReproduceOptions& options) {
  if (options.search) return search_for_a_period(options);
  std::vector<Row> gradients(101, Row{-10});
  gradients[0] = {1010};
  Comparison comparison(
      periodic_case(std::string("paper.adam lr=0.5 beta2=0.99") + kOnReddisInterval, gradients, 0,
                    1'010'000, options),
      options);
  run_adam_and_amsgrad(comparison);
  comparison.draw_the_floor("Adam's floor, 20/101", 20.0 / 101);
  PerSlot<Enclosure> box;
  box[Slot::m] = {-10, -9.99};
  box[Slot::v] = {5900, 6000};
  const auto certificate = certify_box(comparison.instance(), box, 5);
  comparison.add_certificate(certificate);
  if (certificate) {
    comparison.shown.observations.push_back(
        fmt::format("In each period, Adam goes down for {} steps by {:.4g} eta_t, and then up by "
                    "{:.4g} eta_t.",
                    certificate->steps_down, certificate->down, certificate->up));
    comparison.shown.figures.insert(comparison.shown.figures.end(),
                                    {{"steps_down", certificate->steps_down},
                                     {"down", certificate->down},
                                     {"up", certificate->up}});
  }
  return comparison.finished("Adam converges to the worst point; AMSGrad to the best",
                             "(1010, -10, ..., -10) in periods of 101 steps");
}

Reproduction show_schedule_regret(const ReproduceOptions& options) {
  Case instance =
      periodic_case("paper.amsgrad lr=0.25 beta2=0.99 eps=0 schedule=inverse-sqrt set=box(0,1)",
                    {{4}, {-1}, {-1}}, 1, 90'000, options);
  instance.per_step[Setting::beta1] = {Number::decimal("0.9"), Number(), Number()};
  Comparison comparison(instance, options);
  comparison.run_original("AMSGrad with beta1 = (0.9, 0, 0)");
  comparison.run_repaired("AMSGrad with beta1 = 0.9", instance.rule);
  comparison.draw_the_floor("the cost of the worst point, 2/3", 2.0 / 3);
  comparison.add_certificate(certify_period(comparison.instance()));
  comparison.shown.explanation =
      "The large gradient arrives when beta1 is 0.9, so only a tenth of it enters m, and the next "
      "step, with beta1 = 0, wipes that out. m is never positive again, whatever H is. These "
      "gradients are not those of one f, so this says nothing against the lecture's theorem.";
  Reproduction shown = comparison.finished("A schedule of beta1 can give AMSGrad linear regret",
                                           "(4, -1, -1), repeated");
  shown.setting += "; but beta1_t = (0.9, 0, 0), repeated";
  return shown;
}

}  // namespace truestep::properties
