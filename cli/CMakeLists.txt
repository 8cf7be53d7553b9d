# truestep_cli_<name>: a part of the command, compiled once for all the programs below.
function(truestep_command_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;NEEDS")
  set(target truestep_cli_${name})
  add_library(${target} OBJECT ${arg_SOURCES})
  set_target_properties(${target} PROPERTIES ${truestep_unity} UNITY_BUILD_BATCH_SIZE 0)
  truestep_expose_headers(${target} PRIVATE)
  # Every part sees the structs that hold the other parts' arguments.
  target_include_directories(${target} PRIVATE
    $<TARGET_PROPERTY:truestep_solving,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>) # nothing here is hot
  target_link_libraries(${target} PRIVATE
    ${arg_NEEDS} truestep::oracle fmt::fmt nlohmann_json::nlohmann_json)
endfunction()

truestep_command_part(checks NEEDS CLI11::CLI11 SOURCES
  check_command.cpp compare_commands.cpp help.cpp main.cpp output_files.cpp
  probe_command.cpp progress.cpp report_files.cpp
  rules_command.cpp subjects.cpp vectors_command.cpp)
truestep_command_part(kernels NEEDS truestep::fast SOURCES kernels.cpp)
truestep_command_part(solve NEEDS truestep::reference SOURCES figure_files.cpp solve_command.cpp)
truestep_command_part(theorems NEEDS truestep::properties SOURCES
  claims_command.cpp refute_command.cpp reproduce_command.cpp)
truestep_command_part(absent SOURCES absent.cpp)
target_compile_definitions(truestep_cli_checks PRIVATE TRUESTEP_VERSION="${PROJECT_VERSION}")
target_compile_definitions(truestep_cli_kernels PRIVATE TRUESTEP_CPU=$<BOOL:${TRUESTEP_CPU}>)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "${truestep_fewer_checks}")

add_executable(truestep_cli)
add_executable(truestep::cli ALIAS truestep_cli)
target_link_libraries(truestep_cli PRIVATE
  truestep_cli_checks truestep_cli_kernels truestep_cli_solve truestep_cli_theorems)
set_target_properties(truestep_cli PROPERTIES
  OUTPUT_NAME truestep EXPORT_NAME cli RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS truestep_cli EXPORT truestep_shared)

# The same command without its later parts, which ./run builds where that will do.
function(truestep_partial_command name)
  add_executable(truestep_up_to_${name} EXCLUDE_FROM_ALL)
  target_link_libraries(truestep_up_to_${name} PRIVATE ${ARGN} truestep_cli_absent)
endfunction()
truestep_partial_command(checks truestep_cli_checks)
truestep_partial_command(kernels truestep_cli_checks truestep_cli_kernels)
truestep_partial_command(solve
  truestep_cli_checks truestep_cli_kernels truestep_cli_solve truestep_solving)
