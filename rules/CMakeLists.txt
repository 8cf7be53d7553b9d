truestep_library(rules UNITY SOURCES
  axes.cpp dataset.cpp dialect_table.cpp dialect_table_untested.cpp dialects.cpp format.cpp
  number.cpp rule.cpp rule_parser.cpp rule_printer.cpp rule_values.cpp rule_words.cpp settings.cpp
  state.cpp text.cpp unknown_dialect.cpp)
