#include "truestep/oracle/variants/slips.h"

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/variants/slip_finder.h"

namespace truestep::oracle {
namespace slips {

std::set<std::string> names_in(const Expression& whole) {
  std::set<std::string> names;
  for (const Expression* part : sites_of(whole)) {
    if (part->op == Operator::name) names.insert(part->name);
  }
  return names;
}

Expression with_each(Expression whole, const std::string& name, const Expression& other) {
  if (whole.op == Operator::name && whole.name == name) return other;
  if (whole.op == Operator::old && other.op != Operator::name) return whole;
  for (Expression& part : whole.operands) part = with_each(std::move(part), name, other);
  return whole;
}

void SlipFinder::find() {
  for (site_ = 0; site_ < sites_.size(); ++site_) {
    const Expression& e = *sites_[site_];
    if (e.op == Operator::name) misread(e.name);
    if (e.operands.size() == 2) in_arithmetic(e, e.operands[0], e.operands[1]);
    if (!e.operands.empty()) in_a_function(e, e.operands[0]);
    if (e.operands.size() >= 2) in_a_branch(e);
    if (is_a_sum(e) || e.op == Operator::max) around_a_guard(e);
    if (is_a_sum(e)) around_decay(e);
    if (e.op == Operator::where) in_an_option(e);
    if (e.op == Operator::newton_schulz) around_an_iteration(e.operands[0]);
  }
  in_the_shape();
  if (index_ + 1 == lines_.size() || lines_[index_ + 1].name != lines_[index_].name) return;
  const int next = lines_[index_ + 1].place.line;
  Slip swapped{
      {"order", line(), fmt::format("lines {} and {} run in the other order", line(), next)},
      {{index_, to_string(lines_[index_ + 1])}, {index_ + 1, to_string(lines_[index_])}}};
  swapped.mutation.names = names_in(lines_[index_].value);
  found_.push_back(std::move(swapped));
}

int SlipFinder::line() const { return lines_[index_].place.line; }

bool SlipFinder::is_assigned(const std::string& name, std::size_t from, std::size_t to) const {
  return std::ranges::count(std::span(lines_).subspan(from, to - from), name, &Statement::name) > 0;
}

std::optional<Kind> SlipFinder::kind_of(const Expression& e) const {
  const auto setting = formula_.setting_named(e.name);
  return setting ? std::optional(formula_.settings[*setting].kind) : std::nullopt;
}

const Expression& SlipFinder::written_out(const Expression& e) const {
  for (std::size_t k = index_; e.op == Operator::name && k-- > 0;) {
    if (lines_[k].name != e.name) continue;
    const auto changes = [&](const std::string& part) { return is_assigned(part, k, index_); };
    return std::ranges::any_of(names_in(lines_[k].value), changes) ? e : lines_[k].value;
  }
  return e;
}

Slip& SlipFinder::offer(const char* id, const std::string& how, const Expression& other,
                        bool is_a_rival) {
  Slip& slip = found_.emplace_back(slip_at(formula_, index_, site_, other));
  slip.mutation.id = id;
  slip.mutation.text = fmt::format("line {} {}", line(), how);
  slip.mutation.is_a_rival = is_a_rival;
  return slip;
}

void SlipFinder::offer_instead(const char* id, const Expression& other, bool is_a_rival) {
  offer(id, fmt::format("computes {} in place of {}", quoted(other), quoted(*sites_[site_])), other,
        is_a_rival);
}

}  // namespace slips

namespace {

template <class Tree>
void add_sites(Tree& e, std::vector<Tree*>& sites) {
  sites.push_back(&e);
  for (Tree& part : e.operands) add_sites(part, sites);
}

}  // namespace

std::vector<const formula::Expression*> sites_of(const formula::Expression& whole) {
  std::vector<const formula::Expression*> sites;
  add_sites(whole, sites);
  return sites;
}

Slip slip_at(const formula::Formula& original, std::size_t statement, std::size_t site,
             const formula::Expression& other) {
  formula::Statement changed = original.syntax.lines[statement];
  std::vector<formula::Expression*> sites;
  add_sites(changed.value, sites);
  Slip slip{{.line = changed.place.line, .names = slips::names_in(*sites[site])}};
  slip.mutation.names.merge(slips::names_in(other));
  *sites[site] = other;
  slip.statements[statement] = to_string(changed);
  return slip;
}

std::vector<Slip> slips_in(const formula::Formula& original) {
  std::vector<Slip> found;
  for (std::size_t index = 0; index < original.syntax.lines.size(); ++index)
    slips::SlipFinder(original, index, found).find();
  return found;
}

}  // namespace truestep::oracle
