// The families that vary the tensors: their sizes, their layout and their number.

#include <fmt/format.h>

#include <algorithm>

#include "truestep/oracle/diagnosis/catalogue.h"
#include "truestep/oracle/probe/families.h"
#include "truestep/oracle/trace/wording.h"
#include "truestep/rules/formula/formula.h"
#include "truestep/rules/state.h"
#include "truestep/rules/surroundings.h"

namespace truestep::oracle {
namespace {

void add_layout(const ProbeContext& context, Layout layout, const std::string& name,
                const io::Shape& shape, Scripts& scripts) {
  if (layout != Layout::misaligned &&
      context.maker.shape_for(context.rule, shape).size() != shape.size())
    return scripts.push_back(not_run("storage/" + name, context.maker.only_its_shapes()));
  for (const auto& [role, array] : {std::pair{"param", &Placement::param},
                                    {"grad", &Placement::grad},
                                    {"state", &Placement::state}}) {
    scripts.push_back(context.maker.script(fmt::format("storage/{}-{}", name, role),
                                           fmt::format("{} is {}", role, name), context.loud,
                                           Data::ordinary, {shape}, 3));
    scripts.back().placements[0].*array = layout;
  }
}

/// The rule as it is if rows without a gradient are left alone, but for those parts.
Hypothesis skipping_rows(std::string text, const std::set<std::string>& never_lazy) {
  return {"state/lazy-rows",
          "rows that a sparse gradient lacks " + std::move(text),
          [=](Rule& rule, Trace& /*trace*/) {
            rule = surrounded(rule, {.is_lazy = true, .never_lazy = never_lazy});
          },
          never_lazy.empty() ? "with lazy=true" : "",
          {"lazy"}};
}

std::vector<Hypothesis> lazy_hypotheses(const Rule& rule) {
  if (rule.is_typed() || !rule.is_element_wise() || (rule.formula && rule.formula->is_surrounded))
    return {};
  std::set<std::string> names;
  for (const Slot slot : kSlots) {
    if (affects_the_step(rule, slot)) names.insert(rule.name_of(slot));
  }
  std::vector<Hypothesis> all{
      skipping_rows("are not stepped, and keep their state", {}),
      skipping_rows("keep their state, which should decay, and move by it", {"x"})};
  for (const std::string& name : names) {
    if (names.size() == 1) break;
    std::set<std::string> others = names;
    others.erase(name);
    others.insert("x");
    all.push_back(skipping_rows("keep their " + name + ", which should decay", others));
  }
  return all;
}

/// A row that a sparse gradient lacks has the gradient 0. Libraries refuse weight decay on this
/// path.
void add_sparse_gradients(const ProbeContext& context, Scripts& scripts) {
  if (!context.can.has(Ability::sparse_gradients))
    return scripts.push_back(not_run("storage/sparse-gradient", kOnlyPyTorch));
  constexpr std::size_t rows = 7, width = 11;
  if (!context.maker.takes({rows, width}))
    return scripts.push_back(not_run("storage/sparse-gradient", context.maker.only_its_shapes()));
  const auto script = [&](const char* id, const char* condition, const Rule& rule) {
    Script made = context.maker.script(id, condition, rule, Data::ordinary, {{rows, width}}, 4);
    made.placements[0].grad = Layout::sparse;
    return made;
  };
  const Rule rule = with_setting(context.loud, Setting::weight_decay, {});
  scripts.push_back(script("storage/sparse-gradient", "the gradient is sparse", rule));

  Script& gaps =
      scripts.emplace_back(script("storage/sparse-rows", "a sparse gradient lacks rows", rule));
  gaps.own_hypotheses = lazy_hypotheses(rule);
  for (std::size_t k = 1; k < gaps.steps.size(); ++k) {
    for (std::size_t row = k % 3; row < rows; row += 3)
      std::ranges::fill(std::span(gaps.steps[k].grads[0].values).subspan(row * width, width), 0);
  }
}

bool takes_any_length(const ProbeContext& context) { return context.maker.takes({kAnyLength}); }

/// Each shape that is given, and a sweep along each axis that it leaves free.
void add_given_shapes(const ProbeContext& context, Scripts& scripts) {
  const auto add = [&](ShapePattern shape) {
    std::replace(shape.begin(), shape.end(), kAnyLength, std::size_t{5});
    scripts.push_back(context.maker.with_vectors().script(
        "sizes/given-shapes", "the shape is " + io::to_string(shape), context.loud, Data::ordinary,
        {shape}, 2));
  };
  for (const ShapePattern& pattern : context.maker.shapes()) {
    add(pattern);
    for (std::size_t axis = 0; axis < pattern.size(); ++axis) {
      ShapePattern shape = pattern;
      for (const std::size_t length : {1, 2, 3, 8, 15, 17, 31, 33, 64, 127, 129, 257}) {
        shape[axis] = length;
        if (pattern[axis] == kAnyLength) add(shape);
      }
    }
  }
}

/// Only a few elements have values, and the rest are zeros that truestep never touches. A
/// report's indices count those few, so no third of them ends at a power of two, which would look
/// like a vector width or a size limit.
Script padded(const ProbeContext& context, const std::string& length, Layout layout,
              std::size_t steps) {
  const std::string id = "huge/" + length;
  if (!context.rule.is_element_wise()) return not_run(id, "the rule is not element-wise");
  if (!takes_any_length(context)) return not_run(id, context.maker.only_its_shapes());
  Script script = context.maker.script(id, "a tensor has more than " + length + " elements",
                                       context.loud, Data::ordinary, {{111}}, steps);
  script.placements = {{context.maker.format(), layout, layout, layout}};
  return script;
}

Script list_of(const ProbeContext& context, const std::string& name, const std::string& condition,
               const std::vector<io::Shape>& shapes, const std::vector<Format>& formats = {}) {
  Script script = context.maker.script("lists/" + name, condition, context.loud, Data::ordinary,
                                       shapes, 3, formats);
  script.own_hypotheses = {hypotheses::counting(
      "counter/advances-per-tensor", "one step counter advances for each tensor of a list",
      [count = std::ssize(shapes)](const std::string& tensor, std::int64_t t) {
        return tensor.empty() ? t : (t - 1) * count + std::stoll(tensor) + 1;
      })};
  return script;
}

Script groups(const ProbeContext& context) {
  if (!context.can.has(Ability::groups)) return not_run("lists/groups", lacks("groups"));
  if (context.rule.formula && context.rule.has_global_norm())
    return not_run("lists/groups",
                   "the formula does not say whose settings a sum over all tensors has");
  Script script =
      list_of(context, "groups", "tensors have settings of their own", {{21}, {34}, {13}});
  Settings other = context.loud_settings(other_loud_value);
  for (const Setting setting : kSettings) {
    if (starts_state(context.rule, setting)) other[setting] = context.loud.settings[setting];
  }
  const bool varies_lr =
      uses(context.rule, Setting::lr) && !starts_state(context.rule, Setting::lr);
  // One norm has one v, so its groups can differ in lr alone.
  for (Script::Step& step : script.steps) {
    Settings& own = step.request.turns[1].settings;
    if (context.rule.axes.accumulator != Accumulator::norm) own = other;
    if (varies_lr)
      own[Setting::lr] =
          step.request.turns[1].t < 3 ? other[Setting::lr] : Number::decimal("0.037");
  }
  script.own_hypotheses = {{"setting/first-group", "the first tensor's settings serve every group",
                            [](Rule& /*rule*/, Trace& trace) {
                              for (TraceTensor& tensor : trace.tensors) {
                                if (!tensor.name.empty())
                                  tensor.columns = trace.tensors.front().columns;
                              }
                            }}};
  return script;
}

Script mixed_dtypes(const ProbeContext& context) {
  if (!context.can.has(Ability::mixed_dtypes))
    return not_run("lists/mixed-dtypes", lacks("mixed_dtypes"));
  const Format own = context.maker.format();
  const bool has_bfloat16 = std::ranges::count(context.can.formats, Format::bfloat16) > 0;
  const Format other = own != Format::float32 ? Format::float32
                       : has_bfloat16         ? Format::bfloat16
                                              : Format::float64;
  Script script = list_of(context, "mixed-dtypes", "a list has several dtypes", {{21}, {34}, {13}},
                          {own, other, own});
  Profile& profile = script.rule.profile;  // a probe in float32 asks for no more digits than that
  if (other == Format::float64) profile.compute = profile.compute_for(own);
  return script;
}

}  // namespace

Scripts sizes_family(const ProbeContext& context) {
  Scripts scripts;
  const auto add = [&](const std::string& name, const std::string& condition,
                       const io::Shape& shape) {
    scripts.push_back(context.maker.takes(shape)
                          ? context.maker.with_vectors().script("sizes/" + name, condition,
                                                                context.loud, Data::ordinary,
                                                                {shape}, 2)
                          : not_run("sizes/" + name, context.maker.only_its_shapes()));
  };
  add_given_shapes(context, scripts);
  const auto add_length = [&](const char* name, std::size_t length) {
    add(name, "the length is " + grouped(length), {length});
  };
  if (context.can.compiles_each_shape) {
    for (const std::size_t length : {1, 2, 3, 8, 15, 17, 64, 127, 129, 257, 1024, 4095})
      add_length("twelve-lengths", length);
    scripts.push_back(not_run("sizes/1-to-130",
                              "JAX compiles each length anew, so twelve stand for the sweep; "
                              "only=\"sizes\" runs it all"));
  } else {
    for (std::size_t length = 1; length <= 130; ++length) add_length("1-to-130", length);
    for (std::size_t power = 256; power <= 4096; power *= 2) {
      for (const std::size_t length : {power - 1, power, power + 1})
        add_length("powers-of-two", length);
    }
  }
  add_length("large", 65536 + 67);
  if (!context.can.any_shape) {
    scripts.push_back(not_run("sizes/shapes", "the subject takes vectors only"));
    return scripts;
  }
  // Optax factors only where two axes are long enough.
  const std::size_t side =
      uses(context.rule, Setting::min_factored)
          ? std::clamp<std::size_t>(context.rule[Setting::min_factored], 5, 512)
          : 5;
  add("tall", "a matrix is tall", {side + 32, side});
  add("wide", "a matrix is wide", {side, side + 32});
  add("three-axes", "a tensor has three axes", {side + 2, 3, side});
  add("four-axes", "a tensor has four axes", {5, 2, 3, 4});
  return scripts;
}

Scripts storage_family(const ProbeContext& context) {
  Scripts scripts;
  if (context.can.has(Ability::strides)) {
    add_layout(context, Layout::transposed, "transposed", {7, 11}, scripts);
    add_layout(context, Layout::channels_last, "channels-last", {2, 3, 4, 5}, scripts);
    add_layout(context, Layout::sliced, "sliced", {7, 11}, scripts);
  } else {
    scripts.push_back(not_run("storage/strides", lacks("strides")));
  }
  if (context.can.has(Ability::misaligned)) {
    add_layout(context, Layout::misaligned, "misaligned", {131}, scripts);
  } else {
    scripts.push_back(not_run("storage/misaligned", lacks("misaligned")));
  }
  add_sparse_gradients(context, scripts);
  return scripts;
}

Scripts lists_family(const ProbeContext& context) {
  if (!context.can.tensor_lists) return {not_run("lists/all", lacks("tensor_lists"))};
  std::vector<io::Shape> many;
  for (std::size_t j = 0; j < 150; ++j) many.push_back({1 + 7 * j % 19});
  const auto if_possible = [&](bool is_possible, const std::string& name, const char* condition,
                               const std::vector<io::Shape>& shapes) {
    return is_possible ? list_of(context, name, condition, shapes)
                       : not_run("lists/" + name, context.maker.only_its_shapes());
  };
  const bool may_be_empty = io::count_elements(context.maker.shape_for(context.rule, {0})) == 0;
  return {
      list_of(context, "three", "there are several tensors", {{21}, {34}, {13}}),
      if_possible(!is_too_much(context, 3 * many.size()), "many", "there are 150 tensors", many),
      if_possible(may_be_empty, "empty-first", "the first tensor is empty", {{0}, {21}, {34}}),
      if_possible(may_be_empty, "empty-middle", "a tensor in the middle is empty",
                  {{21}, {0}, {34}}),
      if_possible(may_be_empty, "empty-last", "the last tensor is empty", {{21}, {34}, {0}}),
      mixed_dtypes(context),
      groups(context)};
}

Scripts huge_family(const ProbeContext& context) {
  Script large = not_run("huge/2^22", lacks("large"));
  if (context.can.has(Ability::large)) {
    large = padded(context, "2^22", Layout::large, 2);
    large.is_slow = true;
  }
  if (!context.huge) return {large, not_run("huge/2^31", "it takes gigabytes, so it needs --huge")};
  if (!context.can.has(Ability::huge)) return {large, not_run("huge/2^31", lacks("huge"))};
  return {large, padded(context, "2^31", Layout::huge, 1)};
}

}  // namespace truestep::oracle
