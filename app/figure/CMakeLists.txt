find_package(Freetype REQUIRED)
find_package(ZLIB REQUIRED)
# Found by hand: Cairo's pkg-config file asks for X11 development packages that figures do not need.
find_path(CAIRO_INCLUDE_DIR cairo.h PATH_SUFFIXES cairo REQUIRED)
find_library(CAIRO_LIBRARY cairo REQUIRED)

gridlens_module(figure gridlens_platform gridlens_native gridlens_course)
target_include_directories(gridlens_figure SYSTEM PUBLIC ${CAIRO_INCLUDE_DIR})
target_link_libraries(gridlens_figure PUBLIC ${CAIRO_LIBRARY} ZLIB::ZLIB PRIVATE Freetype::Freetype)
