#pragma once

// The slips that people make when they turn a line of a formula into code.

#include <map>

#include "truestep/oracle/variants/mutations.h"

namespace truestep::oracle {

/// A mutation before its formula is checked: new text for some of the formula's statements.
struct Slip {
  Mutation mutation;
  std::map<std::size_t, std::string> statements;
};

std::vector<Slip> slips_in(const formula::Formula& original);

/// The statement with the expression at one site replaced. Sites count its nodes, parents first.
Slip slip_at(const formula::Formula& original, std::size_t statement, std::size_t site,
             const formula::Expression& other);
std::vector<const formula::Expression*> sites_of(const formula::Expression& whole);

}  // namespace truestep::oracle
