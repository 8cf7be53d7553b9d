#include "truestep/oracle/compare/diff_surroundings.h"

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/variants/equivalence.h"
#include "truestep/oracle/variants/siblings.h"
#include "truestep/rules/dialects.h"
#include "truestep/rules/error.h"
#include "truestep/rules/python_text.h"
#include "truestep/rules/surroundings.h"

namespace truestep::oracle {
namespace {

std::string when_a_surrounding_matters(const std::string& key) {
  if (key.starts_with("clip_")) return "whenever the gradient is large enough to be clipped";
  if (key == "decay_min_rank") return "for tensors with few axes, such as biases and norms";
  if (key == "coupled_decay") return "wherever the parameter is not 0";
  if (key == "lazy") return "for rows without a gradient";
  return key == "warmup_steps" || key == "start_lr" ? "in the warm-up"
                                                    : "while lr falls, and after";
}

/// Without a mask that has no decay to act on.
RuleWords words_that_act(const RuleAndSurroundings& rule) {
  RuleWords words = rule.around;
  if (rule.inner[Setting::weight_decay] == 0 && !words.contains("coupled_decay"))
    words.erase("decay_min_rank");
  return words;
}

void add_remark(Translation& translation, Agreement agreement, std::string why) {
  translation.agreement = std::max(translation.agreement, agreement);
  translation.remaining.push_back(std::move(why));
}

/// What PyTorch's clipping adds to a norm is then all that parts two rules that are otherwise one.
bool clips_differently(const Rule& first, const Rule& second, const RuleWords& words) {
  if (!words.contains("clip_norm") && !words.contains("clip_global_norm")) return false;
  return guards_its_clipping(find_dialect(first.dialect)) !=
         guards_its_clipping(find_dialect(second.dialect));
}

/// Formulas are compared at a constant lr, so two that agree there may still part in a warm-up.
bool parts_when_lr_changes(const Rule& first, const Rule& second) try {
  if (!first.formula && !second.formula) return false;
  if (first.dialect == second.dialect && first.options == second.options) return false;
  const RuleWords falling{{"total_steps", "4"}, {"lr_curve", "linear"}};
  return exact_gap(put_together(first, falling), put_together(second, falling)).has_value();
} catch (const InputError&) {
  return false;  // one of them has no lr
}

bool has_a_changing_lr(const RuleAndSurroundings& rule) {
  return rule.around.contains("warmup_steps") || rule.around.contains("total_steps") ||
         rule.around.contains("lr_factor") || rule.inner.schedule == Schedule::inverse ||
         rule.inner.schedule == Schedule::inverse_sqrt ||
         effective_value(rule.inner, Setting::lr_decay) != 0;
}

void surround(Translation& translation, const Rule& first, const RuleWords& words) {
  const Rule inner = translation.rule;
  RuleWords taken = words;
  if (!accepts(inner, Setting::weight_decay) && !words.contains("coupled_decay"))
    taken.erase("decay_min_rank");
  try {
    translation.rule = put_together(inner, taken);
  } catch (const InputError& error) {
    add_remark(translation, Agreement::impossible,
               fmt::format("A's schedule, clipping and mask are left out, since {}", error.what()));
    return;
  }
  if (clips_differently(first, inner, words)) {
    translation.clips_differently = true;
    add_remark(translation, Agreement::approximate,
               "PyTorch's clipping adds 1e-6 to the norm, which shortens a clipped gradient by a "
               "share 1e-6 / norm");
  }
}

}  // namespace

void compare_surroundings(RuleDiff& found, const RuleAndSurroundings& first,
                          const RuleAndSurroundings& second) {
  const RuleWords ours = words_that_act(first), theirs = words_that_act(second);
  for (const std::string& key : surrounding_keys()) {
    const auto value_in = [&](const RuleWords& words) {
      return words.contains(key) ? words.at(key) : key == "lr_curve" ? "not linear" : "none";
    };
    const std::string a = value_in(ours), b = value_in(theirs);
    if (a == b ||
        (python_text::number_in(a) && python_text::number_in(a) == python_text::number_in(b)))
      continue;
    found.differences.push_back({key, a, b, when_a_surrounding_matters(key)});
  }
  if (clips_differently(first.inner, second.inner, ours) &&
      clips_differently(first.inner, second.inner, theirs)) {
    const bool guards = guards_its_clipping(find_dialect(first.inner.dialect));
    const char *const guarded = "1e-6 is added to the norm", *const plain = "the norm itself";
    found.differences.push_back({"clipping", guards ? guarded : plain, guards ? plain : guarded,
                                 "slightly, whenever the gradient is clipped"});
  }
  Translation& translation = found.translation;
  if (translation.agreement == Agreement::exact &&
      parts_when_lr_changes(first.inner, translation.rule)) {
    add_remark(translation, Agreement::approximate, "they agree only while lr is constant");
    translation.needs_a_constant_lr = true;
    if (found.differences.empty() && !ours.empty())
      found.differences.push_back(
          {"formula", "its lines", "other lines", "only when lr changes, as in a warm-up"});
  }
  if (translation.needs_a_constant_lr && has_a_changing_lr(first))
    add_remark(translation, Agreement::impossible, "A's own schedule changes lr");
  surround(translation, first.inner, ours);
}

}  // namespace truestep::oracle
