// identify for a subject.

#include <algorithm>

#include "truestep/oracle/compare/identifying_runs.h"
#include "truestep/oracle/compare/matches.h"
#include "truestep/oracle/compare/ranking.h"
#include "truestep/oracle/compare/search.h"
#include "truestep/oracle/compare/variants.h"
#include "truestep/oracle/judge/assess.h"
#include "truestep/oracle/probe/inputs.h"
#include "truestep/rules/float_environment.h"

namespace truestep::oracle {
namespace {

Rule with_every_setting() {
  return loud(
      parse_rule("torch.adamw axis.momentum=heavy-ball axis.power=gamma momentum=1 dampening=1"));
}

/// Puts a subject through one run after another, for as long as any rule still matches.
class SubjectIdentifier {
 public:
  SubjectIdentifier(Subject& subject, const IdentifyOptions& options)
      : subject_(subject),
        options_(options),
        told_(options.hint ? with_an_lr(*options.hint) : with_every_setting()),
        format_(options.dtype.value_or(Format::float32)),
        searching_{.progress = options.progress} {
    require_runnable(told_);
    searching_.libraries = options.libraries;
    if (options.tells_settings) searching_.hint = told_;
  }

  Identification run() {
    if (!confirm_on_every_run()) {
      sort_best_first(matches_, runs_, options_);
      if (!matches_.empty()) result_.resembles = matches_.front();
      return result_;
    }
    // A schedule is often computed in float32, whatever the weights are.
    if (!options_.dtype && told_.profile == Profile{} && !runs_.fits_each_lr()) choose_by_float64();
    add_matches(result_, matches_, runs_, options_);
    list_supplied_settings();
    return result_;
  }

 private:
  using Result = Identification::Run::Result;

  void list(const Script& script, Result result, std::string reason = "") {
    std::vector<io::Shape> shapes;
    std::ranges::transform(script.start, std::back_inserter(shapes), &Tensor::shape);
    result_.runs.push_back(
        {script.name, script.condition, shapes, script.steps.size(), result, std::move(reason)});
  }

  /// The subject's run, without its state, which may mean anything. Lists why there is none.
  std::optional<io::Arrays> record(const Script& script) {
    try {
      if (!subject_.capabilities().any_shape && script.start.back().shape.size() > 1)
        throw Unsupported("it takes only vectors");
      io::Arrays arrays = run_script(subject_, script).trace;
      std::erase_if(arrays.by_name, [&](const auto& entry) {
        const std::string name = entry.first.substr(entry.first.find('/') + 1);
        return std::ranges::any_of(kSlots, [&](Slot slot) {
          return name == told_.name_of(slot) || name == "new_" + told_.name_of(slot);
        });
      });
      return arrays;
    } catch (const Unsupported& refusal) {
      list(script, Result::not_run, refusal.what());
    } catch (const SubjectFailure& failure) {
      list(script, Result::broke_down, failure.what());
    }
    return std::nullopt;
  }

  [[nodiscard]] bool was_refused() const { return result_.runs.back().result == Result::not_run; }

  std::vector<Rule> matches_that_stand() {
    std::vector<Rule> still = matches_;
    std::erase_if(still, [&](const Rule& rule) { return !runs_.confirms(rule); });
    return still;
  }

  /// Lists the latest run, and keeps the matches that pass it, unless there are none.
  bool keep(std::vector<Rule> still, const Script& script) {
    list(script, still.empty() ? Result::no_match : Result::confirmed);
    if (still.empty()) {
      runs_.drop_the_last();
      return false;
    }
    matches_ = std::move(still);
    return true;
  }

  bool confirm_on_every_run() {
    const auto holds_on = [&](const Script& script) { return confirm_on(script); };
    if (!std::ranges::all_of(runs_of_each_shape(told_, format_), holds_on)) return false;
    if (matches_.empty())
      throw Unsupported(subject_.name() + " takes none of the runs: " + result_.runs[0].reason);
    return std::ranges::all_of(runs_on_one_shape(told_, format_, usual_shape()), holds_on) &&
           confirm_on_a_change_of_lr();
  }

  /// The smallest that it has taken. That is a matrix if it takes those, where there is more to
  /// see.
  [[nodiscard]] io::Shape usual_shape() const {
    return std::ranges::min(result_.runs, {},
                            [](const Identification::Run& run) {
                              return std::pair(run.result != Result::confirmed,
                                               io::count_elements(run.shapes[0]));
                            })
        .shapes[0];
  }

  bool confirm_on(const Script& script) {
    std::optional<io::Arrays> arrays = record(script);
    if (!arrays) return was_refused();
    runs_.add(std::move(*arrays));
    // Fitting a Muon again on a dense matrix takes minutes, and its bound is too coarse to help.
    if (std::ranges::any_of(matches_, &Rule::orthogonalises)) {
      if (std::vector<Rule> stand = matches_that_stand(); !stand.empty())
        return keep(std::move(stand), script);
      if (decides_nothing(script)) return true;
    }
    std::vector<Rule> still = search_again(matches_, runs_, searching_);
    if (still.empty() && !matches_.empty()) {
      sort_best_first(matches_, runs_, options_);
      still = search_codecs(matches_, runs_, searching_);
    }
    if (still.empty() && decides_nothing(script)) return true;
    return keep(still.empty() ? search_afresh() : std::move(still), script);
  }

  /// The matches so far may have been another rule's simple case, as Adam is AdamP's on a vector.
  std::vector<Rule> search_afresh() {
    const bool was_fitting = runs_.fits_each_lr();
    if (is_a_late_schedule()) return matches_;
    for (const bool fits_each_lr : {false, true}) {
      runs_.fit_each_lr(fits_each_lr);
      for (const auto search : {search_plainly, search_deeply}) {
        if (was_fitting && !fits_each_lr) break;
        if (std::vector<Rule> found = search(runs_, searching_); !found.empty()) return found;
      }
    }
    runs_.fit_each_lr(was_fitting);
    return {};
  }

  /// If the long run is the first that the matches do not pass, they are kept where a fitted lr
  /// will do.
  bool is_a_late_schedule() {
    if (runs_.fits_each_lr() || matches_.empty()) return false;
    const std::size_t steps =
        bind_trace(runs_.run(runs_.size() - 1), matches_.front()).tensors.front().rows();
    const auto is_shorter = [&](const Identification::Run& run) { return run.steps < steps; };
    if (!std::ranges::all_of(result_.runs, is_shorter)) return false;
    runs_.fit_each_lr(true);
    std::vector<Rule> still = matches_that_stand();
    runs_.fit_each_lr(!still.empty());
    if (!still.empty()) matches_ = std::move(still);
    return runs_.fits_each_lr();
  }

  /// A run that passes as no rule may yet not fail the best match, as when the weights overflow.
  /// That a contrived one stands says only that its envelope is wide.
  bool decides_nothing(const Script& script) {
    const auto fails = [&](const Rule& rule) {
      const Trace trace = bind_trace(runs_.run(runs_.size() - 1), rule);
      return assess(Case(trace, runs_.judging()), rule).fails();
    };
    sort_best_first(matches_, runs_, options_);
    if (matches_.empty() || runs_.fits_each_lr() || fails(matches_.front())) return false;
    std::erase_if(matches_, fails);
    list(script, Result::not_run, "it was run, but is inconclusive for the match");
    runs_.drop_the_last();
    return true;
  }

  bool confirm_on_a_change_of_lr() {
    const Script script = run_with_a_change_of_lr(told_, format_, usual_shape());
    if (runs_.fits_each_lr()) {
      list(script, Result::not_run, "it has a schedule of its own");
      return true;
    }
    const std::optional<io::Arrays> arrays = record(script);
    if (!arrays) return was_refused();
    if (ignores_the_change_in(*arrays)) {
      list(script, Result::not_run, "it keeps the lr that it began with");
      return true;
    }
    runs_.add_with_relative_lr(*arrays);
    return keep(matches_that_stand(), script);
  }

  [[nodiscard]] bool ignores_the_change_in(io::Arrays arrays) const {
    arrays.by_name.erase("settings/lr");
    Confirmation at_one_lr(std::nullopt);
    at_one_lr.add(std::move(arrays));
    return at_one_lr.confirms(matches_.front());
  }

  /// A correct subject may have float32 scalars, so this run never takes the last match away.
  void choose_by_float64() {
    const Script script = run_in_float64(told_, usual_shape());
    if (std::ranges::count(subject_.capabilities().formats, Format::float64) == 0) {
      list(script, Result::not_run, "it has no float64");
    } else if (std::optional<io::Arrays> arrays = record(script)) {
      runs_.add(std::move(*arrays));
      keep(search_again(matches_, runs_, searching_), script);
    }
  }

  void list_supplied_settings() {
    if (options_.supplied_lr) result_.supplied[Setting::lr] = Number::binary(*options_.supplied_lr);
    if (!options_.tells_settings || result_.matches.empty()) return;
    const Rule& best = result_.matches.front();
    for (const Setting setting : kSettings) {
      const bool follows = accepts(best, setting) && accepts(told_, setting) &&
                           !name_of(setting).empty() && best[setting] == told_[setting];
      if (follows && !subject_.capabilities().fixed.contains(setting))
        result_.supplied[setting] = told_.settings[setting];
    }
  }

  Subject& subject_;
  const IdentifyOptions& options_;
  Rule told_;
  Format format_;
  IdentifyOptions searching_;
  Confirmation runs_{std::nullopt};
  std::vector<Rule> matches_;
  Identification result_;
};

}  // namespace

Identification identify(Subject& subject, const IdentifyOptions& options) {
  const DefaultFloatEnvironment environment;
  require_a_named_hint(options);
  return SubjectIdentifier(subject, options).run();
}

}  // namespace truestep::oracle
