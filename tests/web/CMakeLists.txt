# Each file drives pages in a headless browser, and is one test.
file(GLOB scripts CONFIGURE_DEPENDS *.test.ts)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME web.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-browser ${node} $<TARGET_FILE:gridlens> ${script})
  set_tests_properties(web.${name} PROPERTIES TIMEOUT 900 COST 100 SKIP_RETURN_CODE 77)
endforeach()
