#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "truestep/io/text/json_line.h"
#include "truestep/oracle/compare/diff.h"
#include "truestep/oracle/report/page.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/rule_string.h"

namespace truestep::oracle {
namespace {

constexpr std::size_t kDiffMargin = 20;

std::string as_a_percentage(double share) {
  return share < 0.995 ? fmt::format("{:.2g}%", 100 * share) : fmt::format("{:.0f}%", 100 * share);
}

bool has_a_longer_schedule_than_the_sample(const Rule& rule) {
  return std::ranges::any_of(kSettings, [&](Setting setting) {
    const std::string name = rule.name_of(setting);
    return name == "lr_factor" ||
           ((name == "total_steps" || name == "warmup_steps") && rule[setting] > kSampleSteps);
  });
}

bool is_unseen(const Gap& gap) { return gap.own_lr < info(Format::float32).unit_roundoff; }

std::string gap_text(const Gap& gap, const Rule& first) {
  const std::string run = fmt::format("a sample run of A's first {} steps{}", kSampleSteps,
                                      has_a_longer_schedule_than_the_sample(first)
                                          ? ", which are only the start of its schedule"
                                          : "");
  if (is_unseen(gap)) return "the difference is too rare, late or small to show in " + run;
  return fmt::format("the updates differ by up to {} in {}", as_a_percentage(gap.own_lr), run);
}

nlohmann::ordered_json gap_json(const std::optional<Gap>& gap) {
  if (!gap) return nullptr;
  return {{"constant_lr", gap->own_lr}, {"warm_up", gap->warm_up}};
}

std::vector<std::string> untested_rules_in(const RuleDiff& found) {
  std::vector<std::string> caveats;
  for (const Rule* rule : {&found.first, &found.second}) {
    const std::string caveat = dialect_of(*rule).caveat();
    if (!caveat.empty() && std::ranges::count(caveats, caveat) == 0) caveats.push_back(caveat);
  }
  return caveats;
}

std::string prospect(const RuleDiff& found) {
  const std::string& name = found.second.dialect;
  const Agreement agreement = found.translation.agreement;
  const std::string with = "With the arguments below, " + name;
  if (agreement == Agreement::exact) return with + " takes exactly A's steps, apart from rounding.";
  const std::string gap = found.translated ? gap_text(*found.translated, found.first) : "";
  if (agreement == Agreement::impossible) {
    const bool parts_later =
        found.translation.needs_a_constant_lr && found.translated && is_unseen(*found.translated);
    return "No arguments were found that make " + name + " take A's steps." +
           (parts_later
                ? " The nearest agrees in a short sample run, and may be far off once lr changes."
            : gap.empty() ? ""
                          : " With the nearest, " + gap + ".") +
           (found.better_choice.empty() ? "" : " Try " + found.better_choice + " as B.");
  }
  if (found.is_fitted && found.translation.remaining.size() == 1)
    return with + " agrees with the fit, which may have missed something.";
  if (found.translation.needs_a_constant_lr && found.translation.remaining.size() == 1)
    return with + " takes A's steps, apart from rounding, as long as lr is constant.";
  if (found.translation.clips_differently && found.translation.remaining.size() == 1)
    return with + " takes A's steps, apart from rounding and a tiny term in PyTorch's clipping.";
  return with + " does not take exactly A's steps" + (gap.empty() ? "" : ": " + gap) + ".";
}

void add_no_difference(Page& page, const RuleDiff& found, const std::string& where) {
  if (found.is_fitted)
    page.add("unknown", "No difference was found, but the live optimizer could not be read.");
  else
    page.add("the same", "A and B take the same steps " + where + ", apart from rounding.");
}

void add_headline(Page& page, const RuleDiff& found) {
  if (found.differences.empty()) return add_no_difference(page, found, "at these settings");
  std::vector<std::string> names;
  for (const Difference& difference : found.differences) names.push_back(difference.name);
  page.add("different", fmt::format("As written, A and B differ in {}: {}.",
                                    counted(names.size(), "way"), join(names, ", ")));
  page.add("", prospect(found));
}

void add_translation(Page& page, const RuleDiff& found) {
  const Translation& translation = found.translation;
  if (!found.differences.empty()) {
    page.add(translation.agreement == Agreement::impossible ? "the nearest B" : "to make B match A",
             to_short_string(translation.rule));
  } else if (!found.is_fitted) {
    if (!found.is_one_spelling) return;
    page.add("how we know",
             *found.is_one_spelling
                 ? "one spelling: they do the same operations, and their exact steps agree on "
                   "sample runs"
                 : "tested: their exact steps agree on sample runs. They are two spellings, which "
                   "may round differently");
  }
  for (const std::string& why : translation.remaining) page.add("  but", why);
  if (found.translated && translation.needs_a_constant_lr) {
    page.add(
        "  with a warm-up",
        fmt::format(
            "if you gave both a linear warm-up of {} steps, the updates would differ by up to {}",
            kSampleSteps, as_a_percentage(found.translated->warm_up)));
  }
}

std::string details_of(const RuleDiff& found) {
  Page page(kDiffMargin);
  for (const Difference& difference : found.differences) {
    page.add(difference.name, fmt::format("A: {}. B: {}.", difference.first, difference.second));
    page.add("  matters", difference.matters);
    if (!difference.witness.empty()) page.add("  example", difference.witness);
  }
  if (!found.differences.empty() && found.as_given)
    page.add("B as written", gap_text(*found.as_given, found.first));
  for (const std::string& caveat : untested_rules_in(found)) page.add("note", caveat);
  return page.text();
}

std::string summary_of(const RuleDiff& found) {
  Page page(kDiffMargin);
  add_headline(page, found);
  page.add("A", to_short_string(found.first));
  page.add("B", to_short_string(found.second));
  add_translation(page, found);
  return page.text();
}

/// At the left margin and unfolded, so that it can be pasted.
std::string code_text(const Code& code, Agreement agreement) {
  if (!code.expression.empty()) {
    return std::string(agreement == Agreement::impossible
                           ? "# The nearest B, which was not found to take A's steps:\n"
                           : "") +
           code.setup;
  }
  Page page(kDiffMargin);
  page.add("no code", code.why_none);
  return page.text();
}

std::string paragraphs(std::vector<std::string> parts) {
  std::erase(parts, "");
  return join(parts, "\n");
}

void add_code(nlohmann::ordered_json& json, const Code& code) {
  const auto or_null = [](const std::string& text) {
    return text.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(text);
  };
  json["code"] = or_null(code.expression);
  json["imports"] = code.imports;
  json["setup"] = or_null(code.setup);
  json["why_no_code"] = or_null(code.why_none);
}

nlohmann::ordered_json diff_json(const RuleDiff& found) {
  const Translation& translation = found.translation;
  nlohmann::ordered_json json{
      {"a", to_string(found.first)},
      {"b", to_string(found.second)},
      {"differences", nlohmann::ordered_json::array()},
      {"gap", gap_json(found.as_given)},
      {"one_spelling",
       found.differences.empty() && found.is_one_spelling == true && !found.is_fitted},
      {"fitted", found.is_fitted},
      {"match",
       {{"kind", to_string(translation.agreement)},
        {"rule", to_string(translation.rule)},
        {"remaining", translation.remaining},
        {"gap", gap_json(found.translated)}}},
      {"caveats", untested_rules_in(found)}};
  for (const Difference& one : found.differences) {
    json["differences"].push_back({{"name", one.name},
                                   {"a", one.first},
                                   {"b", one.second},
                                   {"matters", one.matters},
                                   {"witness", one.witness}});
  }
  add_code(json, found.code);
  return json;
}

/// The first of those that B matches least well.
const RuleDiff& worst_of(const GroupedDiff& found) {
  return *std::ranges::max_element(found.groups, {}, [](const RuleDiff& one) {
    return std::tuple(
        one.translation.agreement, !one.differences.empty(),
        one.translation.agreement == Agreement::exact ? 0 : one.translated.value_or(Gap()).own_lr);
  });
}

}  // namespace

std::string to_string(Agreement agreement) {
  if (agreement == Agreement::impossible) return "impossible";
  return agreement == Agreement::exact ? "exact" : "approximate";
}

std::string to_text(const RuleDiff& found) {
  const bool shows_code = !found.second.is_typed();
  return paragraphs({summary_of(found),
                     shows_code ? code_text(found.code, found.translation.agreement) : "",
                     details_of(found)});
}

std::string to_json(const RuleDiff& found) { return io::on_one_line(diff_json(found)); }

std::string to_text(const GroupedDiff& found) {
  const RuleDiff& worst = worst_of(found);
  const std::string groups = counted(found.groups.size(), "group");
  Page page(kDiffMargin);
  if (worst.differences.empty()) {
    add_no_difference(page, worst, "in each of " + groups + " of parameters");
  } else {
    page.add("different", "There are " + groups + " of parameters, and as written A and B differ.");
    page.add("", prospect(worst));
  }
  std::vector<std::string> parts{page.text(), code_text(found.code, worst.translation.agreement)};
  for (std::size_t k = 0; k < found.groups.size(); ++k)
    parts.push_back(fmt::format("== group {}\n{}{}", k, summary_of(found.groups[k]),
                                details_of(found.groups[k])));
  return paragraphs(parts);
}

std::string to_json(const GroupedDiff& found) {
  nlohmann::ordered_json json = diff_json(worst_of(found));
  add_code(json, found.code);
  for (const RuleDiff& group : found.groups) json["groups"].push_back(diff_json(group));
  return io::on_one_line(json);
}

}  // namespace truestep::oracle
