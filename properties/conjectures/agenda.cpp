#include "truestep/properties/conjectures/agenda.h"

#include <atomic>
#include <chrono>

#include "truestep/properties/conjectures/example.h"
#include "truestep/properties/conjectures/general.h"
#include "truestep/properties/conjectures/hunt.h"
#include "truestep/rules/given_settings.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::properties::conjectures {

Agenda::Agenda(const std::vector<std::string>& ids, const std::optional<std::string>& rule) {
  std::vector<std::string> known, others;
  if (rule) {
    rule_ = parse_rule(*rule);
    given_ = settings_given_in(*rule);
    for (std::size_t k = 0; rule_.formula && k < rule_.formula->syntax.claims.size(); ++k)
      items_.push_back(
          {"line-" + std::to_string(rule_.formula->syntax.claims[k].place.line), false, k});
    for (std::size_t k = 0; k < general_properties().size(); ++k)
      items_.push_back({std::string(general_properties()[k].id), true, k});
  }
  for (const Item& item : items_) known.push_back(item.id);
  for (const std::string& id : ids) {
    if (std::ranges::count(known, id) > 0) continue;
    if (id.starts_with("line-") || id.starts_with("steps-")) {
      throw InputError(rule ? "this rule has no " + quote(id) + "; it has " + join(known, ", ")
                            : quote(id) + " is asked of a rule, so it needs one");
    }
    others.push_back(id);
  }
  if (ids.empty() || !others.empty()) registered_ = find_claims(others);
  if (!ids.empty())
    std::erase_if(items_, [&](const Item& item) { return std::ranges::count(ids, item.id) == 0; });
}

void Agenda::examine(const Item& item, const SuiteOptions& options,
                     const std::function<void()>& on_case, Finding& finding) const {
  finding.statement = item.is_a_property ? std::string(general_properties()[item.number].definition)
                                         : statement_of(rule_.formula->syntax.claims[item.number]);
  Question question = item.is_a_property
                          ? general_question(general_properties()[item.number], rule_)
                          : typed_question(rule_, item.number);
  finding.statement = question.statement;
  finding.shapes = question.shapes;
  finding.is_measured = question.is_measured;
  std::vector<Setting> free;
  for (const Setting setting : kSettings) {
    if (!is_offered(rule_, setting)) continue;
    const std::string name = rule_.name_of(setting);
    if (item.is_a_property ? std::isnan(rule_[setting]) : !given_.contains(name)) {
      free.push_back(setting);
      finding.drawn.push_back(name);
    } else {
      finding.fixed.push_back(name + "=" + question.rule.settings[setting].text());
    }
  }
  finding.own = hunt(question, options.seed, options.cases, on_case);
  if (finding.own.standing == Standing::violated || free == question.drawn) return;
  question.drawn = free;
  finding.ranging = hunt(question, options.seed, options.cases, on_case);
  // Shrinking may have led back to the rule's own settings.
  const std::optional<Example>& witness = finding.ranging->witness;
  const auto is_own = [&](const std::string& change) {
    return !rule_.has_lr() && change.starts_with("lr=");
  };
  if (witness && std::ranges::all_of(witness->changed, is_own))
    finding.own = *std::exchange(finding.ranging, std::nullopt);
}

std::vector<Finding> Agenda::findings(
    const SuiteOptions& options,
    const std::function<std::string(const std::string&)>& replay) const {
  std::vector<Finding> all(items_.size());
  std::vector<std::exception_ptr> errors(items_.size());
  std::atomic<int> done = 0;
  const auto on_case = [&] {
    if (options.progress) options.progress("conjectures", done / static_cast<double>(all.size()));
  };
#pragma omp parallel for schedule(dynamic) if (options.implementation.subject == nullptr)
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto started = std::chrono::steady_clock::now();
    try {
      all[i] = {.id = items_[i].id, .is_a_property = items_[i].is_a_property};
      all[i].replay = replay(all[i].id);
      examine(items_[i], options, on_case, all[i]);
    } catch (const Unsupported& reason) {
      all[i].obstacle = all[i].own.reason = reason.what();
    } catch (...) {
      errors[i] = std::current_exception();
    }
    all[i].seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
    ++done;
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
  return all;
}

}  // namespace truestep::properties::conjectures
