find_package(nlohmann_json REQUIRED)
gridlens_tests(files gridlens_cli nlohmann_json::nlohmann_json)
