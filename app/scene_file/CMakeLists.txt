find_package(PNG REQUIRED)
find_package(libjpeg-turbo 3 REQUIRED)
gridlens_module(scene_file gridlens_platform gridlens_compile gridlens_scene gridlens_figure_file)
target_link_libraries(gridlens_scene_file PRIVATE PNG::PNG libjpeg-turbo::turbojpeg)
