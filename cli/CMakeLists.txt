add_executable(truestep_cli
  check_command.cpp claims_command.cpp compare_commands.cpp figure_files.cpp main.cpp output_files.cpp
  probe_command.cpp progress.cpp refute_command.cpp report_files.cpp reproduce_command.cpp
  rules_command.cpp solve_command.cpp subjects.cpp vectors_command.cpp)
add_executable(truestep::cli ALIAS truestep_cli)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(truestep_cli PROPERTIES ${truestep_unity} UNITY_BUILD_BATCH_SIZE 0
  OUTPUT_NAME truestep EXPORT_NAME cli RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
truestep_expose_headers(truestep_cli PRIVATE)
target_compile_definitions(truestep_cli PRIVATE
  TRUESTEP_VERSION="${PROJECT_VERSION}" TRUESTEP_CPU=$<BOOL:${TRUESTEP_CPU}>)
target_compile_options(truestep_cli PRIVATE $<$<CONFIG:Release>:-O1>) # nothing here is hot
target_link_libraries(truestep_cli PRIVATE
  truestep::properties truestep::fast CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
install(TARGETS truestep_cli EXPORT truestep_shared)
