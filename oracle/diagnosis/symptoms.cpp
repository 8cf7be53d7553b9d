#include "truestep/oracle/diagnosis/symptoms.h"

#include <cmath>

#include "truestep/oracle/judge/shown_arrays.h"

namespace truestep::oracle {
namespace {

// These choose where to look, and no more: a cause is confirmed on the whole trace.
constexpr std::size_t kWindow = 16, kSearched = 512, kRows = 16, kRowsOfWholeTensors = 3;
// After so many right steps, the state is taken to be the claimed rule's under any hypothesis.
constexpr std::size_t kLongRun = 256;

// An envelope explains an error only if it is at most this many times as wide as the claimed
// rule's, or else narrower than the error by the second factor.
constexpr double kAsFine = 4, kFarFiner = 64;

Chunk around(std::size_t element, std::size_t length, const Chunk& whole) {
  const std::size_t size = std::min(length, whole.size);
  const std::size_t begin = std::max(element, whole.begin + size / 2) - size / 2;
  return {whole.tensor, std::min(begin, whole.begin + whole.size - size), size};
}

std::shared_ptr<const LateStart> state_before(std::size_t row, const Judge& judge,
                                              const Chunk& chunk) {
  LateStart start{row, chunk.begin};
  const auto keep = [&](const Chunk& /*chunk*/, std::size_t at, const Block& block) {
    for (const Slot slot : kSlots) {
      for (std::size_t i = 0; at + 1 == row && block.state[slot].lo != nullptr && i < block.size;
           ++i)
        start.state[slot].push_back({block.state[slot].lo[i], block.state[slot].hi[i]});
    }
  };
  judge.observe({chunk}, keep, row);
  return std::make_shared<const LateStart>(std::move(start));
}

auto place_of(const Reading& reading) {
  return std::tuple(reading.row, reading.slot, reading.index);
}

}  // namespace

void Coverage::add(const Coverage& other) {
  errors += other.errors;
  unjudged += other.unjudged;
  not_finite += other.not_finite;
  resolved += other.resolved;
  given_up += other.given_up;
  directional += other.directional;
}

template <class Visit>
void Symptoms::read(const Judge& judge, const Chunk& chunk, const Visit& visit) const {
  const Arithmetic& formats = judge.models()[chunk.tensor].arithmetic();
  const auto observer = [&](const Chunk& unit, std::size_t row, const Block& block) {
    if (row < first_.row) return;
    for_each_shown(block, [&](const ShownArray& array) {
      const FormatInfo format = info(array.slot ? formats.state[*array.slot] : formats.param);
      for (std::size_t i = 0; i < array.size; ++i) {
        visit(Reading{
            row,
            array.slot,
            unit.begin + i,
            array.seen[i],
            {array.allowed.lo[i], array.allowed.hi[i]},
            format.unit_roundoff * std::fmax(std::abs(array.seen[i]), format.smallest_normal),
            array.is_outside(i)});
      }
    });
  };
  judge.observe({chunk}, observer, rows_);
}

Symptoms::Symptoms(const JudgedTrace& failing)
    : failing_(failing),
      first_(failing.tally().first_outside.value()),
      options_{failing.data.options.dtype, 1, failing.data.options.target} {
  const Rule& rule = failing.rule;
  rows_ = first_.row + (rule.has_rows() ? kRowsOfWholeTensors : kRows);
  part_ = rule.has_global_norm() ? *failing.trace : Trace{{tensor()}};
  const Chunk whole{rule.has_global_norm() ? first_.tensor : 0, 0, tensor().size};
  const Chunk searched = around(first_.element, kSearched, whole);
  if (first_.row > kLongRun && rule.is_element_wise() && rule.profile.stores_plainly())
    part_.tensors[0].late_start =
        state_before(first_.row - kRows, Judge(part_, rule, options_), searched);
  const Judge judge(part_, rule, options_);
  std::size_t worst = first_.element;
  double largest = 0;
  read(judge, searched, [&](const Reading& reading) {
    if (!reading.is_outside) return;
    const double size = std::abs(reading.error()) / reading.width();
    if (size > largest) std::tie(largest, worst) = std::pair(size, reading.index);
  });
  window_ = around(worst, kWindow, searched);
  read(judge, window_, [&](const Reading& reading) { readings_.push_back(reading); });
}

bool Symptoms::refute(const Hypothesis& hypothesis) const {
  Rule rule = failing_.rule;
  Trace trace = part_;
  hypothesis.apply(rule, trace);
  return Judge(trace, rule, options_).rejects({window_}, Judge::Evidence::param_or_state);
}

std::vector<std::optional<Reading>> Symptoms::under(const Hypothesis& hypothesis,
                                                    bool unrounded) const {
  Rule rule = failing_.rule;
  Trace trace = part_;
  hypothesis.apply(rule, trace);
  JudgeOptions options = options_;
  options.unrounded = unrounded;
  std::vector<std::optional<Reading>> found(readings_.size());
  std::size_t k = 0;
  read(Judge(trace, rule, options), window_, [&](const Reading& reading) {
    while (k < found.size() && place_of(readings_[k]) < place_of(reading)) ++k;
    if (k < found.size() && place_of(readings_[k]) == place_of(reading)) found[k] = reading;
  });
  return found;
}

Coverage Symptoms::coverage(const Hypothesis& hypothesis) const {
  const std::vector<std::optional<Reading>> others = under(hypothesis);
  Coverage sum;
  std::set<std::size_t> lost;  // after a NaN, an element's hidden state is anything
  for (std::size_t k = 0; k < others.size(); ++k) {
    const Reading& claimed = readings_[k];
    const std::optional<Reading>& now = others[k];
    if (!now || (!now->is_judged() && lost.contains(now->index))) continue;
    if (!claimed.is_outside) {
      sum.given_up += claimed.is_judged() && !now->is_judged() ? 1 : 0;
      continue;
    }
    if (!std::isfinite(now->seen)) lost.insert(now->index);
    ++sum.errors;
    if (!now->is_judged()) {
      ++(std::isfinite(now->seen) ? sum.unjudged : sum.not_finite);
      continue;
    }
    const double error = claimed.error();
    const double mirrored = claimed.seen - 2 * error;
    sum.resolved +=
        now->width() <= std::max(kAsFine * claimed.width(), std::abs(error) / kFarFiner);
    const bool is_predicted = mirrored < now->allowed.lo || mirrored > now->allowed.hi ||
                              (hypothesis.rounds_towards_zero && error * claimed.seen < 0);
    sum.directional += is_predicted ? 1 : 0;
  }
  return sum;
}

}  // namespace truestep::oracle
