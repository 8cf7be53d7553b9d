#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "truestep/io/text/json_line.h"
#include "truestep/oracle/compare/diff.h"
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

std::string gap_text(const Gap& gap) {
  const auto percent = [](double share) {
    return share < 0.995 ? fmt::format("{:.2g}%", 100 * share)
                         : fmt::format("{:.0f}%", 100 * share);
  };
  return fmt::format("{} at a constant lr, and {} in a warm-up", percent(gap.constant_lr),
                     percent(gap.warm_up));
}

OrderedJson gap_json(const std::optional<Gap>& gap) {
  return gap ? OrderedJson{{"constant_lr", gap->constant_lr}, {"warm_up", gap->warm_up}}
             : OrderedJson();
}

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
           broke_down ? "the subject broke down"
                      : "the data pass as no dialect, at any settings that were found. It may be "
                        "an algorithm that truestep has no rule for, or a Muon, which is tried "
                        "only as a hint. If it claims a rule, `check` "
                        "or `probe` says what is wrong");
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

void add_settings(Page& page, const Identification& found) {
  std::vector<std::string> supplied;
  supplied.reserve(found.supplied.size());
  for (const auto& [setting, value] : found.supplied)
    supplied.push_back(to_string(setting) + "=" + value.text());
  if (!supplied.empty())
    page.add("supplied", join(supplied, " ") + ": given to the subject, and not its own");
  if (!found.undetermined.empty()) {
    page.add("undetermined", join(undetermined_names(found), ", ") +
                                 ": the data pass at quite different values too");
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
  Page page;
  if (found.matches.empty() && found.groups.empty()) add_no_match(page, found);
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
        fmt::format("these {} apart: the data pass as each. --json has the arguments of them all",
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

std::string to_string(Agreement agreement) {
  if (agreement == Agreement::impossible) return "impossible";
  return agreement == Agreement::exact ? "exact" : "approximate";
}

std::string to_text(const RuleDiff& found) {
  Page page(22);
  page.add(found.differences.empty() ? "the same" : "different",
           found.differences.empty() ? "they are one function at these settings"
                                     : "in " + counted(found.differences.size(), "way"));
  if (found.differences.empty() && (found.first.formula || found.second.formula)) {
    page.add("  basis",
             found.is_one_spelling
                 ? "one spelling, so one envelope; and their exact steps agree on seeded runs"
                 : "tested: their exact steps agree on seeded runs. They are two spellings, which "
                   "may round differently");
  }
  page.add("A", to_short_string(found.first));
  page.add("B", to_short_string(found.second));
  for (const Difference& difference : found.differences) {
    page.add(difference.name, fmt::format("A: {}. B: {}.", difference.first, difference.second));
    page.add("  matters", difference.matters);
    if (!difference.witness.empty()) page.add("  witness", difference.witness);
  }
  if (!found.differences.empty()) {
    const Translation& translation = found.translation;
    if (found.as_given)
      page.add("measured",
               "on one run of 40 steps, the updates differ by up to " + gap_text(*found.as_given));
    page.add("to make B match A",
             to_string(translation.agreement) +
                 (translation.agreement == Agreement::impossible ? "; the nearest is " : ": ") +
                 to_short_string(translation.rule));
    for (const std::string& why : translation.remaining) page.add("  but", why);
    if (found.translated) page.add("  measured", gap_text(*found.translated));
  }
  for (const std::string& caveat : caveats_of({found.first, found.second}))
    page.add("note", caveat);
  return page.text();
}

std::string to_json(const RuleDiff& found) {
  const Translation& translation = found.translation;
  OrderedJson json{{"a", to_string(found.first)},
                   {"b", to_string(found.second)},
                   {"differences", OrderedJson::array()},
                   {"gap", gap_json(found.as_given)},
                   {"one_spelling", found.differences.empty() && found.is_one_spelling},
                   {"match",
                    {{"kind", to_string(translation.agreement)},
                     {"rule", to_string(translation.rule)},
                     {"remaining", translation.remaining},
                     {"gap", gap_json(found.translated)}}},
                   {"caveats", caveats_of({found.first, found.second})}};
  for (const Difference& one : found.differences) {
    json["differences"].push_back({{"name", one.name},
                                   {"a", one.first},
                                   {"b", one.second},
                                   {"matters", one.matters},
                                   {"witness", one.witness}});
  }
  return io::on_one_line(json);
}

}  // namespace truestep::oracle
