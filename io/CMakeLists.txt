truestep_library(io UNITY
  SOURCES array.cpp atomic_file.cpp bytes.cpp contours.cpp csv.cpp csv_grid.cpp csv_table.cpp escape.cpp
    figure_csv.cpp figure_svg.cpp heat_map.cpp junit.cpp libsvm.cpp npy_header.cpp numpy.cpp
    plot_axis.cpp printed_number.cpp printing.cpp read_arrays.cpp safetensors.cpp svg_page.cpp
    gradient_file.cpp svg_panels.cpp text_lines.cpp transpose.cpp torch_file.cpp zip_archive.cpp
  PUBLIC truestep::rules
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json PkgConfig::truestep_zip)
