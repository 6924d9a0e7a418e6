add_subdirectory(targets)
gridlens_tests(fuzz gridlens_fuzz_targets gridlens_cli gridlens_editor)

# `./run fuzz` builds and runs this. libFuzzer comes with Clang.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(gridlens_fuzzer EXCLUDE_FROM_ALL fuzzer/main.cpp)
  target_link_libraries(gridlens_fuzzer PRIVATE gridlens_fuzz_targets -fsanitize=fuzzer)
endif()
