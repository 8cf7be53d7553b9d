#include "truestep/properties/conjectures/hunt.h"

#include "truestep/properties/conjectures/example.h"
#include "truestep/properties/conjectures/plan.h"
#include "truestep/properties/conjectures/shrink.h"

namespace truestep::properties::conjectures {
namespace {

// In the Examiner's units of work. Each drawn case pays for a climb of its own, and for more of the
// best climb so far.
constexpr std::size_t kWorkOnANewCase = 60'000, kWorkOnTheBest = 400'000;
constexpr std::size_t kWorkOnShrinking = 10'000'000, kWorkOnAShorterRun = 100'000;
/// The best climb is given up after so many cases, since it may be on a lesser peak.
constexpr std::int64_t kCasesInARound = 20;
/// A new climb keeps to short runs, which are cheap.
constexpr std::size_t kLongestNewRun = 64;

/// An instance with what was seen on it.
struct Seen {
  Instance instance;
  Answer answer;

  /// Of two runs that come as close, the shorter is better.
  [[nodiscard]] double merit() const {
    return answer.reading.score - 1e-8 * static_cast<double>(instance.steps());
  }
};

struct Climber {
  Plan plan;
  Seen seen;
};

class Hunt {
 public:
  Hunt(const Question& question, std::uint64_t seed)
      : question_(question), examiner_(question), seed_(seed), random_(seed) {}

  [[nodiscard]] bool is_over() const { return witness_ && !question_.is_measured; }

  void try_case(std::int64_t index) {
    const Instance drawn = drawn_instance(question_, seed_, index);
    judge(drawn);
    if (is_over()) return;
    if (index % kCasesInARound == 0) end_the_round();
    Climber climber = climber_at(index % 2 == 0 ? drawn : steady(drawn));
    climb(climber, kLongestNewRun, examiner_.work() + kWorkOnANewCase);
    if (!best_ || climber.seen.merit() > best_->seen.merit()) best_ = std::move(climber);
    // A long run may overdraw, and the next cases then pay for it.
    credit_ += kWorkOnTheBest;
    const std::size_t before = examiner_.work();
    if (credit_ > spent_) climb(*best_, kLongestRun, before + credit_ - spent_);
    spent_ += examiner_.work() - before;
  }

  Evidence conclude() {
    end_the_round();
    if (record_ && !is_over() && record_->answer.is_judged()) judge_the_best(*record_);
    if (closest_ && (!witness_ || question_.is_measured))
      evidence_.closest = example_of(question_, closest_->instance, closest_->answer);
    if (witness_) {
      shorten();
      evidence_.witness = example_of(question_, witness_->instance, witness_->answer);
    }
    evidence_.reason = witness_ ? "" : doubt();
    evidence_.standing = witness_                   ? Standing::violated
                         : evidence_.reason.empty() ? Standing::holds
                                                    : Standing::untested;
    if (evidence_.standing == Standing::holds && evidence_.undefined > evidence_.cases)
      evidence_.reason =
          "on most cases a step or the claim is undefined, and those are not counted";
    return evidence_;
  }

 private:
  [[nodiscard]] std::string doubt() const {
    if (is_disputed_) {
      return "a case seems to violate it, but the exact reference does not take the same steps "
             "there, as when its rounding decides a tie";
    }
    if (has_a_tie_) {
      return "it is strict, and on some case its sides agree to 300 digits but cannot be shown "
             "to be equal; write <= if they may be";
    }
    if (evidence_.cases > 0) return "";
    return evidence_.undefined > evidence_.outside
               ? "a step or the claim is undefined on every case that might count"
               : "its hypothesis never held";
  }

  void end_the_round() {
    if (best_ && (!record_ || best_->seen.merit() > record_->merit())) record_ = best_->seen;
    best_.reset();
  }

  /// With its first gradient at every step, which is a plan of one stretch.
  static Instance steady(Instance instance) {
    for (std::size_t k = instance.start.size(); k < instance.gradients.size(); ++k)
      instance.gradients[k] = instance.gradients[k - instance.start.size()];
    return instance;
  }

  Climber climber_at(const Instance& instance) {
    return {plan_of(instance), {instance, examiner_.roughly(instance)}};
  }

  /// A violation that exact arithmetic shows, and whose steps the reference takes too.
  std::optional<Seen> confirmed(Instance instance, const Answer& sure) {
    if (!sure.fails()) return std::nullopt;
    instance.keep_steps(sure.step);
    if (examiner_.reference_agrees(instance)) return Seen{std::move(instance), sure};
    is_disputed_ = true;
    return std::nullopt;
  }

  bool judge(const Instance& instance, bool is_drawn = true) {
    const Seen seen{instance, examiner_.surely(instance)};
    const Answer& answer = seen.answer;
    const bool counts = answer.fails() || (answer.is_judged() && !answer.is_cut_short);
    if (!counts && !is_drawn) return false;
    ++(counts                                             ? evidence_.cases
       : answer.is_cut_short || answer.met_the_hypothesis ? evidence_.undefined
                                                          : evidence_.outside);
    // A long run may come closer than any precision resolves, and still not be equal.
    has_a_tie_ |= is_drawn && answer.has_a_tie;
    if (!witness_) witness_ = confirmed(instance, answer);
    if (counts && (!closest_ || seen.merit() >= closest_->merit())) closest_ = seen;
    return counts;
  }

  void judge_the_best(Seen best) {
    best.instance.keep_steps(best.answer.step);
    // Plainer numbers will do, if they come as close to the digits that are printed.
    const auto is_as_close = [&](const Instance& other) {
      return best.answer.reading.score - examiner_.roughly(other).reading.score < 1e-7;
    };
    Instance plain = best.instance;
    std::ranges::fill(plain.start, 0);
    if (is_as_close(plain)) best.instance = plain;
    for (const Setting setting : question_.drawn) {
      plain = best.instance;
      plain.settings[setting] = question_.rule[setting];
      if (!std::isnan(plain.settings[setting]) && is_as_close(plain)) best.instance = plain;
    }
    for (const int digits : {1, 2, 3, 4, 6, 9, 17}) {
      plain = rounded(best.instance, question_, digits);
      if (is_as_close(plain) && judge(plain, false)) break;
    }
    if (!question_.is_measured) return;
    for (double& g : best.instance.gradients) g *= 1024;
    const Answer louder = examiner_.roughly(best.instance);
    evidence_.grows = louder.fails() && louder.reading.lhs > 2 * best.answer.reading.lhs;
  }

  /// Keeps each random change that is no worse, until a violation is confirmed or the work is done.
  void climb(Climber& climber, std::size_t most_steps, std::size_t until) {
    while (examiner_.work() < until && !is_over()) {
      Climber next{climber.plan};
      mutate(next.plan, question_, random_);
      next.seen.instance = instance_of(next.plan, most_steps);
      next.seen.answer = examiner_.roughly(next.seen.instance);
      ++evidence_.searched;
      if (next.seen.answer.fails() && !witness_) {
        judge(next.seen.instance, false);
        if (!witness_) continue;
      }
      if (next.seen.merit() >= climber.seen.merit()) climber = std::move(next);
    }
  }

  /// In doubles if they see the violation, and exactly if they do not or if they mislead.
  void shrink(Seen& witness) {
    for (const bool in_doubles : {true, false}) {
      if (in_doubles && !examiner_.roughly(witness.instance).fails()) continue;
      const std::size_t until = examiner_.work() + kWorkOnShrinking;
      const auto failing_step = [&](const Instance& other) {
        const Answer answer = in_doubles ? examiner_.roughly(other) : examiner_.surely(other);
        return answer.fails() ? answer.step : 0;
      };
      const Instance small = shrunk(witness.instance, question_, failing_step,
                                    [&] { return examiner_.work() < until; });
      if (auto smaller = confirmed(small, examiner_.surely(small))) {
        witness = std::move(*smaller);
        return;
      }
    }
  }

  /// Shrinking cannot trade a step for other numbers, so shorter runs are searched as well.
  void shorten() {
    Question plain = question_;
    plain.is_measured = false;
    Seen& witness = *witness_;
    shrink(witness);
    const std::size_t shrunk_steps = witness.instance.steps();
    for (int tries = 0; tries < 12 && witness.instance.steps() > 1; ++tries) {
      const std::size_t steps = witness.instance.steps();
      const std::size_t fewer = tries % 2 == 0 ? (steps + 1) / 2 : steps - 1;
      Hunt shorter(plain, random_());
      Instance cut = witness.instance;
      cut.gradients.erase(
          cut.gradients.begin(),
          cut.gradients.end() - static_cast<std::ptrdiff_t>(fewer * cut.start.size()));
      Climber climber = shorter.climber_at(cut);
      shorter.climb(climber, fewer, kWorkOnAShorterRun * std::min<std::size_t>(fewer, 8));
      if (shorter.witness_) witness = std::move(*shorter.witness_);
    }
    if (witness.instance.steps() < shrunk_steps) shrink(witness);
  }

  const Question& question_;
  Examiner examiner_;
  std::uint64_t seed_;
  std::mt19937_64 random_;
  Evidence evidence_;
  std::optional<Climber> best_;
  std::optional<Seen> record_;             ///< in doubles
  std::optional<Seen> closest_, witness_;  ///< in exact arithmetic
  std::size_t credit_ = 0, spent_ = 0;
  bool has_a_tie_ = false, is_disputed_ = false;
};

}  // namespace

Evidence hunt(const Question& question, std::uint64_t seed, std::int64_t cases,
              const std::function<void()>& on_case) {
  Hunt search(question, seed);
  for (std::int64_t index = 0; index < cases && !search.is_over(); ++index) {
    on_case();
    search.try_case(index);
  }
  return search.conclude();
}

}  // namespace truestep::properties::conjectures
