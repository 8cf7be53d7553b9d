# The oracle's parsers are compiled again, since the harness stands in for a subject's process.
set(oracle ${PROJECT_SOURCE_DIR}/oracle)
add_library(fuzz_harness OBJECT harness.cpp mutator.cpp)
target_link_libraries(fuzz_harness PUBLIC truestep::io fmt::fmt nlohmann_json::nlohmann_json)
target_include_directories(fuzz_harness PUBLIC ${PROJECT_BINARY_DIR}/include/oracle)
if(TRUESTEP_FUZZ)
  add_executable(fuzz ${oracle}/bind_trace.cpp ${oracle}/trace.cpp ${oracle}/subjects/process.cpp
    ${oracle}/subjects/protocol.cpp)
  target_link_libraries(fuzz PRIVATE fuzz_harness)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
