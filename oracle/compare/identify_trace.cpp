// identify for a trace: one rule for all of it, or else one for each group of its tensors.

#include <algorithm>

#include "truestep/oracle/compare/evidence.h"
#include "truestep/oracle/compare/matches.h"
#include "truestep/oracle/compare/ranking.h"
#include "truestep/oracle/compare/search.h"
#include "truestep/oracle/trace/printed.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/float_environment.h"
#include "truestep/rules/rule_string.h"

namespace truestep::oracle {
namespace {

using Names = std::vector<std::string>;

struct Effort {
  bool is_deep, fits_each_lr;
};

bool matches_on_the_axes(const Identification& found) {
  return !found.matches.empty() && !found.matches.front().formula;
}

class TraceIdentifier {
 public:
  TraceIdentifier(const io::Arrays& arrays, const IdentifyOptions& options, Effort effort)
      : arrays_(arrays), options_(options), effort_(effort) {}

  Identification run() {
    Confirmation runs(options_.dtype);
    Identification found;
    std::vector<Rule> matches = search(with(runs, arrays_));
    sort_best_first(matches, runs, options_);
    if (!matches.empty()) found.undecided = why_undecided(matches, runs);
    add_matches(found, std::move(matches), runs, options_);
    return found.explains_all() ? found : in_groups();
  }

 private:
  Confirmation& with(Confirmation& runs, io::Arrays arrays) const {
    runs.fit_each_lr(effort_.fits_each_lr);
    runs.add(std::move(arrays));
    return runs;
  }

  std::vector<Rule> search(Confirmation& runs) const {
    return effort_.is_deep ? search_deeply(runs, options_) : search_plainly(runs, options_);
  }

  /// What has no tensor's prefix, such as the step numbers, belongs to each.
  [[nodiscard]] io::Arrays only(const Names& kept) const {
    io::Arrays part = arrays_;
    std::erase_if(part.by_name, [&](const auto& entry) {
      const std::string* owner = nullptr;
      for (const std::string& name : names_) {
        if (entry.first.starts_with(name + "/") &&
            (owner == nullptr || name.size() > owner->size()))
          owner = &name;
      }
      return owner != nullptr && std::ranges::count(kept, *owner) == 0;
    });
    return part;
  }

  [[nodiscard]] bool passes(const Names& tensors, const Rule& rule) const {
    Confirmation runs(options_.dtype);
    return with(runs, only(tensors)).confirms(rule);
  }

  /// The tensor that says most is searched, and the others are first tried with what it matches.
  Identification in_groups() {
    Identification found;
    Trace rest = bind_trace(arrays_, parse_rule("paper.gd lr=1"));
    for (const TraceTensor& tensor : rest.tensors) names_.push_back(tensor.name);
    if (names_.size() == 1 || std::ranges::count(names_, "") > 0) return found;
    std::vector<Rule> known;
    for (int searches = 0; !rest.tensors.empty();) {
      const std::string first = rest.tensors[tensor_to_fit(rest)].name;
      Confirmation runs(options_.dtype);
      std::vector<Rule> matches = search_again(known, with(runs, only({first})), options_);
      if (matches.empty() && searches++ < 2) matches = search(runs);
      Names members{first};
      if (matches.empty()) {
        found.unexplained_tensors.push_back(first);
      } else {
        add_group(found, members, std::move(matches), runs, rest, known);
      }
      std::erase_if(rest.tensors, [&](const TraceTensor& tensor) {
        return std::ranges::count(members, tensor.name) > 0;
      });
    }
    if (found.groups.empty()) return {};
    return as_a_mask(found).value_or(found);
  }

  void add_group(Identification& found, Names& members, std::vector<Rule> matches,
                 Confirmation& runs, const Trace& rest, std::vector<Rule>& known) const {
    sort_best_first(matches, runs, options_);
    if (!found.groups.empty()) {  // one optimizer usually serves all groups
      std::stable_partition(matches.begin(), matches.end(), [&](const Rule& rule) {
        return rule.dialect == found.groups[0].rule.dialect;
      });
    }
    const Rule best = matches.front();
    for (const TraceTensor& tensor : rest.tensors) {
      if (tensor.name != members[0] && passes({members[0], tensor.name}, best))
        members.push_back(tensor.name);
    }
    std::ranges::sort(members);
    if (found.undecided.empty() && best[Setting::lr] != 0) {  // a frozen group has no rule to find
      Confirmation all(options_.dtype);
      const std::string why = why_undecided(matches, with(all, only(members)));
      if (!why.empty()) found.undecided = "for " + some_quoted(members) + ", " + why;
    }
    if (std::ranges::count(known, best.dialect, &Rule::dialect) == 0) known.push_back(best);
    Identification own;
    add_matches(own, {best}, runs, options_);
    found.groups.push_back(own.matches.empty() ? own.groups[0]
                                               : Identification::Group{.rule = own.matches[0]});
    found.groups.back().tensors = members;
  }

  /// Two groups are often one rule that leaves vectors undecayed.
  [[nodiscard]] std::optional<Identification> as_a_mask(const Identification& found) const {
    Confirmation runs(options_.dtype);
    runs.add(arrays_);
    for (const Identification::Group& group : found.groups) {
      if (found.groups.size() != 2 || group.rule[Setting::weight_decay] == 0) continue;
      const std::string text = to_string(group.rule);
      if (text.find("decay_min_rank") != std::string::npos) continue;
      const Rule masked = parse_rule(text + " decay_min_rank=2");
      if (!runs.confirms(masked)) continue;
      Identification one;
      one.undecided = found.undecided;
      add_matches(one, {masked}, runs, options_);
      return one;
    }
    return std::nullopt;
  }

  const io::Arrays& arrays_;
  const IdentifyOptions& options_;
  Effort effort_;
  Names names_;
};

}  // namespace

Identification identify(const io::Arrays& arrays, const IdentifyOptions& options) {
  const DefaultFloatEnvironment environment;
  require_a_named_hint(options);
  const io::Arrays written = as_written(arrays);
  Identification partly;
  for (const Effort effort : {Effort{false, false}, {true, false}, {false, true}, {true, true}}) {
    Identification found = TraceIdentifier(written, options, effort).run();
    // A formula's wider envelope, or a fitted lr, could take the rounding in printing for its own.
    if (!matches_on_the_axes(found) && may_be_rounded(arrays)) {
      Identification rounded = TraceIdentifier(arrays, options, effort).run();
      if (!found.explains_all() || matches_on_the_axes(rounded)) {
        found = std::move(rounded);
        found.notes.emplace_back(
            "no usual rule fits the numbers as they are written, so this allows for rounding in "
            "printing; write 9 significant digits for float32, or 17 for float64");
      }
    }
    if (found.explains_all()) return found;
    if (partly.groups.empty()) partly = std::move(found);
  }
  return partly;
}

}  // namespace truestep::oracle
