// Slips that read the wrong name, or the right one at the wrong time.

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/variants/slip_finder.h"

namespace truestep::oracle::slips {

void SlipFinder::offer_reading(const char* id, const std::string& how, const Expression& other,
                               bool is_a_rival) {
  const std::string& name = sites_[site_]->name;
  const auto is_it = [&](const Expression* e) {
    return e->op == Operator::name && e->name == name;
  };
  const bool is_repeated = std::ranges::count_if(sites_, is_it) > 1;
  if (is_repeated && *std::ranges::find_if(sites_, is_it) == sites_[site_]) {
    offer(id, how, other, is_a_rival).statements[index_] =
        to_string(Statement{lines_[index_].name, with_each(lines_[index_].value, name, other)});
  }
  offer(id, how + (is_repeated ? ", in one place" : ""), other, is_a_rival && !is_repeated);
}

void SlipFinder::misread(const std::string& name) {
  if (name == "t") {
    offer_reading("step-count", "has t - 1 for t",
                  of(Operator::subtract, {called("t"), numeral(1)}), true);
    return offer_reading("step-count", "has t + 1 for t",
                         of(Operator::add, {called("t"), numeral(1)}), true);
  }
  if (const std::optional<Kind> kind = kind_of(called(name))) return misread_setting(name, *kind);
  const bool is_state = formula_.slot_named(name).has_value();
  if ((is_state || name == "x" || name == "g") && is_assigned(name, 0, index_)) {
    offer_reading("stale-value", "reads " + name + " from before its update",
                  of(Operator::old, {called(name)}), true);
    if (const std::optional<Expression> again = update_of(name); again && is_state)
      offer_reading("repeated-update", "reads " + name + " as if it were updated once more", *again,
                    false);
  } else if (is_state || name == "x") {
    misread_old_value(name, is_state);
  } else {
    misread_schedule(name);
  }
  std::set<std::string> others{"x", "g"};
  for (const Statement& state : formula_.syntax.state) others.insert(state.name);
  for (const Statement& earlier : std::span(lines_).first(index_)) others.insert(earlier.name);
  others.erase(name);
  for (const std::string& other : others)
    offer_reading("wrong-name", fmt::format("reads {} in place of {}", other, name), called(other),
                  false);
}

std::optional<Expression> SlipFinder::update_of(const std::string& name) const {
  for (std::size_t k = index_; k-- > 0;) {
    if (lines_[k].name != name) continue;
    const auto changes = [&](const std::string& part) { return is_assigned(part, k + 1, index_); };
    if (std::ranges::any_of(names_in(lines_[k].value), changes)) break;
    return lines_[k].value;
  }
  return std::nullopt;
}

void SlipFinder::misread_schedule(const std::string& name) {
  const std::optional<Expression> value = update_of(name);
  if (!value || !names_in(*value).contains("t") || names_in(*value).contains(name)) return;
  for (const auto& [op, which] : {std::pair{Operator::add, "next"}, {Operator::subtract, "last"}})
    offer_reading("step-count", fmt::format("reads the {} step's {}", which, name),
                  with_each(*value, "t", of(op, {called("t"), numeral(1)})), false);
}

void SlipFinder::misread_old_value(const std::string& name, bool is_state) {
  for (std::size_t later = index_ + 1; later < lines_.size(); ++later) {
    if (lines_[later].name != name) continue;
    const auto changes = [&](const std::string& part) { return is_assigned(part, index_, later); };
    if (std::ranges::none_of(names_in(lines_[later].value), changes))
      offer_reading(
          "early-value",
          fmt::format("reads {} after its update in line {}", name, lines_[later].place.line),
          lines_[later].value, true);
    break;
  }
  if (!is_state) return;
  for (const Expression& start : {numeral(0), numeral(1), called("g"),
                                  of(Operator::power, {called("g"), numeral(2)}), called("x")}) {
    offer_reading(
        "start", fmt::format("takes {} to start at {}", name, to_string(start)),
        of(Operator::where, {of(Operator::equal, {called("t"), numeral(1)}), start, called(name)}),
        false);
  }
}

void SlipFinder::misread_setting(const std::string& name, Kind kind) {
  for (const auto& other : formula_.syntax.settings) {
    if (other.name != name && kind != Kind::iterations)
      offer_reading("wrong-setting", fmt::format("has {} in place of {}", other.name, name),
                    called(other.name),
                    kind == Kind::weight && kind_of(called(other.name)) == kind);
  }
  if (kind == Kind::weight || kind == Kind::fraction || kind == Kind::momentum)
    offer_reading("weights", fmt::format("has 1 - {0} in place of {0}", name),
                  of(Operator::subtract, {numeral(1), called(name)}), false);
}

}  // namespace truestep::oracle::slips
