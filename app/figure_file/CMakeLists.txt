find_package(GIF REQUIRED)
find_package(PNG REQUIRED)
gridlens_module(figure_file gridlens_capture_format gridlens_scene)
target_link_libraries(gridlens_figure_file PRIVATE GIF::GIF PNG::PNG)
