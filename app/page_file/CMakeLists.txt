find_package(ZLIB REQUIRED)
gridlens_module(page_file gridlens_page gridlens_figure gridlens_native)
target_link_libraries(gridlens_page_file PRIVATE ZLIB::ZLIB)
