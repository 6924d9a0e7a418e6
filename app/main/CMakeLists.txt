add_executable(gridlens main.cpp)
target_link_libraries(gridlens PRIVATE gridlens_cli gridlens_ui)
