find_package(ZLIB REQUIRED)
gridlens_module(scene gridlens_source gridlens_capture_format)
target_link_libraries(gridlens_scene PRIVATE tomlplusplus::tomlplusplus ZLIB::ZLIB)
