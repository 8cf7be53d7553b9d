#include "truestep/rules/formula/formula.h"

#include "support/errors.h"
#include "support/properties.h"
#include "support/random_formula.h"
#include "support/scenarios.h"
#include "truestep/program/program.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/state.h"

namespace truestep::testing {
namespace {

Rule typed(const std::string& text, const std::string& settings = "") {
  return parse_rule("{" + text + "} " + settings);
}

program::Program program_of(const Rule& rule, std::int64_t t = 2,
                            const io::Shape& shape = {3, 200, 130}) {
  return *program::program_at(rule, rule.settings, t,
                              {formula::formula_of(rule)->grid_for(shape), Format::float32});
}

bool reads_back_as_the_same_program(const Rule& rule) {
  const Rule read_back = typed(formula::file_text(rule));
  for (const std::int64_t t : {1, 2, 1000}) {
    for (const io::Shape& shape : {io::Shape{7}, io::Shape{5, 4}, io::Shape{3, 200, 130}}) {
      if (program_of(rule, t, shape) != program_of(read_back, t, shape)) return false;
    }
  }
  return true;
}

TEST(Formula, EveryDialectsPrintedFormulaGivesItsProgram) {
  for (const Dialect& dialect : axes_dialects()) {
    const std::string name = std::string(dialect.name) + " lr=0.01";
    EXPECT_TRUE(reads_back_as_the_same_program(parse_rule(name))) << name;
    for (const auto& [option, on] : parse_rule(name).options) {
      const std::string flipped = name + (dialect.takes("momentum") ? " momentum=0.9 " : " ") +
                                  option + (on ? "=false" : "=true");
      EXPECT_TRUE(reads_back_as_the_same_program(parse_rule(flipped))) << flipped;
    }
  }
}

RC_GTEST_PROP(Formula, SoDoesThatOfAnyNamedRule, ()) {
  Dice dice(draw_seed());
  const Rule rule = dice.one_in(5) ? random_adafactor(dice) : random_rule(dice);
  RC_LOG() << to_string(rule) << "\n" << formula::file_text(rule);
  RC_ASSERT(reads_back_as_the_same_program(rule));
}

const std::string kAdamW =
    "settings lr=1e-3 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=0.01\n"
    "state m=0 v=0\n"
    "m = beta1 * m + (1 - beta1) * g\n"
    "v = beta2 * v + (1 - beta2) * g^2\n"
    "x = x - lr * weight_decay * x - lr * m / (1 - beta1^t) / (sqrt(v / (1 - beta2^t)) + eps)\n";

std::string with_each(std::string text, const std::string& old, const std::string& other) {
  for (std::size_t at = text.find(old); at != std::string::npos;
       at = text.find(old, at + other.size()))
    text.replace(at, old.size(), other);
  return text;
}

TEST(Formula, AdamWAsItIsTypedIsTheNamedOnesProgram) {
  const program::Program named = program_of(parse_rule("torch.adamw"));
  EXPECT_EQ(program_of(typed(kAdamW)), named);
  EXPECT_NE(program_of(typed(with_each(kAdamW, "beta1^t", "beta2^t"))), named);
}

TEST(Formula, ReadsAsEditorsSaveIt) {
  const program::Program clean = program_of(typed(kAdamW));
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + kAdamW, with_each(kAdamW, "\n", "\r\n"), with_each(kAdamW, "\n", "\r"),
        with_each(kAdamW, "\n", "  # why\n\n\t"), with_each(kAdamW, " - ", " \u2212 "),
        with_each(kAdamW, " ", "\u00A0"), with_each(kAdamW, "^", "**"),
        with_each(kAdamW, "(sqrt", "(\n  sqrt"), kAdamW.substr(0, kAdamW.size() - 1)})
    EXPECT_EQ(program_of(typed(saved)), clean) << saved;
}

RC_GTEST_PROP(Formula, APrintedLineReadsBackAsTheSameTree, ()) {
  Dice dice(draw_seed());
  for (const formula::Statement& line : formula::parse(random_formula(dice)).lines) {
    const formula::Statement again = formula::parse(to_string(line) + "\n").lines.at(0);
    const auto same = [](const auto& self, const formula::Expression& a,
                         const formula::Expression& b) -> bool {
      return a.op == b.op && a.name == b.name && a.span == b.span &&
             a.number.text() == b.number.text() &&
             std::ranges::equal(a.operands, b.operands,
                                [&](const auto& c, const auto& d) { return self(self, c, d); });
    };
    RC_ASSERT(same(same, line.value, again.value));
  }
}

TEST(Formula, AnErrorHasItsPlaceAndARemedy) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"settings lr=1\nx = x - lr * gg", "line 2, column 14: 'gg' is not known; did you mean g?"},
      {"m = m + g\nx = x - m",
       "line 1, column 5: m has no value yet; if it lasts from step to step, declare `state m=0`"},
      {"x = x - sqr(g)", "line 1, column 9: there is no function 'sqr'; there are sqrt, "},
      {"x = x - max(g)", "max takes 2 arguments, not 1"},
      {"x = x - (g", "line 1, column 9"},
      {"setings lr=1\nx = x - g", "did you mean settings?"},
      {"settings lr=1\nlr = 2 * lr\nx = x - lr * g", "line 2, column 1: lr is given"},
      {"settings b\nx = x - b * g", "b needs a default"},
      {"settings b=1 b=2\nx = x - b * g", "'b' is declared twice"},
      {"settings b=2\nkind b=weight\nx = x - b * g", "b=2 is out of range"},
      {"state param=0\nx = x - g", "means something else in a trace"},
      {"state m=g\nx = x - g", "state starts at an expression of the settings and x"},
      {"x = x - where(g, 1, 2)", "must be a comparison"},
      {"x = x - g * (0 < g < 1)", "comparisons do not chain"},
      {"x = x - g * sum(t)", "there is nothing to reduce"},
      {"x = 0.5 * x", "does not depend on the gradient"},
      {"state m=0\nm_new = 0.9 * m + g\nx = x - m_new", "line 1, column 7: no line updates m"},
      {"theta = theta - g", "The parameter is called x"},
      {"x = x - (g if t > 1 else 0)", "where(condition, a, b)"},
      {"x = x\n - g", "put brackets around the whole"},
      {"x = x - g / global_mean(size(x))", "a sum over all tensors needs"},
      {"x = x - g * mod(t, 2)", "mod is for comparisons of t"},
      {"x = x - g * (mod(x, 2) == 0)", "mod is for comparisons of t"},
      {"x = x - g * (mod(t, 2.5) == 0)", "mod is for comparisons of t"},
      {"d = g", "no line gives the new parameter"},
      {"x = x - g \xFF", "line 1, column 11: this is not UTF-8"}};
  for (const auto& one : cases)
    EXPECT_TRUE(refuses([&] { typed(one.first); }, one.second)) << one.first;
}

TEST(Formula, HasLimits) {
  const auto repeated = [](const std::string& part, std::size_t times) {
    return with_each(std::string(times, '.'), ".", part);
  };
  const auto refused = [](const std::string& text, const char* words) {
    return refuses([&] { typed(text); }, words);
  };
  EXPECT_TRUE(refused("x = x - g" + repeated(" ", formula::kMostBytes), "16384 bytes at most"));
  EXPECT_TRUE(refused("x = " + repeated("(", 65) + "g" + repeated(")", 65), "more than 64 deep"));
  EXPECT_TRUE(refused(repeated("g = abs(g)\n", 1000) + "x = x - g", "1000 operations at most"));
  EXPECT_TRUE(refused(repeated("g = g + g\n", 40) + "x = x - g", "32 operands at most"));
  const std::string ones =
      "options o=true\na = -1\n" + repeated("a = (a * a)^where(o, 1, 3)\n", 40) + "x = x - a * g";
  EXPECT_TRUE(refuses([&] { program_of(typed(ones)); }, "too many operands"));
  EXPECT_NO_THROW(program_of(typed(repeated("g = abs(g)\n", 999) + "x = x - g")));
}

TEST(Formula, InfersKindsAndExtents) {
  const Rule rule = typed(
      "settings lr=1 keep=0.9 tiny=1e-9 p=0.3 mu=0.8 warm=100 shift=-1\n"
      "state a=0 r=0 c=0 s=0 b=0\n"
      "a = keep * a + (1 - keep) * g^2\nr = r + row_sum(g^2)\nc = c + col_sum(g^2)\ns = s + "
      "norm(g)\nb = mu * b + g\n"
      "x = x - lr * min(1, t / warm) * (b + shift) / (a^p + r + c + s + tiny)");
  const std::map<std::string, Kind> kinds{
      {"lr", Kind::rate},     {"keep", Kind::weight}, {"tiny", Kind::guard}, {"p", Kind::exponent},
      {"mu", Kind::momentum}, {"warm", Kind::count},  {"shift", Kind::any}};
  for (const auto& [name, kind] : kinds)
    EXPECT_EQ(rule.kind_of(rule.formula->setting_named(name).value()), kind) << name;
  const std::map<std::string, io::Shape> shapes{
      {"a", {2, 3, 4}}, {"r", {2, 3}}, {"c", {2, 4}}, {"s", {}}};
  for (const auto& [name, shape] : shapes)
    EXPECT_EQ(state_shape(rule, rule.formula->slot_named(name).value(), {2, 3, 4}), shape) << name;
}

TEST(Formula, ARuleStringInAFileOpensNoOtherFile) {
  EXPECT_TRUE(refuses([] { parse_carried_rule("mine.rule lr=1"); }, "without its text"));
  const Rule rule = parse_carried_rule("mine.rule lr=0.5", kAdamW);
  EXPECT_EQ(rule[Setting::lr], 0.5);
  EXPECT_EQ(program_of(parse_rule(to_self_contained_string(rule))), program_of(rule));
}

}  // namespace
}  // namespace truestep::testing
