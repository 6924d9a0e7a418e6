# These tests link only the core and gpu/portable. `./run core` builds them where nothing else is configured.
add_executable(core_tests lessons_test.cpp)
set_target_properties(core_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(core_tests PRIVATE gridlens_figure gridlens_guess gridlens_portable GTest::gtest_main)
gtest_discover_tests(core_tests TEST_PREFIX core. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)

foreach(folder ${core_folders} gpu/portable)
  get_directory_property(targets DIRECTORY ${PROJECT_SOURCE_DIR}/${folder} BUILDSYSTEM_TARGETS)
  list(TRANSFORM targets REPLACE ".+" "$<TARGET_FILE:\\0>")
  list(APPEND libraries ${targets})
endforeach()
add_test(NAME core.CallsNoSystem COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/calls-no-system ${CMAKE_NM} ${libraries})
