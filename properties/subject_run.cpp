#include "truestep/properties/subject_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/reference/schedules.h"

namespace truestep::properties {
namespace {

Tensors rounded_tensor(Format format, Row values) {
  for (double& entry : values) entry = round_to(format, entry);
  return {Tensor{{values.size()}, std::move(values)}};
}

// The root and the division in doubles are within the envelope's budget for a schedule.
void apply_schedule(Number& setting, Schedule schedule, std::int64_t horizon, std::int64_t t) {
  if (schedule == Schedule::constant) return;
  setting = Number::binary(reference::scheduled(setting.value(), schedule, horizon)(t));
}

}  // namespace

SubjectRun::SubjectRun(Subject& subject, Format format, const Rule& rule, Row start)
    : subject_(subject),
      format_(format),
      rule_(rule),
      envelope_(rule, format, start.size()),
      subject_projects_(std::ranges::count(subject.capabilities().sets, SetKind::box) > 0),
      params_(rounded_tensor(format, std::move(start))) {
  Rule plain = rule;
  plain.schedule = plain.beta1_schedule = Schedule::constant;
  plain.horizon = 0;
  if (!subject_projects_) plain.set = {};
  subject_.start(plain, format, params_);
}

oracle::Range SubjectRun::step(Settings settings, Row gradient) {
  ++steps_;
  const std::size_t size = x().size();
  const Tensors grads = rounded_tensor(format_, std::move(gradient));
  const oracle::Range allowed = envelope_.step(settings, x(), grads[0].values);
  for (std::size_t i = 0; i < size; ++i) {
    if (std::isfinite(allowed.lo[i]) && std::isfinite(allowed.hi[i])) continue;
    throw Unsupported(fmt::format("at step {}, rounding in {} has no bound: 0/0 or an overflow",
                                  steps_, to_string(format_)));
  }

  apply_schedule(settings[Setting::lr], rule_.schedule, rule_.horizon, steps_);
  apply_schedule(settings[Setting::beta1], rule_.beta1_schedule, 0, steps_);
  subject_.step(steps_, settings, params_, grads);
  if (params_.size() != 1 || x().size() != size) {
    throw Derailed(fmt::format("step {} changes the size of the tensor", steps_));
  }
  for (const double entry : x()) {
    if (!std::isfinite(entry)) throw Derailed(fmt::format("step {} gives {}", steps_, entry));
  }
  if (rule_.set.kind == SetKind::box) keep_in_the_box();
  return allowed;
}

void SubjectRun::keep_in_the_box() {
  const double low = round_to(format_, rule_.set.numbers[0].value());
  const double high = round_to(format_, rule_.set.numbers[1].value());
  for (double& entry : params_[0].values) {
    if (subject_projects_ && (entry < low || entry > high)) {
      throw Derailed(fmt::format("step {} gives {}, which is outside the box", steps_, entry));
    }
    entry = std::clamp(entry, low, high);
  }
}

}  // namespace truestep::properties
