find_package(nlohmann_json REQUIRED)
gridlens_tests(grading gridlens_cli nlohmann_json::nlohmann_json)
