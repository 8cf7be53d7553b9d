#include "truestep/oracle/vectors.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "truestep/oracle/probe/inputs.h"
#include "truestep/oracle/report/verdict.h"
#include "truestep/oracle/variants/siblings.h"
#include "truestep/reference/reference_subject.h"
#include "truestep/rules/float_environment.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/state.h"
#include "truestep/rules/text.h"

namespace truestep::oracle {
namespace {

using Values = std::vector<double>;

struct VectorCase {
  enum class Settings : std::uint8_t { given, loud, lr_zero, no_decay };

  std::int64_t t;
  Settings settings;
  Data data;
  const char* purpose;
};

using enum VectorCase::Settings;
constexpr std::array<VectorCase, 11> kCases{
    {{1, given, Data::mixed, "a counter that starts at 0; betas or eps rounded to 16 bits"},
     {1, loud, Data::mixed, "a wrong first step, or a setting that is not read"},
     {2, loud, Data::mixed, "a counter that is offset or frozen; old state that is not read"},
     {3, loud, Data::faint, "eps in the wrong place"},
     {5, loud, Data::ordinary, "a vector body or a tail that is skipped"},
     {7, no_decay, Data::mixed, "a store that truncates"},
     {10, given, Data::realistic, "state that is narrower than declared"},
     {12, given, Data::extreme, "0/0, early overflow, or subnormals that are mishandled"},
     {20, lr_zero, Data::ordinary, "NaN or a move when lr is 0"},
     {3000, given, Data::mixed, "a counter that is kept in 8 or 16 bits"},
     {100000, given, Data::realistic, "a counter that wraps around"}}};

Rule rule_for(const Rule& rule, const VectorCase& one) {
  Rule changed = one.settings == given || one.settings == no_decay ? rule : oracle::loud(rule);
  if (one.settings == lr_zero && uses(rule, Setting::lr)) changed.settings[Setting::lr] = {};
  if (one.settings == no_decay) changed.settings[Setting::weight_decay] = {};
  return changed;
}

/// State that a run with gradients of about this size could have reached.
double plausible(const Rule& rule, Slot slot, std::int64_t t, double size, Draws& draws) {
  if (t == 1) return initial_value(rule, rule.settings, slot).value();
  const auto earlier = static_cast<double>(t - 1);
  const double weight = rule.axes.factored            ? 1
                        : rule.axes.averages_square() ? 1 - std::pow(rule[Setting::beta2], earlier)
                                                      : std::min(earlier, 4.0);
  if (slot == Slot::m) return size * draws.between(-1, 1);
  if (slot == Slot::mean) return weight * size * draws.between(-0.3, 0.3);
  if (slot == Slot::buffer)
    return size * draws.between(-1, 1) * (rule.axes.lr == LrPlace::inside ? rule[Setting::lr] : 1);
  return weight * size * size * draws.between(0.5, slot == Slot::vmax ? 3 : 2);
}

class VectorFile {
 public:
  VectorFile(const Rule& rule, Format format, std::uint64_t seed) : rule_(rule), format_(format) {
    const std::size_t side = uses(rule, Setting::min_factored)
                                 ? std::clamp<std::size_t>(rule[Setting::min_factored], 7, 512)
                                 : 7;
    shape_ = rule.has_rows() ? io::Shape{side + 12, side} : io::Shape{131};
    for (const VectorCase& one : kCases) add_inputs(one, seed);
    arrays_.metadata = trace_metadata(rule);
    arrays_.metadata["truestep_vectors"] = arrays_.metadata.at("truestep_format");
    put("step", {}, Format::float64, inputs_["step"]);
    for (const char* name : {"param", "grad"}) put(name, shape_, format, inputs_[name]);
    for (const Setting setting : kSettings) {
      const std::string name = "settings/" + rule_.name_of(setting);
      if (accepts(rule, setting) && rule.kind_of(setting) != Kind::size)
        put(name, {}, Format::float64, inputs_[name]);
    }
    for (const Slot slot : kSlots) {
      if (const auto own = shape_of(slot))
        put(rule_.name_of(slot), *own, rule.profile.state[slot].value_or(format),
            inputs_[rule_.name_of(slot)]);
    }
  }

  io::Arrays finished() {
    io::Arrays as_a_trace = arrays_;
    as_a_trace.by_name["new_param"] = arrays_.by_name["param"];
    const Trace trace = bind_trace(as_a_trace, rule_);
    const Ranges allowed = ranges(trace, rule_);
    for (const auto& [name, ends] : allowed) {
      const io::Shape own(arrays_.by_name[name].shape().begin() + 1,
                          arrays_.by_name[name].shape().end());
      put("allowed/" + name + "_low", own, Format::float64, ends.first);
      put("allowed/" + name + "_high", own, Format::float64, ends.second);
    }
    describe_cases(trace, allowed.at("param"));
    return arrays_;
  }

 private:
  using Ends = std::pair<Values, Values>;
  using Ranges = std::map<std::string, Ends>;

  [[nodiscard]] std::optional<io::Shape> shape_of(Slot slot) const {
    return state_shape(rule_, slot, shape_, 0);
  }

  void put(const std::string& name, io::Shape shape, Format format, const Values& values) {
    shape.insert(shape.begin(), kCases.size());
    arrays_.by_name[name] = io::Array::of(shape, format, values);
  }

  void add_inputs(const VectorCase& one, std::uint64_t seed) {
    const Rule rule = rule_for(rule_, one);
    const std::string id = fmt::format("vectors/{}", &one - kCases.data());
    const Script script = ScriptMaker(format_, seed).script(id, "", rule, one.data, {shape_}, 1);
    const Values& grad = script.steps[0].grads[0].values;
    std::ranges::copy(script.start[0].values, std::back_inserter(inputs_["param"]));
    std::ranges::copy(grad, std::back_inserter(inputs_["grad"]));
    inputs_["step"].push_back(static_cast<double>(one.t));
    for (const Setting setting : kSettings) {
      if (accepts(rule_, setting))
        inputs_["settings/" + rule_.name_of(setting)].push_back(rule[setting]);
    }
    if (rule.formula) return add_reached_state(rule, one, seed, id);
    Draws draws(seed, id);
    for (const Slot slot : kSlots) {
      const auto own = shape_of(slot);
      for (std::size_t i = 0; own && i < io::count_elements(*own); ++i) {
        const double size = *own == shape_ && grad[i] != 0 ? std::abs(grad[i]) : 0.1;
        inputs_[rule_.name_of(slot)].push_back(plausible(rule, slot, one.t, size, draws));
      }
    }
  }

  /// The state after a few exact steps on such data, or as many as the formula is defined for.
  void add_reached_state(const Rule& rule, const VectorCase& one, std::uint64_t seed,
                         const std::string& id) {
    const auto steps = static_cast<std::size_t>(std::min<std::int64_t>(one.t - 1, 4));
    const Script run = ScriptMaker(format_, seed).script(id, "", rule, one.data, {shape_}, 1);
    const auto subject = reference::make_subject();
    Tensors x = run.start;
    Rule exact = rule;
    exact.profile = {};
    subject->start(exact, Format::float64, x);
    Draws draws(seed, id);
    try {
      for (std::size_t t = 1; t <= steps; ++t) {
        Tensors grads = run.steps[0].grads;
        for (double& g : grads[0].values)
          g = (g == 0 && !rule.orthogonalises() ? 0.1 : g) * draws.between(-1, 2);
        subject->step(static_cast<std::int64_t>(t), rule.settings, x, grads);
      }
    } catch (const Unsupported&) {  // the state is that of the step before
    }
    for (const Slot slot : kSlots) {
      if (!shape_of(slot)) continue;
      Values values = subject->state(slot)[0].values;
      for (std::size_t i = 0; steps == 0 && i < values.size(); ++i)
        values[i] = starting_value(rule, slot, run.start[0].values[i]);
      std::ranges::copy(values, std::back_inserter(inputs_[rule.name_of(slot)]));
    }
  }

  [[nodiscard]] Ranges ranges(const Trace& trace, const Rule& rule) const {
    Ranges all;
    const Judge judge(trace, rule, {});
    const TensorModel& model = judge.models()[0];
    const auto add = [&](const std::string& name, const Range& range, formula::Extent extent,
                         double sign) {
      for (std::size_t i = 0; i < model.grid().size; ++i) {
        if (!model.grid().leads(extent, i)) continue;
        all[name].first.push_back(sign * (sign < 0 ? range.hi : range.lo)[i]);
        all[name].second.push_back(sign * (sign < 0 ? range.lo : range.hi)[i]);
      }
    };
    judge.observe({{0, 0, model.grid().size}},
                  [&](const Chunk& /*chunk*/, std::size_t /*row*/, const Block& block) {
                    add("param", block.allowed_x, formula::kElement, 1);
                    for (const Slot slot : kSlots) {
                      if (shape_of(slot) && model.keeps(slot))
                        add(rule_.name_of(slot), block.state[slot], model.extent_of(slot),
                            model.stored_sign(slot));
                    }
                  });
    return all;
  }

  // A case is also for each sibling whose range lies apart from the rule's in some element.
  void describe_cases(const Trace& trace, const Ends& ours) {
    std::array<std::vector<std::string>, kCases.size()> caught;
    for (const Sibling& sibling : siblings_of(rule_, trace)) {
      const Ends theirs = ranges(trace, sibling.rule).at("param");
      for (std::size_t k = 0; k < ours.first.size(); ++k) {
        std::vector<std::string>& list = caught[k / trace.tensors[0].size];
        const bool apart = theirs.second[k] < ours.first[k] || ours.second[k] < theirs.first[k];
        if (apart && (list.empty() || list.back() != sibling.change))
          list.push_back(sibling.change);
      }
    }
    for (std::size_t row = 0; row < kCases.size(); ++row) {
      arrays_.metadata[fmt::format("case/{}", row)] =
          fmt::format("step {}, for {}", kCases[row].t, kCases[row].purpose);
      arrays_.metadata[fmt::format("rejects/{}", row)] = join(caught[row], " ");
    }
  }

  const Rule& rule_;
  Format format_;
  io::Shape shape_;
  std::map<std::string, Values> inputs_;
  io::Arrays arrays_;
};

}  // namespace

io::Arrays make_vectors(const Rule& rule, Format format, std::uint64_t seed) {
  const DefaultFloatEnvironment environment;
  if (const auto feature = beyond_the_envelope(rule))
    throw Unsupported("truestep has no rounding bound for " + *feature);
  if (rule.profile.master || rule.profile.kahan) {
    throw Unsupported(
        "single steps cannot test a hidden part of the parameter; make vectors for the master's "
        "own dtype, or use probe");
  }
  if (rule.profile.codec)
    throw Unsupported("test vectors have no quantised state; use probe, or add codec=none");
  const Rule runnable = with_an_lr(rule);
  require_runnable(runnable);
  return VectorFile(runnable, format, seed).finished();
}

}  // namespace truestep::oracle
