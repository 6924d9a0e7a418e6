find_package(nlohmann_json REQUIRED)
gridlens_tests(app gridlens_cli gridlens_editor nlohmann_json::nlohmann_json)
