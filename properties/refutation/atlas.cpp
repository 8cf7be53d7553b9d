#include "truestep/properties/refutation/atlas.h"

#include <fmt/format.h>

#include <atomic>
#include <nlohmann/json.hpp>

#include "truestep/io/text/json_line.h"
#include "truestep/oracle/report/page.h"
#include "truestep/oracle/trace/chunks.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/properties/needs.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/rule_string.h"

namespace truestep::properties {
namespace {

constexpr std::array kFirstBetas{0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99};
constexpr std::array kSecondBetas{0.0, 0.3, 0.5, 0.7, 0.9, 0.95, 0.99, 0.999};
constexpr const char* kWhatSizeIs =
    "A period's size is the sum of the magnitudes of its whole gradients, which add up to 1 or a "
    "little more. Each was certified for all time, and was chosen after the betas.";

void in_parallel(std::size_t count, const Progress& progress,
                 const std::function<void(std::size_t)>& visit) {
  std::atomic<std::size_t> done = 0;
  oracle::visit_in_parallel(count, 0, [&] {
    return [&](std::size_t i) {
      visit(i);
      if (progress) progress("searching", static_cast<double>(++done) / static_cast<double>(count));
      return true;
    };
  });
}

Setting beta_named(const Rule& rule, const std::string& name) {
  for (const Setting setting : kSettings) {
    if (uses(rule, setting) && rule.name_of(setting) == name) return setting;
  }
  throw InputError("the map is over beta1 and beta2, and this rule has no " + name);
}

std::string title_of(const BetaMap& map) {
  return "The smallest problem found that defeats " + map.rule.dialect;
}

/// The rule's other settings.
std::string rest_of(const BetaMap& map) {
  std::vector<std::string> words = split(to_short_string(map.rule), ' ');
  std::erase_if(words, [](const std::string& word) {
    return word.starts_with("beta1=") || word.starts_with("beta2=");
  });
  return join(words, " ");
}

/// A regret bound that is proved for these axes, and what it asks of the settings.
std::optional<std::string> theorem_for(const Rule& rule) {
  static constexpr std::array<std::pair<const char*, const char*>, 4> kTheorems{
      {{"subgradient", "under lr/√t"},
       {"adagrad-diag", "with eps and the first accumulator at 0"},
       {"adagrad-scalar", "with eps and the first accumulator at 0"},
       {"amsgrad-regret", "under lr/√t"}}};
  for (const auto& [id, condition] : kTheorems) {
    if (!rule.formula && !objection(find_claim(id).needs, rule))
      return fmt::format("`{}`, {}", id, condition);
  }
  return std::nullopt;
}

std::string outcome_for(const Rule& rule) try {
  const Refutation it = refute(rule);
  if (const Defeat* const defeat = it.defeat()) {
    return fmt::format("refuted | {}: x ≥ {} on [-{}, {}]", to_string(defeat->period),
                       rounded_down(defeat->floor, 2), defeat->invariant.radius,
                       defeat->invariant.radius);
  }
  const SpikeSearch& spikes = it.spikes.value();
  if (spikes.found) {
    return fmt::format("{} | Drifts the wrong way on random gradients, {} or -1 ({})",
                       spikes.certified ? "refuted" : "open", spikes.found->c,
                       spikes.certified ? "enclosed" : "only sampled");
  }
  if (const auto theorem = theorem_for(rule)) return "proved convergent | " + *theorem;
  const PeriodSearch& periods = it.periods.value();
  if (periods.lead)
    return "open | Drifts the wrong way on " + to_string(*periods.lead) + ", with no box";
  return periods.never_settles() ? "open | Its state never repeats" : "open | None found";
} catch (const Unsupported& reason) {
  return std::string("open | Not tried: ") + reason.what();
}

}  // namespace

BetaMap map_betas(const Rule& rule, const Progress& progress) {
  BetaMap map{ready_to_refute(rule)};
  const Setting first = beta_named(rule, "beta1"), second = beta_named(rule, "beta2");
  for (const double beta1 : kFirstBetas) {
    for (const double beta2 : kSecondBetas) map.cells.push_back({beta1, beta2});
  }
  in_parallel(map.cells.size(), progress, [&](std::size_t i) {
    BetaMap::Cell& cell = map.cells[i];
    Rule there = map.rule;
    there.settings[first] = Number::binary(cell.beta1);
    there.settings[second] = Number::binary(cell.beta2);
    if (const auto found = search_periods(circuit_of(there)).found) cell.smallest = found->period;
  });
  return map;
}

io::HeatMap to_heat_map(const BetaMap& map) {
  io::HeatMap picture{
      title_of(map),
      rest_of(map) + ". Each cell has the sum of |g| over a period of whole gradients.", "beta2",
      "beta1"};
  for (const double beta : kSecondBetas) picture.columns.push_back(fmt::format("{}", beta));
  for (const double beta : kFirstBetas) picture.rows.push_back(fmt::format("{}", beta));
  for (const BetaMap::Cell& cell : map.cells)
    picture.values.push_back(cell.smallest ? static_cast<double>(cell.smallest->size()) : NAN);
  return picture;
}

std::string to_text(const BetaMap& map) {
  oracle::Page page;
  page.add("map", title_of(map) + ", by its size. A dash is none.");
  page.add("rule", rest_of(map));
  page.add("size", kWhatSizeIs);
  std::string text = page.text() + "\nbeta1 \\ beta2";
  for (const double beta : kSecondBetas) text += fmt::format("{:>10}", beta);
  for (const BetaMap::Cell& cell : map.cells) {
    if (cell.beta2 == kSecondBetas.front()) text += fmt::format("\n{:<13}", cell.beta1);
    text += fmt::format("{:>10}", cell.smallest ? oracle::grouped(cell.smallest->size()) : "-");
  }
  return text + "\n";
}

std::string to_json(const BetaMap& map) {
  nlohmann::ordered_json json{{"title", title_of(map)}, {"rule", rest_of(map)}};
  for (const auto& [beta1, beta2, smallest] : map.cells) {
    json["map"].push_back({{"beta1", beta1}, {"beta2", beta2}, {"found", smallest.has_value()}});
    if (smallest)
      json["map"].back().update({{"size", smallest->size()}, {"period", to_string(*smallest)}});
  }
  return io::on_one_line(json);
}

std::string table_row(const std::string& name) {
  return fmt::format("| `{}` | {} |\n", name, outcome_for(parse_rule(name)));
}

std::string table_of_rules(const Progress& progress) {
  std::vector<std::string> rows;
  for (const Dialect& dialect : all_dialects()) rows.emplace_back(dialect.name);
  std::ranges::sort(rows);
  in_parallel(rows.size(), progress, [&](std::size_t i) { rows[i] = table_row(rows[i]); });
  return "# Which rules converge\n\n"
         "`truestep refute --table` writes this page. Each rule has its defaults, and lr = 1e-3 if "
         "it has none.\n[The manual](refute.md#the-table) says what each status means.\n\n"
         "| Rule | Status | Witness, or theorem |\n|---|---|---|\n" +
         join(rows, "");
}

}  // namespace truestep::properties
