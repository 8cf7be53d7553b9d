#include "truestep/oracle/report/saved_case.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "truestep/io/text/json_line.h"
#include "truestep/oracle/trace/formats.h"
#include "truestep/rules/error.h"
#include "truestep/rules/rule_string.h"

namespace truestep::oracle {
namespace {

io::Arrays with_causes(io::Arrays arrays, const std::vector<Cause>& causes) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const Cause& cause : causes)
    list.push_back({{"id", cause.id}, {"text", cause.text}, {"rule", cause.rule}});
  arrays.metadata["causes"] = io::on_one_line(list);
  return arrays;
}

bool replays_with(const io::Arrays& arrays, const std::vector<Cause>& causes) {
  const Rule rule = recorded_rule(arrays).value();
  const JudgedTrace judged(bind_trace(arrays, rule), rule, {});
  if (!judged.assessment.fails()) return false;
  const Diagnosis again = diagnose(std::array{&judged}, options_for_a_file(arrays, rule, {}));
  return std::ranges::equal(again.causes, causes, {}, &Cause::id, &Cause::id);
}

}  // namespace

std::optional<std::vector<Cause>> saved_causes(const io::Arrays& arrays, const Rule& rule) {
  const auto saved = arrays.metadata.find("causes");
  if (saved == arrays.metadata.end() || !arrays.metadata.contains("rule")) return std::nullopt;
  Rule saved_as = recorded_rule(arrays).value();
  if (!rule.profile.compute) saved_as.profile.compute.reset();  // which was added to save it
  if (to_self_contained_string(saved_as) != to_self_contained_string(rule)) return std::nullopt;
  try {
    std::vector<Cause> causes;
    for (const nlohmann::json& one : nlohmann::json::parse(saved->second))
      causes.push_back({one.at("id"), one.at("text"), one.at("rule")});
    return causes;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;  // someone else's use of that key
  }
}

DiagnosisOptions options_for_a_file(const io::Arrays& arrays, const Rule& rule,
                                    const JudgeOptions& options) {
  const auto replays = [&arrays, options](const Rule& other) {
    try {
      const Rule read = parse_rule(to_self_contained_string(other));
      const Trace trace = bind_trace(arrays, read);
      require_declared_formats(trace, read, options.dtype);
      return !Judge(trace, read, options)
                  .rejects(all_chunks(trace), Judge::Evidence::param_or_state);
    } catch (const InputError&) {  // such as state that this rule needs, and the trace lacks
      return false;
    }
  };
  return {{replays, saved_causes(arrays, rule)}, rule};
}

io::Arrays case_to_save(const std::vector<std::function<io::Arrays()>>& parts,
                        const std::vector<Cause>& causes) {
  for (const auto& part : parts) {
    io::Arrays arrays = with_causes(part(), causes);
    if (replays_with(arrays, causes)) return arrays;
  }
  return with_causes(parts.front()(), causes);
}

}  // namespace truestep::oracle
