#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "truestep/io/json_line.h"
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
    const std::string caveat = find_dialect(rule.dialect).caveat();
    if (!caveat.empty() && std::ranges::count(caveats, caveat) == 0) caveats.push_back(caveat);
  }
  return caveats;
}

std::string with_its_options(const Rule& rule) {
  std::string name = rule.dialect;
  const Rule defaults = parse_rule(rule.dialect);
  for (const auto& [option, on] : rule.options) {
    if (on != defaults.options.at(option)) name += fmt::format(" {}={}", option, on);
  }
  return name;
}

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

}  // namespace

std::string to_text(const Identification& found) {
  Page page;
  if (found.matches.empty()) {
    page.add("no match",
             "the data pass as no dialect, at any settings that were found. `check` or `probe` "
             "with the rule that is claimed says what is wrong");
  }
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
  for (const std::string& note : found.notes) page.add("note", note);
  return page.text();
}

std::string to_json(const Identification& found) {
  OrderedJson json{{"matches", strings_of(found.matches)},
                   {"functions", OrderedJson::array()},
                   {"caveats", caveats_of(found.matches)},
                   {"notes", found.notes}};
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
  page.add("A", to_string(found.first));
  page.add("B", to_string(found.second));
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
                 to_string(translation.rule));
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
