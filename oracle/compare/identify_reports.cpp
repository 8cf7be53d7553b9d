#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "truestep/io/text/json_line.h"
#include "truestep/oracle/compare/identify.h"
#include "truestep/oracle/report/page.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/rule_string.h"

namespace truestep::oracle {
namespace {

using OrderedJson = nlohmann::ordered_json;

std::vector<std::string> strings_of(const std::vector<Rule>& rules) {
  std::vector<std::string> strings;
  strings.reserve(rules.size());
  for (const Rule& rule : rules) strings.push_back(to_string(rule));
  return strings;
}

std::vector<std::string> caveats_of(const std::vector<Rule>& rules) {
  std::vector<std::string> caveats;
  for (const Rule& rule : rules) {
    const std::string caveat = dialect_of(rule).caveat();
    if (!caveat.empty() && std::ranges::count(caveats, caveat) == 0) caveats.push_back(caveat);
  }
  return caveats;
}

std::string with_its_options(const Rule& rule) { return rule.dialect + words_of_choices(rule); }

using RunResult = Identification::Run::Result;

std::vector<std::string> undetermined_names(const Identification& found) {
  std::vector<std::string> names;
  names.reserve(found.undetermined.size());
  for (const Setting setting : found.undetermined)
    names.push_back(found.matches.front().name_of(setting));
  return names;
}

std::string run_text(const Identification::Run& run) {
  std::vector<std::string> shapes;
  shapes.reserve(run.shapes.size());
  for (const io::Shape& shape : run.shapes)
    shapes.push_back(fmt::format("{}", fmt::join(shape, "x")));
  return fmt::format("{} ({}, {})", run.description, join(shapes, " and "),
                     counted(run.steps, "step"));
}

void add_no_match(Page& page, const Identification& found) {
  const bool broke_down = !found.runs.empty() && found.runs.back().result == RunResult::broke_down;
  page.add("no match",
           broke_down ? "The optimizer crashed or stopped answering, so no rule was confirmed."
                      : "No update rule that truestep knows gives these steps, at any settings "
                        "that were tried. It may be another algorithm, a faulty one, or a Muon, "
                        "which is tried only if you name it. If you know what it should compute, "
                        "`check` or `probe` says what is wrong.");
  if (found.resembles) page.add("resembles", to_string(*found.resembles));
}

std::string schedule_text(const std::vector<double>& lr) {
  constexpr std::size_t shown = 8;
  const std::span first = std::span(lr).first(std::min(shown, lr.size()));
  return fmt::format("{:.6g}{}", fmt::join(first, ", "),
                     lr.size() > shown ? fmt::format(", ... and {:.6g} at the last of {}",
                                                     lr.back(), counted(lr.size(), "step"))
                                       : "");
}

void add_groups(Page& page, const Identification& found) {
  for (const Identification::Group& group : found.groups) {
    page.add("rule", to_string(group.rule));
    if (!group.tensors.empty()) page.add("  for", some_quoted(group.tensors));
    if (!group.lr.empty()) page.add("  with lr", schedule_text(group.lr));
  }
  if (!found.unexplained_tensors.empty())
    page.add("no match for", some_quoted(found.unexplained_tensors));
  if (std::ranges::all_of(found.groups, [](const auto& group) { return group.lr.empty(); })) return;
  page.add(
      "note",
      "lr was fitted at each step, and --json has it all. Any other factor that a step's "
      "elements share, such as a bias correction or a trust ratio, would be taken for part of it");
}

void add_finding(Page& page, const Identification& found) {
  if (!found.matches.empty()) {
    page.add("identified", "These are the steps of " + found.matches.front().dialect +
                               ", apart from rounding, at the settings on the next line.");
  } else if (found.groups.empty()) {
    add_no_match(page, found);
  } else {
    page.add(found.explains_all() ? "identified" : "in part",
             "No one rule with fixed settings gives these steps. Each rule below gives those of "
             "some tensors, or does so with a changing lr.");
  }
}

void add_settings(Page& page, const Identification& found) {
  std::vector<std::string> supplied;
  supplied.reserve(found.supplied.size());
  for (const auto& [setting, value] : found.supplied)
    supplied.push_back(to_string(setting) + "=" + value.text());
  if (!supplied.empty())
    page.add("supplied",
             join(supplied, " ") + ": truestep gave the optimizer these, so they are not its own");
  if (!found.undetermined.empty()) {
    page.add("undetermined", join(undetermined_names(found), ", ") +
                                 ": half or twice the value would give these steps too");
  }
}

void add_runs(Page& page, const Identification& found) {
  std::vector<std::string> confirmed;
  for (const Identification::Run& run : found.runs) {
    if (run.result == RunResult::confirmed) confirmed.push_back(run_text(run));
  }
  if (!confirmed.empty())
    page.add(found.explains_all() ? "confirmed on" : "  but only on", join(confirmed, "; "));
  for (const Identification::Run& run : found.runs) {
    if (run.result == RunResult::no_match)
      page.add(found.explains_all() ? "not confirmed" : "nothing fits", run_text(run));
    if (run.result == RunResult::not_run)
      page.add("not tried", run.description + ": " + run.reason);
    if (run.result == RunResult::broke_down)
      page.add("broke down on", run_text(run) + ": " + run.reason);
  }
}

std::string undecided_text(const Identification& found) {
  Page page;
  page.add("undecided",
           "There is too little in the trace to single out a rule: " + found.undecided + ".");
  if (!found.matches.empty()) {
    page.add("fit", fmt::format("{}, which --json lists", counted(found.matches.size(), "rule")));
  }
  add_groups(page, found);
  page.add("next",
           "Record more steps of more weights, with gradients that vary. If you know which rule it "
           "should be, `check` tests that.");
  return page.text();
}

OrderedJson run_json(const Identification::Run& run) {
  constexpr std::array results{"confirmed", "no_match", "not_run", "broke_down"};
  OrderedJson json{{"id", run.id},
                   {"shapes", run.shapes},
                   {"steps", run.steps},
                   {"result", results[static_cast<std::size_t>(run.result)]}};
  if (!run.reason.empty()) json["reason"] = run.reason;
  return json;
}

}  // namespace

std::string to_text(const Identification& found) {
  if (!found.undecided.empty()) return undecided_text(found);
  Page page;
  add_finding(page, found);
  add_groups(page, found);
  const auto marked = [](const Rule& rule, const std::string& text) {
    return text + (find_dialect(rule.dialect).tested ? "" : "*");
  };
  for (const Identification::Function& function : found.functions) {
    const Rule& best = function.rules.front();
    page.add(&function == found.functions.data() ? "match" : "or", marked(best, to_string(best)));
    if (!function.differences.empty()) page.add("  in which", join(function.differences, ", and "));
    std::vector<std::string> names;
    for (const Rule& rule : std::span(function.rules).subspan(1))
      names.push_back(marked(rule, with_its_options(rule)));
    if (!names.empty()) page.add("  the same as", join(names, ", "));
  }
  if (found.matches.size() > 1) {
    page.add(
        "cannot tell",
        fmt::format(
            "these {} apart: each gives the steps that were seen. --json has all their settings",
            counted(found.matches.size(), "rule")));
  }
  if (!caveats_of(found.matches).empty())
    page.add("*", "never run against its library here, so its formula and defaults are assumed");
  add_settings(page, found);
  add_runs(page, found);
  for (const std::string& note : found.notes) page.add("note", note);
  return page.text();
}

std::string to_json(const Identification& found) {
  OrderedJson json{
      {"matches", strings_of(found.matches)}, {"functions", OrderedJson::array()},
      {"caveats", caveats_of(found.matches)}, {"notes", found.notes},
      {"supplied", OrderedJson::object()},    {"undetermined", undetermined_names(found)},
      {"runs", OrderedJson::array()}};
  for (const auto& [setting, value] : found.supplied)
    json["supplied"][to_string(setting)] = value.value();
  for (const Identification::Run& run : found.runs) json["runs"].push_back(run_json(run));
  json["undecided"] = found.undecided.empty() ? OrderedJson() : OrderedJson(found.undecided);
  json["groups"] = OrderedJson::array();
  for (const Identification::Group& group : found.groups) {
    json["groups"].push_back({{"tensors", group.tensors}, {"rule", to_string(group.rule)}});
    if (!group.lr.empty()) json["groups"].back()["lr"] = group.lr;
  }
  if (!found.unexplained_tensors.empty()) json["unexplained"] = found.unexplained_tensors;
  if (found.resembles) json["resembles"] = to_string(*found.resembles);
  for (const Identification::Function& function : found.functions) {
    json["functions"].push_back(
        {{"rules", strings_of(function.rules)}, {"differences", function.differences}});
  }
  return io::on_one_line(json);
}

}  // namespace truestep::oracle
