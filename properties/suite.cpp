#include "truestep/properties/suite.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>

#include "truestep/properties/generators.h"
#include "truestep/properties/needs.h"
#include "truestep/properties/subject_run.h"

namespace truestep::properties {
namespace {

/// A certificate speaks only of the exact rule, on the case that it ran.
void set_basis(Reproduction& shown, const Claim& claim, const ReproduceOptions& options) {
  if (std::ranges::count(shown.checks, Basis::enclosed, &Check::basis) == 0) return;
  if (options.implementation.subject != nullptr) {
    shown.caveat =
        "A certificate speaks only of the exact rule on the case that it ran, and not of the "
        "subject.";
  } else if (options.search || !claim.demonstration.settles) {
    shown.caveat = "A certificate speaks only of the case that it ran, and not of the whole claim.";
  } else if (shown.result() == Result::confirmed) {
    shown.basis = Basis::enclosed;
  }
}

/// What a run shows is no evidence, either way, if rounding could explain any outcome.
Reproduction demonstrated(const Claim& claim, const ReproduceOptions& options) {
  Reproduction shown = claim.demonstration.run(options);
  if (shown.swamped) {
    std::erase_if(shown.checks, [](const Check& check) { return check.basis == Basis::tested; });
  }
  set_basis(shown, claim, options);
  return shown;
}

class ClaimCheck {
 public:
  ClaimCheck(const Claim& claim, const SuiteOptions& options)
      : claim_(claim), options_(options), implementation_(options.implementation) {
    outcome_.claim = &claim;
  }

  Outcome run() {
    try {
      scope_for(claim_.needs, implementation_);
      if (claim_.property.draw) try_generated_cases();
      try_tight_cases();
      if (claim_.demonstration.run && !violated()) demonstrate();
      if (is_the_plain_reference() && !violated()) try_faults();
    } catch (const Unsupported& reason) {
      why_unjudged_ = reason.what();
    } catch (const SubjectFailure& reason) {
      fail(reason.what(), "");
    }
    if (!violated() && outcome_.cases == 0 && outcome_.checks.empty()) {
      outcome_.result = Result::not_applicable;
      outcome_.reason = why_unjudged_;
    }
    // The theorems are about the exact rules, and say nothing of a subject or of another rule.
    if (!claim_.theorems.empty() && is_the_plain_reference() &&
        outcome_.result == Result::confirmed) {
      outcome_.basis = Basis::proved;
    }
    return outcome_;
  }

 private:
  [[nodiscard]] bool violated() const { return outcome_.result == Result::violated; }

  [[nodiscard]] bool is_the_plain_reference() const {
    return implementation_.subject == nullptr && !implementation_.rule;
  }

  void fail(std::string reason, std::string witness) {
    outcome_.result = Result::violated;
    outcome_.reason = std::move(reason);
    outcome_.witness = std::move(witness);
  }

  /// The closest approach so far to the same inequality, if there is one.
  Approach* record_for(const Comparison& comparison) {
    for (Approach& approach : outcome_.closest) {
      if (approach.comparison.name == comparison.name) return &approach;
    }
    return nullptr;
  }

  void try_case(const Case& instance) {
    if (options_.progress)
      options_.progress(claim_.id, std::min(1.0, (outcome_.cases + 0.0) / (options_.cases + 1)));
    const auto is_a_record = [&](const Comparison& comparison) {
      const Approach* record = record_for(comparison);
      return record == nullptr || comparison.ratio > record->comparison.ratio;
    };
    const Evaluation evaluation = evaluate(claim_, instance, implementation_, {}, is_a_record);
    ++(evaluation.judged > 0 || evaluation.violation ? outcome_.cases : outcome_.unjudged);
    if (!evaluation.interruption.empty()) why_unjudged_ = evaluation.interruption;
    if (evaluation.violation) fail(*evaluation.violation, to_string(instance));
    for (const Comparison& comparison : evaluation.closest) {
      if (!is_a_record(comparison)) continue;
      Approach* record = record_for(comparison);
      (record != nullptr ? *record : outcome_.closest.emplace_back()) = {comparison,
                                                                         to_string(instance)};
    }
  }

  void try_generated_cases() {
    std::unique_lock lock(rapidcheck_mutex);
    const rc::Gen<Case> generator = cases_for(claim_, implementation_);
    for (std::int64_t index = 0; index < options_.cases && !violated(); ++index) {
      const rc::Random random({options_.seed, static_cast<std::uint64_t>(index), 0, 0});
      const int size = 1 + static_cast<int>(37 * index % rc::kNominalSize);  // each size in turn
      const rc::Shrinkable<Case> drawn = generator(random, size);
      const Case instance = drawn.value();
      lock.unlock();
      try_case(instance);
      lock.lock();
      if (violated()) shrink(drawn);
    }
  }

  void shrink(const rc::Shrinkable<Case>& drawn) {
    rc::shrinkable::findLocalMin(drawn, [&](const Case& smaller) {
      const auto violation = evaluate(claim_, smaller, implementation_, {}, no_ratio).violation;
      if (violation) fail(*violation, to_string(smaller));
      return violation.has_value();
    });
  }

  void try_tight_cases() {
    for (const Case& instance : claim_.property.tight) {
      if (!violated()) try_case(recast(instance, implementation_.rule));
    }
    // A short case can rarely break a regret bound. Those that expose the planted faults can.
    for (const auto& [description, instance, tampering] : claim_.property.faults) {
      const bool meets_the_hypotheses = tampering.is_on();
      if (implementation_.subject != nullptr && meets_the_hypotheses && !violated()) {
        try_case(recast(instance, implementation_.rule));
      }
    }
  }

  void try_faults() {
    for (const Fault& fault : claim_.property.faults) {
      const Evaluation evaluation = evaluate(claim_, fault.instance, {}, fault.tampering);
      if (!evaluation.violation) {
        throw std::logic_error(claim_.id + " accepts its planted fault: " + fault.description);
      }
      Rejection& rejection =
          outcome_.rejections.emplace_back(Rejection{fault.description, *evaluation.violation});
      for (const Comparison& comparison : evaluation.closest) {
        rejection.ratio = std::max(rejection.ratio, comparison.ratio);
      }
    }
  }

  void demonstrate() {
    Reproduction shown;
    try {
      shown = demonstrated(claim_, {.implementation = implementation_,
                                    .seed = options_.seed,
                                    .kernels = options_.kernels,
                                    .progress = options_.progress});
    } catch (const Derailed& reason) {
      return fail(reason.what(), "");
    }
    if (shown.result() == Result::not_applicable) return;
    outcome_.checks = shown.checks;
    outcome_.setting = shown.setting;
    outcome_.caveat = shown.caveat;
    outcome_.basis = shown.basis;
    for (const Check& check : shown.checks) {
      if (!check.passed && !violated()) fail("it is not so that " + check.statement, shown.setting);
    }
  }

  const Claim& claim_;
  const SuiteOptions& options_;
  const Implementation& implementation_;
  Outcome outcome_;
  std::string why_unjudged_ = "rounding could explain any result, so nothing was judged";
};

}  // namespace

Outcome check_claim(const Claim& claim, const SuiteOptions& options) {
  const auto started = std::chrono::steady_clock::now();
  Outcome outcome = ClaimCheck(claim, options).run();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;
  outcome.seconds = elapsed.count();
  return outcome;
}

std::vector<Outcome> check_claims(const std::vector<const Claim*>& claims,
                                  const SuiteOptions& options) {
  std::vector<Outcome> outcomes(claims.size());
  std::vector<std::exception_ptr> errors(claims.size());
  std::atomic<int> done = 0;
  SuiteOptions each = options;
  each.progress = [&](std::string_view /*task*/, double /*done*/) {
    if (options.progress) options.progress("claims", done / static_cast<double>(claims.size()));
  };
#pragma omp parallel for schedule(dynamic) if (options.implementation.subject == nullptr)
  for (std::size_t i = 0; i < claims.size(); ++i) {
    try {
      outcomes[i] = check_claim(*claims[i], each);
      ++done;
    } catch (...) {
      errors[i] = std::current_exception();
    }
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
  return outcomes;
}

Reproduction reproduce(const Claim& claim, ReproduceOptions options) {
  const Demonstration& demonstration = claim.demonstration;
  if (!demonstration.run) {
    throw InputError(claim.id + " has nothing to reproduce; `truestep claims " + claim.id +
                     "` checks it");
  }
  if (options.steps && *options.steps < 1) throw InputError("a run needs at least one step");
  Implementation& implementation = options.implementation;
  if (demonstration.on_kernels && implementation.subject != nullptr) {
    options.kernels = std::exchange(implementation.subject, nullptr);
  }
  options.search = demonstration.searches && implementation.rule;
  try {
    if (!options.search) scope_for(claim.needs, implementation);
    return demonstrated(claim, options);
  } catch (const Unsupported& reason) {
    throw Unsupported(claim.id +
                      " cannot be reproduced with this rule or subject: " + reason.what());
  } catch (const Derailed& reason) {
    return {.title = claim.statement,
            .checks = {{std::string("the subject keeps to the rule, but ") + reason.what()}}};
  } catch (const SubjectFailure& reason) {
    return {.title = claim.statement,
            .checks = {{std::string("the subject answers every step, but ") + reason.what()}}};
  }
}

}  // namespace truestep::properties
