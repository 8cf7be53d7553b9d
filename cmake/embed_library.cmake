# Writes the files of FOLDER to OUTPUT, as the definitions that rules/library_files.h declares.
file(GLOB paths ${FOLDER}/*.rule)
set(texts "")
foreach(path ${paths})
  file(READ ${path} text)
  string(APPEND texts "R\"rule(${text})rule\",\n")
endforeach()
file(READ ${FOLDER}/not-modelled.txt reasons)
file(READ ${FOLDER}/constructors.txt calls)
file(WRITE ${OUTPUT} "#include \"truestep/rules/library_files.h\"
std::vector<std::string_view> truestep::library_files() { return {${texts}}; }
std::string_view truestep::not_modelled_file() { return R\"rule(${reasons})rule\"; }
std::string_view truestep::constructors_file() { return R\"rule(${calls})rule\"; }
")
