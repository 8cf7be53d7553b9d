truestep_library(io
  SOURCES array.cpp atomic_file.cpp bytes.cpp csv.cpp csv_table.cpp numpy.cpp read_arrays.cpp
    safetensors.cpp
  PUBLIC truestep::rules
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::truestep_zip)
