# `./run bench` builds and runs this. It is no test, so `all` leaves it out.
find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gridlens_bench EXCLUDE_FROM_ALL ${sources})
gridlens_compile_as_one(gridlens_bench)
set_target_properties(gridlens_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_compile_options(gridlens_bench PRIVATE -O2) # it holds baselines
target_link_libraries(gridlens_bench PRIVATE gridlens_probe_client gridlens_ui benchmark::benchmark)
target_compile_definitions(gridlens_bench PRIVATE GRIDLENS_NODE="${node}")
add_dependencies(gridlens_bench gridlens)

gridlens_embed_ptx(gridlens_bench gridlens_baseline_ptx ${CMAKE_CURRENT_SOURCE_DIR}/baseline.cu)
