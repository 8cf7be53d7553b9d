truestep_library(rules UNITY SOURCES
  axes.cpp codec.cpp dataset.cpp dialect_table.cpp dialect_table_others.cpp
  dialect_table_quantised.cpp dialect_table_untested.cpp
  dialects.cpp format.cpp library.cpp library_arguments.cpp number.cpp rule.cpp rule_keys.cpp
  rule_parser.cpp
  rule_printer.cpp rule_to_solve.cpp rule_values.cpp rule_words.cpp settings.cpp shapes.cpp state.cpp
  schedule_lines.cpp surroundings.cpp text.cpp unknown_dialect.cpp
  constructors.cpp idiom_patterns.cpp idioms.cpp pasted_call.cpp pasted_groups.cpp pasted_name.cpp
  pasted_old_keras.cpp python_text.cpp
  formula/analysis.cpp formula/axes_formula.cpp formula/checker.cpp formula/cursor.cpp
  formula/declarations.cpp formula/formula.cpp formula/graph.cpp formula/grid.cpp formula/kinds.cpp
  formula/objective.cpp formula/parser.cpp formula/printer.cpp formula/specialization.cpp)
target_compile_options(truestep_rules PRIVATE $<$<CONFIG:Release>:-O2>)

# The library's files, compiled in.
file(GLOB library_files CONFIGURE_DEPENDS library/*.rule library/*.txt)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/library_files.cpp)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/library -DOUTPUT=${embedded}
    -P ${PROJECT_SOURCE_DIR}/cmake/embed_library.cmake
  DEPENDS ${library_files} ${PROJECT_SOURCE_DIR}/cmake/embed_library.cmake)
target_sources(truestep_rules PRIVATE ${embedded})
set_source_files_properties(${embedded} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
