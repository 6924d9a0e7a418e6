find_package(ZLIB REQUIRED)
gridlens_module(figure gridlens_course ZLIB::ZLIB)
