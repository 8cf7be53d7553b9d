#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "truestep/io/text/json_line.h"
#include "truestep/oracle/report/page.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/properties/refutation/refute.h"
#include "truestep/rules/rule_string.h"

namespace truestep::properties {
namespace {

using oracle::counted;
using oracle::grouped;

std::string limit_of(const Refutation& it) {
  std::string limit =
      "The problem was chosen after the rule's settings. That does not show that the rule fails on "
      "a problem that is fixed first, with the betas then tuned to it.";
  if (it.defeat() == nullptr) return limit;
  const auto is_negative = [](const Period::Run& run) { return run.value < 0; };
  if (std::ranges::any_of(it.defeat()->period.runs, is_negative))
    return limit + " Nor is a fixed order the independent noise that some theorems assume.";
  return "No gradient here is negative, so the cause is plain, and may be one that the rule was "
         "never meant to meet: a wrong sign, a schedule that turns negative after its end, or a "
         "clamp of its own. " +
         limit;
}

std::string floor_of(const Defeat& defeat) { return rounded_down(defeat.floor, 2); }

std::string basis_of(const Refutation& it) {
  return it.defeat() != nullptr || it.spikes.value().certified ? "enclosed" : "tested";
}

std::string problem_in_words(const Refutation& it) {
  if (const Defeat* const defeat = it.defeat()) {
    return fmt::format(
        "f_t(x) = g_t x on [-{0}, {0}], where g_t repeats {1}. A period's sum is positive, so the "
        "best point is -{0}.{2}",
        defeat->invariant.radius, to_string(defeat->period),
        it.circuit.reads_x() ? " The rule's step depends on x: a weight decay towards 0 cannot "
                               "explain what follows, but a pull towards another point can."
                             : "");
  }
  const double c = it.spikes.value().found.value().c;
  return fmt::format(
      "f_t(x) = g_t x, where each g_t is {} with probability 2/{}, and else -1. Their mean is 1, "
      "so "
      "a smaller x is better.",
      c, c + 1);
}

std::string what_is_shown(const Refutation& it) {
  if (const Defeat* const defeat = it.defeat()) {
    return fmt::format(
        "From x = {}, and clipped to the interval after each step, x is at least {} at every step, "
        "for ever.",
        defeat->invariant.radius, floor_of(*defeat));
  }
  if (it.spikes.value().certified)
    return "Once the state has settled, the mean move is upward, by Jensen's inequality.";
  return fmt::format(
      "Each of {0} runs from just above 0 ended higher, after some 400 spikes. In as many more, "
      "with "
      "x and t held still, the settled moves added up to more than 0. Unless most such runs do, "
      "that "
      "has a probability of at most 2^-{0} for each spike that was tried. Nothing is shown for all "
      "time.",
      kDriftBatches);
}

std::string how_it_is_shown(const Refutation& it, const Defeat& defeat) {
  const Invariant& invariant = defeat.invariant;
  std::vector<std::string> ranges{
      fmt::format("x in [{}, {}]", invariant.cuts.front(), invariant.radius)};
  for (std::size_t k = 0; k < invariant.box.size(); ++k) {
    ranges.push_back(fmt::format("{} in [{}, {}]", it.circuit.state[k].name, invariant.box[k].lo,
                                 invariant.box[k].hi));
  }
  return fmt::format(
      "In interval arithmetic, {} lead into a box, and every later period maps it into itself: {}.",
      counted(invariant.periods * defeat.period.length(), "step"), join(ranges, ", "));
}

std::vector<std::string> where_it_looked(const Refutation& it) {
  std::vector<std::string> places;
  if (it.defeat() != nullptr) {
    places.push_back(fmt::format(
        "{}, from the smallest up. A period's size is the sum of its whole numbers' magnitudes, "
        "and "
        "this one's is {}.",
        counted(it.periods.value().tried, "period"), grouped(it.defeat()->period.size())));
  } else if (const auto& periods = it.periods) {
    places.push_back(fmt::format("{}, {} {}.", counted(periods->tried, "period"),
                                 periods->is_complete ? "which are" : "and so only the first of:",
                                 periods_searched(it.circuit)));
    if (periods->unsettled > 0) {
      places.push_back(fmt::format(
          "On {} of them the state never came to repeat, as a growing sum does not, so no box "
          "was sought.",
          periods->never_settles() ? "all" : grouped(periods->unsettled)));
    }
    if (periods->lead) {
      places.push_back(
          fmt::format("On {}, its late steps went the wrong way in doubles, but no box was found.",
                      to_string(*periods->lead)));
    }
  }
  if (it.spikes) {
    places.push_back(fmt::format(
        "Independent gradients, C or -1 with a mean of 1, for each power of two C up to {}.",
        grouped(static_cast<std::uint64_t>(it.spikes->largest_tried))));
  }
  return places;
}

using RefutationJson = nlohmann::ordered_json;

RefutationJson problem_as_json(const Refutation& it) {
  if (!it.found()) return nullptr;
  RefutationJson problem{{"text", problem_in_words(it)}};
  if (it.defeat() == nullptr) {
    const Spikes spikes = it.spikes.value().found.value();
    problem.update({{"kind", "random"},
                    {"values", {spikes.c, -1}},
                    {"probabilities", {spikes.probability(), 1 - spikes.probability()}}});
    return problem;
  }
  const Period& period = it.defeat()->period;
  const double radius = it.defeat()->invariant.radius;
  std::vector<double> gradients;
  period.for_each([&](double g) { gradients.push_back(g); });
  problem.update({{"kind", "periodic"},
                  {"size", period.size()},
                  {"interval", {-radius, radius}},
                  {"start", radius},
                  {"optimum", -radius},
                  {"gradients", gradients}});
  return problem;
}

}  // namespace

std::string headline(const Refutation& refutation) {
  const std::string name = refutation.rule.dialect + ", at these settings,";
  if (refutation.defeat() != nullptr) return name + " never nears the optimum of a convex problem";
  if (refutation.found()) return name + " goes the wrong way on random gradients";
  return name + " was defeated by no problem that was tried. That is no proof of convergence";
}

std::string to_text(const Refutation& refutation) {
  oracle::Page page;
  page.add(refutation.found() ? "found" : "none found", headline(refutation));
  page.add("rule", to_short_string(refutation.rule));
  if (refutation.found()) {
    page.add("problem", problem_in_words(refutation));
    page.add(basis_of(refutation), what_is_shown(refutation));
    if (const Defeat* const defeat = refutation.defeat())
      page.add("how", how_it_is_shown(refutation, *defeat));
    page.add("limit", limit_of(refutation));
  }
  std::string_view label = "searched";
  for (const std::string& place : where_it_looked(refutation))
    page.add(std::exchange(label, ""), place);
  for (const std::string& note : refutation.notes) page.add("note", note);
  // It is not folded, so that it can be pasted.
  return page.text() + (refutation.replay.empty()
                            ? ""
                            : fmt::format("{:<15}{}\n", "replay", printable(refutation.replay)));
}

std::string to_json(const Refutation& refutation) {
  RefutationJson json{{"found", refutation.found()},
                      {"title", headline(refutation)},
                      {"rule", to_short_string(refutation.rule)},
                      {"problem", problem_as_json(refutation)},
                      {"basis", nullptr}};
  if (refutation.found()) {
    json.update({{"basis", basis_of(refutation)},
                 {"shown", what_is_shown(refutation)},
                 {"limit", limit_of(refutation)}});
  }
  if (const Defeat* const defeat = refutation.defeat()) {
    const Invariant& invariant = defeat->invariant;
    RefutationJson box = RefutationJson::object();
    for (std::size_t k = 0; k < invariant.box.size(); ++k)
      box[refutation.circuit.state[k].name] = {invariant.box[k].lo, invariant.box[k].hi};
    json["floor"] = defeat->floor;
    json["invariant"] = {{"periods", invariant.periods}, {"box", box}, {"cuts", invariant.cuts}};
  }
  json.update({{"searched", where_it_looked(refutation)}, {"notes", refutation.notes}});
  if (!refutation.replay.empty()) json["replay"] = refutation.replay;
  return io::on_one_line(json);
}

std::string why_no_period(const Refutation& refutation) {
  if (refutation.defeat() != nullptr) return "";
  return refutation.found() ? "the problem's gradients are random" : "no problem was found";
}

std::string to_gradient_file(const Refutation& refutation) {
  const Defeat& defeat = refutation.periods.value().found.value();
  std::string text = fmt::format(
      "# One period, for `truestep solve --gradients`, with --start {0} and set=box(-{0},{0})\n",
      defeat.invariant.radius);
  defeat.period.for_each([&](double g) { text += fmt::format("{}\n", g); });
  return text;
}

}  // namespace truestep::properties
