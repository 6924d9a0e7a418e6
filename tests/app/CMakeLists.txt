find_package(nlohmann_json REQUIRED)
gridlens_tests(app gridlens_cli nlohmann_json::nlohmann_json)
