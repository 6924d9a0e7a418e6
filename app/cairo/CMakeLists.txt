find_package(Fontconfig REQUIRED)
find_package(Freetype REQUIRED)
# Found by hand: Cairo's pkg-config file asks for X11 development packages that figures do not need.
find_path(CAIRO_INCLUDE_DIR cairo.h PATH_SUFFIXES cairo REQUIRED)
find_library(CAIRO_LIBRARY cairo REQUIRED)

gridlens_module(cairo gridlens_platform gridlens_native gridlens_figure gridlens_figure_file)
target_include_directories(gridlens_cairo SYSTEM PUBLIC ${CAIRO_INCLUDE_DIR})
target_link_libraries(gridlens_cairo PUBLIC ${CAIRO_LIBRARY} PRIVATE Fontconfig::Fontconfig Freetype::Freetype)
