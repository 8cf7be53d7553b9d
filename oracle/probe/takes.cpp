#include "truestep/oracle/probe/takes.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "truestep/oracle/excerpt.h"
#include "truestep/oracle/wording.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

struct Family {
  std::string_view name;
  Scripts (*make)(const Brief&);
};

// The formula comes first: a process says what else it can do only in an answer.
constexpr std::array<Family, 12> kFamilies{{{"formula", formula_family},
                                            {"options", options_family},
                                            {"range", range_family},
                                            {"sizes", sizes_family},
                                            {"storage", storage_family},
                                            {"lists", lists_family},
                                            {"long", long_family},
                                            {"events", events_family},
                                            {"resume", resume_family},
                                            {"repeats", repeats_family},
                                            {"rounding", rounding_family},
                                            {"huge", huge_family}}};

/// The take's rule without the variations in `ignored`, which has a bit for each.
Rule without_variations(const Take& take, const Brief& brief, const std::vector<Variation>& all,
                        unsigned ignored) {
  Rule rule = take.performance.rule;
  rule.settings = brief.loud.settings;
  rule.options = brief.loud.options;
  rule.axes = brief.loud.axes;
  const std::vector<std::string> names = split(take.script.name, '+');
  for (std::size_t k = 0; k < all.size(); ++k) {
    if ((ignored >> k & 1U) == 0 && std::ranges::count(names, all[k].name) > 0) all[k].apply(rule);
  }
  return rule;
}

// A subject that was written for the user's rule need not have the options that the rule leaves
// out. If it ignores one in every case, and says nothing else, those cases are not covered.
void excuse_missing_options(const Brief& brief, Takes& takes) {
  std::vector<Take*> tried;
  for (Take& take : takes) {
    if (take.script.family == "options" && take.exhibit && take.script.suspects.empty())
      tried.push_back(&take);
  }
  if (brief.can.has(Ability::options) || std::ranges::none_of(tried, &Take::fails)) return;
  const std::vector<Variation> all = variations_of(brief.rule);
  const bool is_wrong_anyway = std::ranges::any_of(
      takes, [](const Take& take) { return take.script.family == "formula" && take.fails(); });
  unsigned optional = 0;
  for (std::size_t k = 0; k < all.size(); ++k) optional |= all[k].is_optional ? 1U << k : 0;
  std::vector<unsigned> subsets;
  for (unsigned subset = optional; subset != 0; subset = (subset - 1) & optional)
    subsets.push_back(subset);
  std::ranges::stable_sort(subsets, {}, [](unsigned subset) { return std::popcount(subset); });

  const auto explaining = std::ranges::find_if(subsets, [&](unsigned ignored) {
    return std::ranges::none_of(tried, [&](const Take* take) {
      return take->exhibit->rejects({"", "", [&](Rule& rule, Trace& trace) {
                                       rule = without_variations(*take, brief, all, ignored);
                                       trace = with_hidden_state(trace).value();
                                     }});
    });
  });
  // Where the plain cases fail too, a missing option cannot be told from that fault.
  const unsigned excused = explaining != subsets.end() ? *explaining
                           : is_wrong_anyway           ? optional
                                                       : 0;
  for (std::size_t k = 0; k < all.size(); ++k) {
    for (Take* take : tried) {
      if ((excused >> k & 1U) == 0 || !take->exhibit ||
          std::ranges::count(split(take->script.name, '+'), all[k].name) == 0)
        continue;
      take->script.not_run =
          explaining == subsets.end()
              ? "the subject may not have this option, and the plain cases fail already"
              : fmt::format(
                    "the subject steps as before when {}, which the rule does not ask of it",
                    all[k].clause);
      take->exhibit.reset();
    }
  }
}

std::size_t count_differences(const Tensor& a, const Tensor& b) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < a.values.size(); ++i) count += a.values[i] != b.values[i] ? 1 : 0;
  return count;
}

void note_bit_differences(const Takes& takes, std::vector<std::string>& notes) {
  const Tensor* first = nullptr;
  for (const Take& take : takes) {
    if (take.script.family != "repeats" || !take.exhibit ||
        take.script.rule.profile.rounding == Rounding::stochastic)
      continue;
    if (first == nullptr) first = take.performance.last.data();
    if (const std::size_t count = count_differences(*first, take.performance.last.back());
        count > 0) {
      notes.push_back(
          fmt::format("the bits are not repeatable, which is no violation by itself: in {}, {} of "
                      "{} differ from the first run",
                      take.script.id(), grouped(count), counted(first->values.size(), "element")));
    }
  }
}

// Every element of both tensors has the same inputs. With independent noise, element i of one is
// as likely to agree with element i of the other as with element i + 1. Hoeffding's inequality
// bounds the difference of the two counts, which are taken on disjoint halves.
void compare_noise(Take& twins) {
  const std::vector<double>& a = twins.performance.last[0].values;
  const std::vector<double>& b = twins.performance.last[1].values;
  const std::size_t half = a.size() / 2;
  double excess = 0;
  for (std::size_t i = 0; i < half; ++i)
    excess += (a[i] == b[i] ? 1 : 0) - (a[half + i] == b[half + (i + 1) % half] ? 1 : 0);
  if (excess <= std::sqrt(static_cast<double>(half) * std::log(1 / Bias::kFalseAlarm))) return;
  twins.performance.fault = fmt::format(
      "every tensor gets the same noise: twin tensors round alike in {} more of {} places than "
      "chance gives, which independent noise does with a probability below {:g}",
      excess, grouped(half), Bias::kFalseAlarm);
}

Script first_steps(Script script, std::size_t count) {
  script.steps.resize(count);
  return script;
}

/// One tensor of the script, and one element of it unless `element` is empty.
Script part_of(Script script, std::size_t j, std::optional<std::size_t> element) {
  const auto keep = [&](Tensors& tensors) {
    tensors = {element ? Tensor{{1}, {tensors[j].values[*element]}} : Tensor(tensors[j])};
  };
  keep(script.start);
  script.placements = {Placement(script.placements[j])};
  for (Script::Step& step : script.steps) {
    keep(step.grads);
    step.request.turns = {Turn(step.request.turns[j])};
  }
  return script;
}

}  // namespace

Take take_of(Subject& subject, Script script) {
  Take take{std::move(script)};
  if (!take.script.not_run.empty()) return take;
  try {
    take.performance = perform(subject, take.script);
  } catch (const Unsupported& refusal) {
    take.script.not_run = refusal.what();
    return take;
  } catch (const SubjectFailure& failure) {
    take.performance.fault = failure.what();
    take.broke = !subject.capabilities().recovers;
    return take;
  }
  const Rule& rule = take.performance.rule;
  if (take.performance.trace.by_name.empty()) return take;
  Exhibit& exhibit = take.exhibit.emplace(bind_trace(take.performance.trace, rule), rule,
                                          JudgeOptions{.threads = 1});
  exhibit.condition = take.script.condition;
  exhibit.suspects = take.script.suspects;
  if (take.script.id() == "rounding/twins" && take.script.start.size() == 2 &&
      take.performance.fault.empty())
    compare_noise(take);
  return take;
}

Takes run_families(Subject& subject, const Rule& rule, const ProbeOptions& options,
                   std::vector<std::string>& notes) {
  Brief brief{Author(options.format, options.seed), rule, loud(rule), {}, options.huge};
  Takes takes;
  std::vector<std::string> ids;
  const auto is_wanted = [&](const Script& script) {
    return options.only.empty() || options.only == script.family || options.only == script.id();
  };
  if (!options.only.empty() && !options.only.starts_with("formula")) {  // to learn what it can do
    Take greeting = take_of(subject, first_steps(formula_family(brief).front(), 1));
    if (greeting.broke) takes.push_back(std::move(greeting));
  }
  for (const Family& family : kFamilies) {
    if (options.progress)
      options.progress("probe", static_cast<double>(&family - kFamilies.data()) / kFamilies.size());
    brief.can = subject.capabilities();
    brief.loud.settings = brief.loud_settings(loud_value);
    ids.emplace_back(family.name);
    for (Script& script : family.make(brief)) {
      ids.push_back(script.id());
      if (!is_wanted(script)) continue;
      if (std::ranges::any_of(takes, &Take::broke)) script.not_run = "the subject had broken down";
      takes.push_back(take_of(subject, std::move(script)));
    }
  }
  if (takes.empty())
    throw InputError("there is no family or case " + quote(options.only) + "; did you mean " +
                     nearest(options.only, ids) + "?");
  excuse_missing_options(brief, takes);
  note_bit_differences(takes, notes);
  return takes;
}

Take shrunk(Subject& subject, const Take& failing) {
  std::optional<Take> best(failing);
  const auto attempt = [&](Script smaller) {
    smaller.threads = 0;
    Take take = take_of(subject, std::move(smaller));
    if (take.exhibit && take.exhibit->tally.first_outside) best.emplace(std::move(take));
  };
  const auto position = [&] { return best->exhibit->tally.first_outside.value(); };
  const auto tensor = [&] {
    const std::string& name = best->exhibit->trace->tensors[position().tensor].name;
    return name.empty() ? 0 : std::stoul(name);
  };
  const std::vector<Script::Step>& steps = failing.script.steps;
  const auto last = std::find_if(steps.rbegin(), steps.rend(), [&](const Script::Step& step) {
    return step.request.turns[tensor()].t == position().step;
  });
  attempt(first_steps(failing.script, steps.rend() - last));
  if (best->script.start.size() > 1) attempt(part_of(best->script, tensor(), std::nullopt));
  if (best->script.placements[0] == Placement{best->script.placements[0].format})
    attempt(part_of(best->script, tensor(), position().element));
  return std::move(*best);
}

}  // namespace truestep::oracle
