# The hot code, and what it needs.
set(lanes envelope/block.cpp envelope/single_lanes.cpp)
set(stepping envelope/bias.cpp envelope/budgets.cpp envelope/codes.cpp envelope/elementary.cpp
  envelope/iteration.cpp envelope/iteration_by_entries.cpp envelope/iteration_by_norm.cpp
  envelope/scalar_envelope.cpp envelope/step_model.cpp envelope/stores.cpp envelope/tile.cpp)
set(judging judge/chunk_run.cpp judge/continuity.cpp judge/dense_matrices.cpp judge/judge.cpp
  judge/quantised_state.cpp judge/reductions.cpp
  judge/run_envelope.cpp judge/tally.cpp judge/tensor_model.cpp trace/chunks.cpp trace/coded_state.cpp trace/formats.cpp
  trace/trace.cpp)
set(checking check.cpp record.cpp judge/assess.cpp judge/excerpt.cpp trace/array_pool.cpp
  trace/bind_settings.cpp trace/bind_trace.cpp
  trace/layout.cpp trace/printed.cpp variants/rivals.cpp variants/siblings.cpp)
set(witnessing witness/basis.cpp witness/certificate.cpp witness/enclosed.cpp witness/replay.cpp)
set(mutating variants/equivalence.cpp variants/mutations.cpp variants/slips.cpp
  variants/slips_of_names.cpp variants/slips_of_operators.cpp variants/slips_of_terms.cpp)
set(reporting report/allowance.cpp report/codec_hazards.cpp report/error_plot.cpp
  report/error_size.cpp report/hazards.cpp report/overview.cpp report/saved_case.cpp
  report/verdict.cpp)
set(presenting report/equations.cpp report/glossary.cpp report/html.cpp report/json.cpp
  report/junit.cpp report/rows.cpp report/summary.cpp report/text.cpp)
set(diagnosis diagnosis/diagnosis.cpp diagnosis/evidence.cpp diagnosis/pattern.cpp
  diagnosis/search.cpp diagnosis/symptoms.cpp diagnosis/undeclared.cpp diagnosis/widening.cpp)
set(catalogue diagnosis/free_number.cpp diagnosis/other_rules.cpp diagnosis/wrong_codec.cpp
  diagnosis/wrong_counters.cpp diagnosis/wrong_iteration.cpp
  diagnosis/wrong_gradients.cpp diagnosis/wrong_lines.cpp diagnosis/wrong_schedule.cpp
  diagnosis/wrong_settings.cpp diagnosis/wrong_state.cpp)
set(probing probe/families_of_events.cpp probe/families_of_numbers.cpp probe/families_of_tensors.cpp
  probe/families_of_options.cpp probe/followed_options.cpp probe/run_families.cpp
  probe/family_of_blocks.cpp probe/family_of_branches.cpp probe/family_of_long_runs.cpp
  probe/family_of_matrices.cpp probe/patterns.cpp probe/shapes.cpp probe/found_profile.cpp
  probe/inputs.cpp probe/run_script.cpp probe/probe.cpp probe/runs.cpp probe/explain.cpp probe/controls.cpp
  probe/known_failures.cpp probe/deciding_course.cpp)
set(comparing compare/diff.cpp compare/diff_formulas.cpp compare/diff_lines.cpp
  compare/diff_reports.cpp compare/diff_surroundings.cpp compare/inner_rule.cpp compare/code.cpp
  compare/code_arguments.cpp compare/code_keras.cpp compare/code_torch.cpp
  compare/coupled_decay.cpp compare/sample_run.cpp compare/translate.cpp
  vectors.cpp)
set(identifying compare/candidate.cpp compare/confirmation.cpp compare/deep_search.cpp
  compare/evidence.cpp compare/identify_reports.cpp
  compare/identify_subject.cpp compare/identify_trace.cpp compare/identifying_runs.cpp
  compare/matches.cpp compare/named_schedule.cpp compare/ranking.cpp compare/search.cpp
  variants/fit.cpp variants/lr_fit.cpp)
set(subjects subjects/callback.cpp subjects/placed_array.cpp
  subjects/process.cpp subjects/protocol.cpp subjects/serve.cpp)

add_library(truestep_oracle_loops OBJECT ${lanes} ${stepping} ${judging})
truestep_expose_headers(truestep_oracle_loops PRIVATE)
target_link_libraries(truestep_oracle_loops PRIVATE
  truestep::exact truestep::io fmt::fmt hwy::hwy OpenMP::OpenMP_CXX)
if(NOT CMAKE_EXPORT_COMPILE_COMMANDS) # the linter and the mutants take these files one at a time
  set_target_properties(truestep_oracle_loops PROPERTIES ${truestep_unity} UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${stepping} PROPERTIES UNITY_GROUP stepping)
  set_source_files_properties(${judging} PROPERTIES UNITY_GROUP judging)
endif()

truestep_library(oracle
  SOURCES $<TARGET_OBJECTS:truestep_oracle_loops> ${checking} ${witnessing} ${mutating} ${reporting}
    ${presenting} ${diagnosis} ${catalogue} ${probing} ${comparing} ${identifying} ${subjects}
    witness/enclosed_step.cpp # the envelope's source again, so it can share no headers
    subjects/child.cpp # in an object of its own, which the fuzzer replaces
  PUBLIC truestep::exact truestep::io
  PRIVATE fmt::fmt hwy::hwy nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX truestep::mpfi
    ${CMAKE_DL_LIBS})

# The rest is mostly words and bookkeeping, and spends its compile time in the same headers.
set_target_properties(truestep_oracle PROPERTIES ${truestep_unity} UNITY_BUILD_MODE GROUP)
foreach(group checking witnessing mutating reporting presenting diagnosis catalogue probing comparing
    identifying subjects)
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
target_compile_options(truestep_oracle PRIVATE $<$<CONFIG:Release>:-O1>)

# libtruestep: the C functions, and nothing else.
add_library(truestep_c SHARED probe/c_api.cpp)
add_library(truestep::c ALIAS truestep_c)
set_target_properties(truestep_c PROPERTIES OUTPUT_NAME truestep EXPORT_NAME c SOVERSION 1)
truestep_expose_headers(truestep_c PUBLIC)
target_compile_options(truestep_c PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(truestep_c PRIVATE truestep::oracle nlohmann_json::nlohmann_json)
target_link_options(truestep_c PRIVATE "${truestep_only_c_functions}")
install(TARGETS truestep_c EXPORT truestep_shared INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
