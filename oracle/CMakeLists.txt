truestep_library(oracle
  SOURCES envelope/block.cpp envelope/budgets.cpp envelope/scalar_envelope.cpp
    bind_trace.cpp check.cpp chunk_run.cpp chunks.cpp continuity.cpp diagnosis.cpp formats.cpp
    hazards.cpp judge.cpp overview.cpp record.cpp report_json.cpp report_text.cpp rivals.cpp
    run_envelope.cpp siblings.cpp tensor_model.cpp trace.cpp
  PUBLIC truestep::reference truestep::io
  PRIVATE fmt::fmt hwy::hwy nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
