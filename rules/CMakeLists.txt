truestep_library(rules UNITY SOURCES
  axes.cpp dataset.cpp dialect_table.cpp dialect_table_untested.cpp dialects.cpp format.cpp
  number.cpp rule.cpp rule_parser.cpp rule_printer.cpp rule_values.cpp rule_words.cpp settings.cpp
  state.cpp text.cpp unknown_dialect.cpp
  formula/analysis.cpp formula/axes_formula.cpp formula/checker.cpp formula/cursor.cpp
  formula/declarations.cpp formula/formula.cpp formula/graph.cpp formula/grid.cpp formula/kinds.cpp
  formula/parser.cpp formula/printer.cpp formula/specialization.cpp)
target_compile_options(truestep_rules PRIVATE $<$<CONFIG:Release>:-O2>)
