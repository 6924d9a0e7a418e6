find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
gridlens_module(cli gridlens_document gridlens_figure)
target_link_libraries(gridlens_cli PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(gridlens_cli PRIVATE GRIDLENS_VERSION="${PROJECT_VERSION}")
# It is mostly library templates, and runs once.
target_compile_options(gridlens_cli PRIVATE -O0)
