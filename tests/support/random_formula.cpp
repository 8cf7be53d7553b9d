#include "random_formula.h"

#include <algorithm>
#include <map>
#include <regex>

#include "truestep/rules/error.h"
#include "truestep/rules/rule_string.h"
#include "truestep/rules/text.h"

namespace truestep::testing {
namespace {

using Texts = std::vector<std::string>;

// In a pattern, A is a value of either sign, P one that is not negative, S a positive scalar,
// C a condition, W a weight, and @ the state that the line updates.
const std::map<char, Texts> kPatterns{
    {'A',
     {"S * A",
      "A / S",
      "(A + A)",
      "(A - S * A)",
      "(A + A - A + S * A)",
      "A * P",
      "A / (P + eps)",
      "A / (sqrt(P) + eps)",
      "A / (sqrt(P / (1 - W^t)) + eps)",
      "A / sqrt(P + eps)",
      "A / max(P, eps)",
      "A / (sqrt(P) + eps)^p",
      "sign(A)",
      "A * (C)",
      "where(C, A, A)",
      "clamp(A, -c, c)",
      "clamp(A, -P, inf)",
      "min(A, A)",
      "max(A, -S)",
      "(A - mean(g))",
      "(A - row_mean(g))",
      "(A + S * col_sum(g))",
      "(A)^3",
      "log(P + c)",
      "cos(P)",
      "(-A)",
      "A * A",
      "(W * A + (1 - W) * A)",
      "A / (1 - W^t)",
      "A * min(1, c / (norm(g) + eps))",
      "A * (1 - k / t)",
      "A * sum(g * x)"}},
    {'P',
     {"(A)^2",
      "abs(A)",
      "sqrt(P)",
      "(P + P)",
      "S * P",
      "P / S",
      "max(P, P)",
      "min(P, c)",
      "norm(A + g)",
      "mean(P + g^2)",
      "row_mean(g^2)",
      "col_norm(g - A)",
      "global_norm(g)",
      "global_mean(abs(A * g))",
      "exp(-P)",
      "(P + eps)^p",
      "(P)^1.5",
      "P * P",
      "1 / (1 + exp(-abs(A)))",
      "sqrt(P * P / S)",
      "mean(g * A > 0)",
      "(P + c)^-p"}},
    {'S',
     {"(1 - W)", "(1 - W^t)", "(1 - W^(t + 1))", "sqrt(t)", "S * S", "(S + S)", "(1 / S)",
      "min(1, t / k)", "sqrt(S)", "t^-p", "size(g)", "(2 / (1 - W) - 1)", "exp(-c / t)",
      "log(t + 1)", "(1 - 0.5 * 0.96^(t * c))", "where(t > k, S, S)", "(S - S)^2", "abs(S - S)",
      "(S)^2"}},
    {'C',
     {"A > 0", "A * g > 0", "A <= A", "P < c", "t > k", "t == 1", "(C) and (C)", "(C) or (C)",
      "not (C)", "sign(A) == sign(g)", "norm(g) >= c",
      "2 / (1 - W) - 1 - 2 * t * beta2^t / (1 - beta2^t) > 5", "fancy"}}};

const Texts kSignedUpdates{"W * @ + (1 - W) * A", "@ + (1 - W) * (A - @)",
                           "W * @ + A",           "@ + S * A",
                           "where(C, A, W * @)",  "W * @ + (1 - W) * mean(A + g)"};
const Texts kPositiveUpdates{"W * @ + (1 - W) * g^2",
                             "W * @ + (1 - W) * P",
                             "W * @ + (1 - W) * (A)^2 + eps",
                             "@ + P",
                             "max(W * @, P)",
                             "@ + sum(g^2)",
                             "W * @ + (1 - W) * row_mean(g^2)",
                             "W * @ + (1 - W) * col_mean(P + g^2)"};
const Texts kSteps{"x - lr * A",
                   "x - lr * weight_decay * x - lr * A",
                   "x * (1 - lr * weight_decay) - lr * A",
                   "x - lr * (A + weight_decay * x)",
                   "x - lr * S * A - lr * A",
                   "clamp(x - lr * A, -c, c)",
                   "where(C, x - lr * A, x - lr * S * A)",
                   "x - lr * A - lr * A + lr * S * A - lr * weight_decay * x",
                   "(x - lr * A) / (1 + lr * weight_decay)",
                   "W * x + (1 - W) * (x - lr * A)",
                   "(1 - c) * x + c * (x - lr * A)"};

class Writer {
 public:
  explicit Writer(Dice& dice) : dice_(dice) {}

  std::string formula() {
    std::string state;
    const auto declare = [&](const std::string& name, const std::string& start) {
      state += "state " + name + "=" + start + "\n";
    };
    if (dice_.one_in(5)) line("g", "g + weight_decay * x");
    if (dice_.one_in(8)) {
      declare("n", "0");
      line("n", "where(n == k, 1, n + 1)");
      leaves_['C'].insert(leaves_['C'].end(), {"n == k", "2 * n < k + 1"});
    }
    for (const std::string name : {"m", "v", "u", "w"}) {
      if (name == "m" || name == "v" ? dice_.one_in(4) : !dice_.one_in(3)) continue;
      const bool is_signed = name == "m" || name == "u";
      declare(name, is_signed ? dice_.pick({"0", "0", "0", "x", "c * x"})
                              : dice_.pick({"0", "0", "eps", "1"}));
      if (dice_.one_in(4)) leaves_[is_signed ? 'A' : 'P'].push_back("old(" + name + ")");
      line(name, dice_.pick(is_signed ? kSignedUpdates : kPositiveUpdates));
      leaves_[is_signed ? 'A' : 'P'].insert(leaves_[is_signed ? 'A' : 'P'].end(), 3, name);
      if (dice_.one_in(3)) local(dice_.pick({'A', 'P', 'S'}));
    }
    line("d", dice_.pick({"A", "g * P + A", "(g + A) / (P + eps)"}));
    leaves_['A'].insert(leaves_['A'].end(), leaves_['A'].size(), "d");
    line("x", dice_.pick(kSteps));
    if (dice_.one_in(6)) {
      declare("slow", "x");
      line("slow", "@ + c * (x - @)");
    }
    return std::string("settings lr=") + dice_.pick({"1e-3", "0.02", "0.3"}) +
           " beta1=0.9 beta2=" + dice_.pick({"0.999", "0.95"}) +
           " beta3=0.7 eps=" + dice_.pick({"1e-8", "1e-4"}) +
           " weight_decay=" + dice_.pick({"0", "0.01", "0.3"}) +
           " c=" + dice_.pick({"0.1", "0.5", "0.8"}) + " p=" + dice_.pick({"0.25", "0.8"}) +
           " k=3\noptions fancy=" + dice_.pick({"true", "false"}) +
           "\nkind beta1=weight beta2=weight beta3=weight c=fraction\n" + state + lines_;
  }

 private:
  void line(const std::string& name, const std::string& pattern) {
    lines_ += name + " = " +
              filled(std::regex_replace(pattern, std::regex("@"), name),
                     1 + static_cast<int>(dice_.below(2))) +
              "\n";
  }

  void local(char kind) {
    const std::string name = "h" + std::to_string(++locals_);
    line(name, std::string(1, kind));
    leaves_[kind].insert(leaves_[kind].end(), 2, name);
  }

  /// One weight serves a whole pattern.
  std::string filled(const std::string& pattern, int depth) {
    const std::string weight = dice_.pick({"beta1", "beta2", "beta3"});
    std::string text;
    for (const char letter : pattern) {
      if (letter == 'W') {
        text += weight;
      } else if (!kPatterns.contains(letter)) {
        text += letter;
      } else if (depth == 0 || dice_.one_in(3)) {
        text += dice_.pick(leaves_[letter]);
      } else {
        const std::string inner = filled(dice_.pick(kPatterns.at(letter)), depth - 1);
        text += letter == 'C' || inner.find(' ') == std::string::npos ? inner : "(" + inner + ")";
      }
    }
    return text;
  }

  Dice& dice_;
  std::map<char, Texts> leaves_{{'A', {"g", "g", "g", "x"}},
                                {'P', {"g^2", "abs(g)"}},
                                {'S', {"c", "2", "0.3", "t", "beta1"}},
                                {'C', {"g > 0", "x * g < 0", "t > k"}}};
  std::string lines_;
  int locals_ = 0;
};

const std::vector<std::pair<std::string, std::string>> kSlips{
    {" + ", " - "},     {" - ", " + "},     {" * ", " / "},     {" / ", " * "},
    {"sqrt(", "("},     {"abs(", "("},      {"sign(", "("},     {"max(", "min("},
    {"min(", "max("},   {" > ", " < "},     {" > ", " >= "},    {"beta1", "beta2"},
    {"beta2", "beta3"}, {"beta3", "beta1"}, {"^t", "^(t + 1)"}, {" + eps", ""},
    {"^2", ""},         {"mean(", "sum("},  {"row_", "col_"},   {"global_", ""},
    {"old(", "("},      {"(m", "(old(m)"},  {"(v", "(old(v)"},  {"lr * ", "1.1 * lr * "},
    {"(1 - ", "(1 + "}};

}  // namespace

std::string random_formula(Dice& dice) { return Writer(dice).formula(); }

std::optional<Rule> accepted(const std::string& text) try {
  return parse_rule("{" + text + "}");
} catch (const InputError&) {
  return std::nullopt;
}

std::string accepted_formula(Dice& dice) {
  for (;;) {
    if (std::string text = random_formula(dice); accepted(text)) return text;
  }
}

std::string with_a_slip(const std::string& text, Dice& dice) {
  Texts lines = split(text, '\n');
  for (;;) {
    const std::size_t k = dice.below(lines.size());
    const auto is_an_equation = [&](std::size_t j) {
      return lines[j].find(" = ") != std::string::npos;
    };
    if (!is_an_equation(k)) continue;
    if (dice.one_in(60) && is_an_equation(k - 1)) {
      std::swap(lines[k - 1], lines[k]);
      return join(lines, "\n");
    }
    const auto& [right, wrong] = dice.pick(kSlips);
    if (const std::size_t at = lines[k].find(right, dice.below(lines[k].size()));
        at != std::string::npos) {
      lines[k].replace(at, right.size(), wrong);
      return join(lines, "\n");
    }
  }
}

}  // namespace truestep::testing
