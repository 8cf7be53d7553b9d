#include "truestep/oracle/compare/code_torch.h"

#include <fmt/format.h>

#include <algorithm>

#include "truestep/rules/error.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

/// The body of a function from the steps taken to the share of lr.
std::string lr_factor(const RuleWords& words) {
  if (words.empty()) return "    return 1\n";
  const auto has = [&](const char* key) { return words.contains(key); };
  if (has("schedule") && (has("warmup_steps") || has("total_steps") || has("lr_factor")))
    throw Unsupported("no code is written for two schedules at once");
  if (has("horizon")) return "    return 1 / " + words.at("horizon") + "**0.5\n";
  if (has("schedule"))
    return words.at("schedule") == "inverse" ? "    return 1 / (step + 1)\n"
                                             : "    return 1 / (step + 1) ** 0.5\n";
  const auto from = [&](const char* floor, const std::string& share) {
    return has(floor) ? fmt::format("({0} + ({1} - {0}) * {2}) / {1}", words.at(floor),
                                    words.at("lr"), share)
                      : share;
  };
  std::string body;
  if (has("warmup_steps")) {
    body = fmt::format("    if step < {}:\n        return {}\n", words.at("warmup_steps"),
                       from("start_lr", "step / " + words.at("warmup_steps")));
  }
  if (has("milestones")) {
    return body + fmt::format("    return {} ** sum(step >= milestone for milestone in [{}])\n",
                              words.at("lr_factor"),
                              join(split(words.at("milestones"), ','), ", "));
  }
  if (has("lr_period")) {
    return body +
           fmt::format("    return {} ** ({} {} {})\n", words.at("lr_factor"),
                       has("warmup_steps") ? "(step - " + words.at("warmup_steps") + ")" : "step",
                       has("staircase") ? "//" : "/", words.at("lr_period"));
  }
  if (!has("total_steps")) return body + "    return 1\n";
  body += has("warmup_steps") ? fmt::format("    progress = min(1, (step - {0}) / ({1} - {0}))\n",
                                            words.at("warmup_steps"), words.at("total_steps"))
                              : "    progress = min(1, step / " + words.at("total_steps") + ")\n";
  return body + "    return " +
         from("end_lr",
              has("lr_curve") ? "(1 - progress)" : "(1 + math.cos(math.pi * progress)) / 2") +
         "\n";
}

std::string scheduler_lines(const std::vector<CallParts>& groups) {
  std::vector<std::string> bodies, names;
  std::string lines;
  for (const CallParts& group : groups) {
    const std::string body = lr_factor(group.schedule);
    const auto place = static_cast<std::size_t>(std::ranges::find(bodies, body) - bodies.begin());
    names.push_back(place == 0 ? "lr_factor" : fmt::format("lr_factor_{}", place));
    if (place < bodies.size()) continue;
    bodies.push_back(body);
    lines += fmt::format("\ndef {}(step):\n{}", names.back(), body);
  }
  return lines + "\nscheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, " +
         (bodies.size() == 1 ? names[0] : "[" + join(names, ", ") + "]") + ")\n";
}

/// What is done to the gradients before the step.
std::string gradient_lines(const CallParts& parts) {
  std::string lines;
  for (const auto& [key, limit] : parts.clipping) {
    if (key == "clip_norm")
      lines += "    for p in tensors:\n        torch.nn.utils.clip_grad_norm_(p, ";
    else
      lines += fmt::format("    torch.nn.utils.clip_grad_{}_(tensors, ",
                           key == "clip_value" ? "value" : "norm");
    lines += limit + ")\n";
  }
  if (!parts.coupled_decay.empty()) {
    lines += fmt::format(
        "    for p in tensors:\n        if p.grad is not None{}:\n"
        "            p.grad.add_(p.detach(), alpha={})\n",
        parts.coupled_min_rank.empty() ? "" : " and p.ndim >= " + parts.coupled_min_rank,
        parts.coupled_decay);
  }
  return lines.empty() ? ""
                       : "    tensors = [p for group in optimizer.param_groups for p in "
                         "group[\"params\"]]\n" +
                             lines;
}

}  // namespace

std::string torch_groups(const std::vector<CallParts>& groups,
                         const std::vector<std::string>& members) {
  const Constructor& constructor = *groups[0].constructor;
  std::vector<std::string> dicts;
  for (std::size_t k = 0; k < groups.size(); ++k) {
    if (!groups[k].mask.empty())
      throw Unsupported("no code is written for a mask within parameter groups");
    std::string dict = "{\"params\": " + members[k];
    for (const auto& [key, value] : groups[k].all_arguments) {
      const auto first = groups[0].all_arguments.find(key);
      if (first != groups[0].all_arguments.end() && first->second == value) continue;
      // Other libraries rename arguments in their groups, or keep them elsewhere.
      const bool is_read_from_the_group =
          key == "lr" || key == "weight_decay" ||
          (constructor.rule.starts_with("torch.") && key != "initial_accumulator_value");
      if (!is_read_from_the_group)
        throw Unsupported(constructor.path + " is not known to take " + key + " for each group");
      dict += fmt::format(", \"{}\": {}", key, value);
    }
    dicts.push_back(dict + "}");
  }
  return "[" + join(dicts, ", ") + "]";
}

std::string torch_statements(const std::vector<CallParts>& groups) {
  const bool is_scheduled =
      std::ranges::any_of(groups, [](const CallParts& one) { return !one.schedule.empty(); });
  const std::string before = gradient_lines(groups[0]);
  if (std::ranges::any_of(groups, [&](const auto& one) { return gradient_lines(one) != before; }))
    throw Unsupported("no code is written for groups that differ in coupled_decay");
  if (!is_scheduled && before.empty()) return "";
  return (is_scheduled ? scheduler_lines(groups) : "") +
         "\ndef optimizer_step():  # call this in place of optimizer.step()\n" + before +
         "    optimizer.step()\n" + (is_scheduled ? "    scheduler.step()\n" : "");
}

}  // namespace truestep::oracle
