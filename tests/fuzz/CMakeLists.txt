# The harness stands in for a subject's process, so the oracle's own is never linked.
add_library(fuzz_harness OBJECT formulas.cpp harness.cpp mutator.cpp)
target_link_libraries(fuzz_harness PUBLIC truestep::oracle fmt::fmt nlohmann_json::nlohmann_json)
if(TRUESTEP_FUZZ)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_harness)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
