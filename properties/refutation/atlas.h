#pragma once

// Many searches at once: one rule over its betas, or every named rule at its defaults.

#include "truestep/io/figures/heat_map.h"
#include "truestep/properties/refutation/refute.h"

namespace truestep::properties {

struct BetaMap {
  struct Cell {
    double beta1 = 0, beta2 = 0;
    std::optional<Period> smallest;  ///< of those that were certified
  };

  Rule rule;
  std::vector<Cell> cells;
};

/// Throws InputError unless the rule has both a beta1 and a beta2.
BetaMap map_betas(const Rule& rule, const Progress& progress = {});
std::string to_text(const BetaMap& map);
std::string to_json(const BetaMap& map);
io::HeatMap to_heat_map(const BetaMap& map);

/// A named rule's row of the Markdown table.
std::string table_row(const std::string& name);
std::string table_of_rules(const Progress& progress = {});

}  // namespace truestep::properties
