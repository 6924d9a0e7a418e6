find_package(ZLIB REQUIRED)
gridlens_module(native gridlens_device gridlens_timing gridlens_scene_file gridlens_guess)
target_link_libraries(gridlens_native PRIVATE ZLIB::ZLIB)
