#include "truestep/oracle/probe/known_failures.h"

#include <algorithm>

#include "truestep/oracle/report/allowance.h"

namespace truestep::oracle {
namespace {

Ids failing_cases(const Report& report) {
  Ids ids;
  for (const ProbeCase& one : report.probe.value().cases) {
    if (!one.failure.empty()) ids.push_back(one.id());
  }
  return ids;
}

bool fails_a_plain_case(const Report& report) {
  return std::ranges::any_of(report.probe.value().cases, [](const ProbeCase& one) {
    return !one.failure.empty() && one.condition.empty();
  });
}

}  // namespace

Report with_known_failures(const ProbeOptions& options,
                           const std::function<Report(const ProbeOptions&)>& probe_with) {
  Report whole = probe_with(options);
  if (options.allow.empty()) return whole;
  Report rest = whole;
  ProbeOptions fewer = options;
  Ids found;
  bool is_checked_under_its_causes = false;
  while (rest.verdict == Verdict::fail) {
    std::ranges::copy(allowed_causes(rest, options.allow), std::back_inserter(found));
    Ids known = failing_cases(rest);
    std::erase_if(known,
                  [&](const auto& id) { return std::ranges::count(options.allow, id) == 0; });
    std::ranges::copy(known, std::back_inserter(found));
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
