#include "truestep/oracle/probe/known_failures.h"

#include <algorithm>

#include "truestep/oracle/report/allowance.h"

namespace truestep::oracle {
namespace {

/// The failing cases that the options allow by their own ids. `found` gets the ids that did so.
Ids allowed_cases(const Report& report, const Ids& allow, Ids& found) {
  Ids ids;
  for (const ProbeCase& one : report.probe.value().cases) {
    if (one.failure.empty() || !is_allowed(one, allow)) continue;
    ids.push_back(one.id());
    found.insert(found.end(), {one.id(), one.family + "/*"});
  }
  return ids;
}

/// A new fault is easier to read, and to name, without the cases that fail only for known causes.
/// One case alone is too little to trust a cause on, so this never turns a failure into anything
/// else.
Report about_the_new_fault(Report failure, ProbeOptions options, Ids& found,
                           const Prober& probe_with) {
  const auto is_a_case = [&](const std::string& id) {
    return std::ranges::any_of(failure.probe.value().cases,
                               [&](const ProbeCase& one) { return is_allowed(one, {id}); });
  };
  if (std::ranges::all_of(options.allow, is_a_case) || failure.probe.value().broke_down)
    return failure;
  const std::size_t before = options.set_aside.size();
  ProbeOptions alone = options;
  alone.with_evidence = false;
  for (const std::string& id : failing_cases(failure)) {
    alone.only = id;
    const Report lone = probe_with(alone);
    if (!has_only_allowed_causes(lone, options.allow)) continue;
    if (fails_a_plain_case(lone)) return failure;  // the known fault is in every step
    options.set_aside.insert(id);
    std::ranges::copy(allowed_causes(lone, options.allow), std::back_inserter(found));
  }
  if (options.set_aside.size() == before) return failure;
  Report rest = probe_with(options);
  return rest.verdict == Verdict::fail ? rest : failure;
}

}  // namespace

Report with_known_failures(const ProbeOptions& options, const Prober& probe_with) {
  Report whole = probe_with(options);
  if (options.allow.empty()) return whole;
  Report rest = whole;
  ProbeOptions fewer = options;
  Ids found;
  bool is_checked_under_its_causes = false;
  while (rest.verdict == Verdict::fail) {
    std::ranges::copy(allowed_causes(rest, options.allow), std::back_inserter(found));
    Ids known = allowed_cases(rest, options.allow, found);
    if (known.empty() && has_only_allowed_causes(rest, options.allow)) {
      // A fault of every step leaves no case to pass. But each was judged again under it.
      is_checked_under_its_causes =
          fails_a_plain_case(rest) && rest.causes_leave_a_check && options.only.empty();
      if (is_checked_under_its_causes) break;
      known = failing_cases(rest);
    }
    const std::size_t before = fewer.set_aside.size();
    fewer.set_aside.insert(known.begin(), known.end());
    if (fewer.set_aside.size() == before) {
      rest = about_the_new_fault(std::move(rest), fewer, found, probe_with);
      rest.allowed = allowance_of(options.allow, found);
      return rest;
    }
    rest = probe_with(fewer);
  }
  whole.allowed = allowance_of(options.allow, found);
  if (whole.verdict != Verdict::fail) return whole;
  whole.allowed.suffices = is_checked_under_its_causes || rest.verdict == Verdict::pass;
  if (!whole.allowed.suffices)
    whole.allowed.too_little_left = "without the cases that fail, " + rest.reason;
  // A failure stops some cases, which have run since.
  std::vector<ProbeCase>& cases = whole.probe.value().cases;
  for (const ProbeCase& later : rest.probe.value().cases) {
    const auto same = std::ranges::find(cases, later.id(), &ProbeCase::id);
    if (same != cases.end() && !same->not_run.empty() && later.not_run.empty() &&
        std::ranges::count(cases, later.id(), &ProbeCase::id) == 1)
      *same = later;
  }
  return whole;
}

}  // namespace truestep::oracle
