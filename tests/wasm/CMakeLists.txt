add_subdirectory(probe)
gridlens_tests(wasm gridlens_probe_client gridlens_page_file)
target_sources(wasm_tests PRIVATE probe/transcript.cpp)
