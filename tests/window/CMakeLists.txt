# These need a screen, so each suite runs under a private Xvfb.
set(GRIDLENS_DISPLAY_PREFIX "" CACHE PATH "Where Xvfb, Mesa and xdotool are installed; empty for the system's")
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(window_tests ${sources})
gridlens_compile_as_one(window_tests)
set_target_properties(window_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(window_tests PRIVATE gridlens_test_support GTest::gtest_main gridlens_ui)
target_compile_definitions(window_tests PRIVATE GRIDLENS_PROGRAM="$<TARGET_FILE:gridlens>" GRIDLENS_XCLIP="${GRIDLENS_XCLIP}")
add_dependencies(window_tests gridlens)
foreach(suite Shaders Window Class Editor Lesson Panels Reset Unsaved Guesses Walk Folds)
  add_test(NAME window.${suite} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-display "${GRIDLENS_DISPLAY_PREFIX}"
                                        $<TARGET_FILE:window_tests> --gtest_filter=${suite}.*)
  set_tests_properties(window.${suite} PROPERTIES TIMEOUT 900)
endforeach()

# Under another name, Mesa's software GL is taken for a graphics card's, so the shaders draw the window.
add_test(NAME window.WindowWithShaders COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-display "${GRIDLENS_DISPLAY_PREFIX}"
                                               $<TARGET_FILE:window_tests> --gtest_filter=Window.*)
set_tests_properties(window.WindowWithShaders PROPERTIES TIMEOUT 900 ENVIRONMENT force_gl_renderer=Renamed)
