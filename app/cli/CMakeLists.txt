find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
gridlens_module(cli gridlens_document gridlens_figure)
target_link_libraries(gridlens_cli PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(cli.cpp doctor.cpp PROPERTIES COMPILE_DEFINITIONS GRIDLENS_VERSION="${PROJECT_VERSION}")
# These are mostly library templates, and run once.
set_source_files_properties(cli.cpp PROPERTIES COMPILE_OPTIONS -O0)
