// The family for a rule whose state is quantised.

#include <algorithm>

#include "truestep/oracle/diagnosis/catalogue.h"
#include "truestep/oracle/probe/families.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/state.h"

namespace truestep::oracle {
namespace {

// Once a code that may be either of two may be its block's largest, hidden state soon is anything.
constexpr std::size_t kShortRun = 5;
constexpr std::size_t kLargestThreshold = 1 << 18, kKindsOfBlock = 8, kTail = 37;

class BlockScripts {
 public:
  BlockScripts(const ProbeContext& context, std::size_t size)
      : context_(context), codec_(context.rule.profile.codec.value()), size_(size) {}

  Scripts all() && {
    add("given", "", context_.rule, {{size_}}).purpose = Script::Purpose::codec_hazards;
    add("loud", "", context_.loud, {{size_}}).rivals = {hypotheses::not_quantised()};
    add_sizes();
    add("long", "the run is long", context_.loud, {{size_}}, 24);
    if (context_.can.tensor_lists)
      add("list", "a small tensor is between two large ones", context_.loud,
          {{size_}, {21}, {size_}});
    if (context_.can.has(Ability::options) || context_.rule.is_typed()) add_options();
    if (context_.can.has(Ability::checkpoints) || context_.can.settable_state) {
      Script& resumed = add("resume", "it resumes from saved state", context_.loud, {{size_}});
      resumed.resume_after = 2;
      resumed.built_with = context_.loud_settings(other_loud_value);
    }
    return std::move(scripts_);
  }

 private:
  Script& add(const std::string& name, const std::string& condition, const Rule& rule,
              const std::vector<io::Shape>& shapes, std::size_t steps = kShortRun) {
    return scripts_.emplace_back(context_.maker.script(
        "blocks/" + name, condition.empty() ? "the state is quantised" : condition, rule,
        Data::blocks, shapes, steps));
  }

  void add_sizes() {
    if (context_.can.any_shape)
      add("matrix", "a matrix's rows are not its blocks", context_.loud, {{size_ / 8, 24}});
    if (!context_.maker.takes({size_ + kTail})) return;
    // Its gradients are the smaller, so a scale that is taken from further back shows.
    Script& tail = add("tail", "the last block is short", context_.loud, {{size_ + kTail}});
    for (Script::Step& step : tail.steps) {
      const std::span<double> grad = step.grads[0].values;
      for (std::size_t k = 0; k < kTail && size_ + k < grad.size(); ++k)
        grad[size_ + k] = round_to(context_.maker.format(), grad[size_ - kTail + k] / 16);
    }
    for (const std::size_t less : {std::size_t{1}, codec_.block_size}) {
      if (codec_.min_size > less)
        add("threshold", "a tensor is just too small to be quantised", context_.loud,
            {{codec_.min_size - less}});
    }
  }

  void add_options() {
    for (const Variation& variation : variations_of(context_.rule)) {
      Rule rule = context_.loud;
      variation.apply(rule);
      if (!is_contradictory(rule))
        add(variation.name, "the state is quantised and " + variation.clause, rule, {{size_}});
    }
  }

  const ProbeContext& context_;
  Codec codec_;
  std::size_t size_;
  Scripts scripts_;
};

}  // namespace

Scripts blocks_family(const ProbeContext& context) {
  const std::optional<Codec>& codec = context.rule.profile.codec;
  if (!codec) return {};
  const std::size_t least =
      std::max({codec->min_size, kKindsOfBlock * codec->block_size, 2 * kTail});
  const std::size_t granule = std::max<std::size_t>(codec->block_size, 8);
  const std::size_t size = (least + granule - 1) / granule * granule;
  const auto is_stored = [&](Slot slot) {
    return affects_the_step(context.rule, slot) && is_quantised(context.rule, slot, size);
  };
  if (std::ranges::none_of(kSlots, is_stored)) return {};
  if (size <= kLargestThreshold) return BlockScripts(context, size).all();
  Script none = not_run("blocks/all", "a probe quantises tensors of " + grouped(kLargestThreshold) +
                                          " elements at most");
  none.rivals = {hypotheses::not_quantised()};
  return {none};
}

}  // namespace truestep::oracle
