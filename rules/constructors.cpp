#include "truestep/rules/constructors.h"

#include "truestep/rules/dialects.h"
#include "truestep/rules/library_files.h"
#include "truestep/rules/tagged_line.h"

namespace truestep {
namespace {

Constructor::Argument argument_from(std::string token, const Dialect& dialect) {
  using Role = Constructor::Argument::Role;
  Constructor::Argument argument{.zero_is_none = token.ends_with('?')};
  if (argument.zero_is_none) token.pop_back();
  const std::size_t mark = token.find_first_of(":=~");
  argument.name = token.substr(0, mark);
  const std::string rest = mark == std::string::npos ? "" : token.substr(mark + 1);
  if (mark != std::string::npos && token[mark] != ':') {
    argument.role = token[mark] == '~' ? Role::idle : Role::fixed;
    if (!rest.empty()) argument.values = split(rest, '|');
    return argument;
  }
  argument.meaning = rest.empty() ? dialect.alias_target(token).value_or(token) : rest;
  if (argument.meaning == "params") argument.role = Role::parameters;
  if (argument.meaning == "mask") argument.role = Role::mask;
  return argument;
}

Constructor constructor_from(const std::string& rule, const std::vector<TaggedLine>& lines) {
  Constructor made{.rule = rule};
  const Dialect& dialect = find_dialect(rule);
  bool is_positional = true;
  for (const TaggedLine& line : lines) {
    if (!line.belongs_to(rule)) continue;
    std::vector<std::string> words = split(line.text, ' ');
    const std::string kind = words[0];
    words.erase(words.begin());
    if (kind == "call") {
      made.path = words[0];
      words.erase(words.begin());
    }
    if (kind == "framework") made.framework = words[0];
    if (kind == "refuses") made.refusals.push_back(words);
    if (kind == "then") made.statements.push_back(join(words, " "));
    if (kind != "call" && kind != "and") continue;
    for (const std::string& word : words) {
      is_positional = is_positional && word != "*";
      if (word == "*") continue;
      made.arguments.push_back(argument_from(word, dialect));
      made.arguments.back().is_positional = is_positional;
    }
  }
  return made;
}

const std::vector<TaggedLine>& constructor_lines() {
  static const auto all = [] {
    std::vector<TaggedLine> lines;
    for (const std::string& line : split(constructors_file(), '\n')) {
      if (line.starts_with('[')) lines.emplace_back(line);
    }
    return lines;
  }();
  return all;
}

}  // namespace

const Constructor::Argument* Constructor::argument_called(std::string_view name) const {
  const auto found = std::ranges::find(arguments, name, &Argument::name);
  return found == arguments.end() ? nullptr : &*found;
}

const Constructor::Argument* Constructor::argument_for(Argument::Role role) const {
  const auto found = std::ranges::find(arguments, role, &Argument::role);
  return found == arguments.end() ? nullptr : &*found;
}

const std::map<std::string, Constructor, std::less<>>& constructors() {
  static const auto all = [] {
    std::map<std::string, Constructor, std::less<>> made;
    for (const TaggedLine& line : constructor_lines()) {
      if (line.text.starts_with("call "))
        made[line.tags[0]] = constructor_from(line.tags[0], constructor_lines());
    }
    return made;
  }();
  return all;
}

const Constructor* constructor_of(std::string_view rule) {
  const auto found = constructors().find(rule);
  return found == constructors().end() ? nullptr : &found->second;
}

}  // namespace truestep
