find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
gridlens_tests(page_file gridlens_cli nlohmann_json::nlohmann_json ZLIB::ZLIB)
