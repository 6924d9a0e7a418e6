add_test(NAME install.PackageModes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package-modes ${PROJECT_SOURCE_DIR})
if(GRIDLENS_PIXI)
  add_test(NAME install.StandsAlone
           COMMAND ${PROJECT_SOURCE_DIR}/tests/window/with-display "${GRIDLENS_DISPLAY_PREFIX}"
                   ${CMAKE_CURRENT_SOURCE_DIR}/stands-alone ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR})
  set_tests_properties(install.StandsAlone PROPERTIES TIMEOUT 600 COST 30)
endif()
