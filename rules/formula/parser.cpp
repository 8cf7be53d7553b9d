#include <algorithm>
#include <cmath>
#include <utility>

#include "truestep/rules/formula/cursor.h"
#include "truestep/rules/formula/objective.h"
#include "truestep/rules/rule_values.h"
#include "truestep/rules/spellings.h"
#include "truestep/rules/text.h"

namespace truestep::formula {
namespace {

using Signs = std::initializer_list<std::pair<std::string_view, Operator>>;

class Parser {
 public:
  explicit Parser(std::string_view text) : in_(text) {
    if (const std::string_view start = trim(text); start.starts_with('#'))
      syntax_.summary = trim(start.substr(1, start.find('\n') - 1));
  }

  Syntax parse() && {
    while (!in_.at_the_end()) {
      if (!in_.at_a_line_end()) line();
      in_.end_line();
    }
    return std::move(syntax_);
  }

  std::vector<Statement> parse_function() && {
    for (; !in_.at_the_end(); in_.end_line()) {
      const Place start = in_.place();
      if (at_an_assignment()) {
        line();
      } else if (!in_.at_a_line_end()) {
        syntax_.lines.push_back({"", expression(), start, in_.line()});
      }
    }
    return std::move(syntax_.lines);
  }

 private:
  [[nodiscard]] bool at_an_assignment() const {
    Cursor ahead = in_;
    if (!ahead.at_a_name() || ahead.name("").empty() || ahead.at("==")) return false;
    return ahead.at("=") || ahead.at("+=") || ahead.at("-=") || ahead.at("*=") || ahead.at("/=");
  }

  void line() {
    const Place start = in_.place();
    if (in_.at("-") || in_.at("+") || in_.at("*") || in_.at("/"))
      throw error_at(start,
                     "a line cannot begin with an operator; to go on from the last one, put "
                     "brackets around the whole");
    const std::string word = in_.name("a declaration or an assignment");
    const auto update = sign_among({{"+=", Operator::add},
                                    {"-=", Operator::subtract},
                                    {"*=", Operator::multiply},
                                    {"/=", Operator::divide}});
    if (!update && !in_.take("=")) return declaration(word, start);
    Expression value = expression();
    if (update) value = node(*update, start, {named(word, start), std::move(value)});
    syntax_.lines.push_back({word, std::move(value), start, in_.line()});
  }

  void declaration(const std::string& word, Place start) {
    if (word == "settings") return items(syntax_.settings, [&] { return default_value(); });
    if (word == "options")
      return items(syntax_.options, [&] { return choice(spellings::kBoolean) == 1; });
    if (word == "kind")
      return items(syntax_.kinds, [&] { return static_cast<Kind>(choice(spellings::kKind)); });
    if (word == "alias") return items(syntax_.aliases, [&] { return targets(); });
    if (word == "state") return state();
    if (word == "claim") return claim(start);
    if (word == "negated") return flag("buffer", syntax_.negates_buffer);
    if (word == "counter") return flag("shared", syntax_.shares_its_counter);
    if (word == "axes") return row_axes();
    if (word == "shapes") return shapes();
    for (const auto& [key, text] : {std::pair{"name", &syntax_.name},
                                    {"source", &syntax_.source},
                                    {"profile", &syntax_.profile},
                                    {"cite", &syntax_.citation}}) {
      if (word != key) continue;
      *text = in_.rest_of_the_line();
      return;
    }
    if (word == "if" || word == "else")
      throw error_at(start, "a choice is written where(condition, a, b)");
    if (!in_.at_a_name()) throw in_.unexpected("the = of an assignment");
    throw error_at(start, "there is no declaration " + quote(word) + "; did you mean " +
                              nearest(word, {"settings", "state", "options", "kind", "alias",
                                             "claim", "name", "source", "cite"}) +
                              "?");
  }

  /// `a if b` is `not b or a`. A claim is known by the line on which it begins.
  void claim(Place start) {
    Expression whole = expression();
    if (const Place place = in_.place(); in_.take_word("if"))
      whole = node(Operator::either, place, {node(Operator::invert, place, {expression()}), whole});
    whole.place.line = start.line;
    syntax_.claims.push_back(std::move(whole));
  }

  template <class Value, class Read>
  void items(std::vector<Declared<Value>>& list, const Read& read) {
    do {
      const Place start = in_.place();
      std::string name = in_.name("a name");
      list.push_back({std::move(name), read(), start});
      in_.take(",");
    } while (!in_.at_a_line_end());
  }

  std::optional<Number> default_value() {
    if (!in_.take("=")) return std::nullopt;
    const bool is_negative = in_.take("-");
    if (!is_negative && (in_.at_a_line_end() || at_an_item())) return std::nullopt;
    if (in_.at("("))
      throw error_at(in_.place(), "declare each by itself, as in beta1=0.9 beta2=0.99");
    if (in_.at_a_name())
      throw error_at(in_.place(),
                     "a setting's default is a number; true and false go in `options`");
    const Number size = in_.number();
    if (in_.at("^") || in_.at("*") || in_.at("/"))
      throw error_at(in_.place(), "a setting's default is one number, such as 1e-8");
    return is_negative ? Number::decimal("-" + size.text()) : size;
  }

  std::size_t choice(std::span<const std::string_view> words) {
    in_.expect("=", "= and a value");
    const Place start = in_.place();
    const std::string word = in_.name("a word");
    try {
      return rule_values::choice(word, words);
    } catch (const InputError& error) {
      throw error_at(start, error.what());
    }
  }

  [[nodiscard]] bool at_an_item() const {
    Cursor ahead = in_;
    return ahead.at_a_name() && !ahead.name("").empty() && ahead.at("=");
  }

  std::vector<std::string> targets() {
    in_.expect("=", "= and what it stands for");
    std::vector<std::string> names{target()};
    while (in_.take(",") && !at_an_item()) names.push_back(target());
    return names;
  }

  std::string target() {
    if (in_.take("-")) return "-" + in_.name("a name");
    std::string name = in_.name("a name");
    while (in_.take("|")) name += "|" + in_.name("a word");
    return name == "state" && in_.take(".") ? "state." + in_.name("the name of state") : name;
  }

  void state() {
    std::vector<Declared<Expression>> declared;
    items(declared,
          [&] { return in_.take("=") ? expression() : Expression{.place = in_.place()}; });
    for (auto& [name, value, place] : declared)
      syntax_.state.push_back({name, std::move(value), place, in_.line()});
  }

  void flag(const char* word, bool& on) {
    on = in_.take_word(word);
    if (!on) throw error_at(in_.place(), std::string("only `") + word + "` can stand here");
  }

  void row_axes() {
    syntax_.row_axes = in_.take_word("largest") ? RowAxes::largest
                       : in_.take_word("first") ? RowAxes::all_but_the_first
                                                : RowAxes::last;
    if (syntax_.row_axes == RowAxes::last)
      throw error_at(in_.place(), "only `largest` or `first` can stand here");
  }

  void shapes() {
    const Place start = in_.place();
    try {
      for (const std::string& shape : split(in_.rest_of_the_line(), ';'))
        syntax_.shapes.push_back(parse_shape(shape));
    } catch (const InputError& error) {
      throw error_at(start, error.what());
    }
  }

  std::optional<Operator> sign_among(Signs signs) {
    for (const auto& [sign, op] : signs) {
      if (sign[0] >= 'a' ? in_.take_word(sign) : in_.take(sign)) return op;
    }
    return std::nullopt;
  }

  Expression node(Operator op, Place place, std::initializer_list<Expression> operands) {
    if (++operations_ > kMostOperations)
      throw error_at(
          place, "a formula may have " + std::to_string(kMostOperations) + " operations at most");
    return {.op = op, .operands = operands, .place = place};
  }

  static Expression named(std::string name, Place place) {
    return {.op = Operator::name, .name = std::move(name), .place = place};
  }

  Expression chain(Signs signs, Expression (Parser::*operand)()) {
    Expression left = (this->*operand)();
    for (Place place = in_.place(); const auto op = sign_among(signs); place = in_.place()) {
      Expression joined = node(*op, place, {});
      joined.operands.push_back(std::move(left));
      joined.operands.push_back((this->*operand)());
      left = std::move(joined);
    }
    return left;
  }

  Expression nested(Expression (Parser::*inner)()) {
    if (++depth_ > kDeepestNesting) {
      throw error_at(in_.place(), "this is nested more than " + std::to_string(kDeepestNesting) +
                                      " deep; give a part of it a name");
    }
    Expression result = (this->*inner)();
    --depth_;
    return result;
  }

  Expression expression() { return chain({{"or", Operator::either}}, &Parser::conjunction); }
  Expression conjunction() { return chain({{"and", Operator::both}}, &Parser::negation); }

  Expression negation() {
    const Place place = in_.place();
    if (!in_.take_word("not")) return comparison();
    return node(Operator::invert, place, {nested(&Parser::negation)});
  }

  Expression comparison() {
    const Signs signs{{"<=", Operator::at_most}, {">=", Operator::at_least},
                      {"==", Operator::equal},   {"!=", Operator::unequal},
                      {"<", Operator::less},     {">", Operator::greater}};
    Expression left = sum();
    const Place place = in_.place();
    const auto op = sign_among(signs);
    if (!op) return left;
    Expression result = node(*op, place, {std::move(left), sum()});
    if (const Place next = in_.place(); sign_among(signs))
      throw error_at(next, "comparisons do not chain; join them with `and`");
    return result;
  }

  Expression sum() {
    return chain({{"+", Operator::add}, {"-", Operator::subtract}}, &Parser::product);
  }
  Expression product() {
    return chain({{"*", Operator::multiply}, {"/", Operator::divide}}, &Parser::signed_power);
  }

  Expression signed_power() {
    const Place place = in_.place();
    if (in_.take("-")) return node(Operator::negate, place, {nested(&Parser::signed_power)});
    Expression base = atom();
    const Place caret = in_.place();
    if (!in_.take("^") && !in_.take("**")) return base;
    return node(Operator::power, caret, {std::move(base), nested(&Parser::signed_power)});
  }

  Expression atom() {
    const Place place = in_.place();
    if (in_.at_a_number()) return {.number = in_.number(), .place = place};
    if (in_.take_word("inf")) return {.number = Number::binary(HUGE_VAL), .place = place};
    if (in_.at_a_name()) {
      std::string name = in_.name("");
      return in_.at("(") ? call(name, place) : named(std::move(name), place);
    }
    in_.open_bracket();
    Expression inner = nested(&Parser::expression);
    in_.close_bracket();
    return inner;
  }

  Expression call(const std::string& name, Place place) {
    const auto function = std::ranges::find(all_functions(), name, &Function::name);
    if (function == all_functions().end()) {
      std::vector<std::string> names;
      for (const Function& each : all_functions()) names.emplace_back(each.name);
      throw error_at(place, "there is no function " + quote(name) + "; there are " +
                                join(names, ", ") + ". A product is written with *");
    }
    Expression result = node(function->op, place, {});
    result.span = function->span;
    in_.open_bracket();
    do {
      result.operands.push_back(nested(&Parser::expression));
    } while (in_.take(","));
    in_.close_bracket();
    if (result.operands.size() == function->arguments) return result;
    if (result.op == Operator::newton_schulz) {
      if (result.operands.size() > function->arguments && result.operands.size() % 3 == 2)
        return result;
      throw error_at(place,
                     "newton_schulz takes a matrix, a number of iterations and the coefficients a, "
                     "b, c; more triples are for the later iterations");
    }
    throw error_at(place, name + " takes " + std::to_string(function->arguments) +
                              (function->arguments == 1 ? " argument" : " arguments") + ", not " +
                              std::to_string(result.operands.size()) +
                              (function->arguments == 2 && function->op < Operator::sum
                                   ? "; it works element by element"
                                   : ""));
  }

  Cursor in_;
  Syntax syntax_;
  std::size_t operations_ = 0, depth_ = 0;
};

}  // namespace

const std::vector<Function>& all_functions() {
  using enum Operator;
  static const std::vector<Function> table{{"sqrt", sqrt, 1},
                                           {"abs", abs, 1},
                                           {"sign", sign, 1},
                                           {"exp", exp, 1},
                                           {"log", log, 1},
                                           {"cos", cos, 1},
                                           {"mod", mod, 2},
                                           {"min", min, 2},
                                           {"max", max, 2},
                                           {"clamp", clamp, 3},
                                           {"where", where, 3},
                                           {"old", old, 1},
                                           {"sum", sum, 1},
                                           {"mean", mean, 1},
                                           {"norm", norm, 1},
                                           {"size", size, 1},
                                           {"row_sum", sum, 1, Span::row},
                                           {"row_mean", mean, 1, Span::row},
                                           {"row_norm", norm, 1, Span::row},
                                           {"row_size", size, 1, Span::row},
                                           {"col_sum", sum, 1, Span::column},
                                           {"col_mean", mean, 1, Span::column},
                                           {"col_norm", norm, 1, Span::column},
                                           {"col_size", size, 1, Span::column},
                                           {"global_sum", sum, 1, Span::global},
                                           {"global_mean", mean, 1, Span::global},
                                           {"global_norm", norm, 1, Span::global},
                                           {"newton_schulz", newton_schulz, 5},
                                           {"axis_size", axis_size, 2},
                                           {"rank", rank, 1},
                                           {"epsilon", epsilon, 1}};
  return table;
}

Syntax parse(std::string_view text) { return Parser(text).parse(); }

std::vector<Statement> parse_function(std::string_view text) {
  return Parser(text).parse_function();
}

}  // namespace truestep::formula
