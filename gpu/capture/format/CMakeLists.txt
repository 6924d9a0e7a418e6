find_package(ZLIB REQUIRED)
gridlens_module(capture_format gridlens_model gridlens_source)
target_link_libraries(gridlens_capture_format PRIVATE ZLIB::ZLIB)
