if(EMSCRIPTEN) # There is no GoogleTest for it, so native tests question a program.
  add_subdirectory(wasm/probe)
  return()
endif()

find_package(GTest REQUIRED)
include(GoogleTest)

# gridlens_tests(NAME LIBRARY...): this folder's .cpp files as the program NAME_tests. Each of its tests gets the
# `test_properties` that the folder sets.
function(gridlens_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  gridlens_compile_as_one(${name}_tests)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(${name}_tests PRIVATE gridlens_test_support GTest::gtest_main ${ARGN})
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 600 ${test_properties})
endfunction()

# Tests spend their time in the product's code, so they are built for a quick compile.
add_compile_options(-O0)

if(GRIDLENS_CORE_ONLY)
  add_subdirectory(core)
  return()
endif()

set(node ${GRIDLENS_TOOLS}/.pixi/envs/web/bin/node)

add_subdirectory(support)
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  if(NOT folder MATCHES "/support$")
    add_subdirectory(${folder})
  endif()
endforeach()
