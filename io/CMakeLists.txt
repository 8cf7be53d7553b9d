truestep_library(io UNITY
  SOURCES array.cpp atomic_file.cpp bytes.cpp figures/contours.cpp arrays/csv.cpp
    arrays/csv_grid.cpp text/csv_table.cpp text/escape.cpp figures/figure_csv.cpp
    figures/figure_svg.cpp figures/heat_map.cpp text/junit.cpp arrays/libsvm.cpp
    arrays/npy_header.cpp arrays/numpy.cpp figures/plot_axis.cpp text/printed_number.cpp
    text/printing.cpp arrays/read_arrays.cpp safetensors.cpp figures/svg_page.cpp
    arrays/gradient_file.cpp figures/svg_panels.cpp text/text_lines.cpp arrays/transpose.cpp
    arrays/torch_file.cpp arrays/zip_archive.cpp
  PUBLIC truestep::rules
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json PkgConfig::truestep_zip)
