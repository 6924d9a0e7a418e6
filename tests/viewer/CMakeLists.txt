# A page has no threads, so these tests link gpu/portable, and none of tests/support.
add_executable(viewer_tests viewer_test.cpp)
set_target_properties(viewer_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(viewer_tests PRIVATE gridlens_viewer gridlens_portable GTest::gmock GTest::gtest_main)
gtest_discover_tests(viewer_tests TEST_PREFIX viewer. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
