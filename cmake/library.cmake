include(GNUInstallDirs)

# Gives `target` an include path on which only the calling folder appears, as truestep/<folder>.
# Another folder's headers are found only by linking its target, so a wrong import cannot compile.
function(truestep_expose_headers target visibility)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(root ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${root}/truestep)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/truestep/${folder} SYMBOLIC)
  target_include_directories(${target} ${visibility} $<BUILD_INTERFACE:${root}>)
endfunction()

set(truestep_only_c_functions "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/c_functions.map")
if(APPLE)
  set(truestep_only_c_functions "LINKER:-exported_symbol,_truestep_*")
endif()

# How a unity file tells clang-tidy that it means to include sources.
set(truestep_unity UNITY_BUILD ON
  UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")

# The static library truestep::<name>, with the calling folder's headers. With UNITY it is compiled
# in groups, but linted file by file, since clang's analyzer skips what a group includes.
function(truestep_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "UNITY" "" "SOURCES;PUBLIC;PRIVATE")
  set(target truestep_${name})
  add_library(${target} STATIC ${arg_SOURCES})
  add_library(truestep::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  truestep_expose_headers(${target} PUBLIC)
  if(arg_UNITY)
    set_target_properties(${target} PROPERTIES ${truestep_unity} EXPORT_COMPILE_COMMANDS OFF)
    add_library(${target}_for_lint OBJECT EXCLUDE_FROM_ALL ${arg_SOURCES})
    target_link_libraries(${target}_for_lint PRIVATE ${target} ${arg_PRIVATE})
  endif()
  set(part all)
  if(name MATCHES "^(rules|fast|cuda)$")
    set(part fast)
  endif()
  install(TARGETS ${target} EXPORT truestep_${part}
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/truestep
    FILES_MATCHING PATTERN "*.h" PATTERN "*.cuh")
endfunction()
