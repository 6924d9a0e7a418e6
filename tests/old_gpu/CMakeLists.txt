# These tests are linked with a fake libcuda.so.1, which Gridlens then finds in place of a real driver.
# Every function that Gridlens looks up exists in it, and fails unless driver/fake_driver.cpp defines it.
set(header ${PROJECT_SOURCE_DIR}/gpu/device/driver_loader.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} text)
string(REGEX MATCHALL ", cu[A-Za-z0-9]+\\)" names "${text}")
list(TRANSFORM names REPLACE ", (.*)\\)" "FAILING(\\1)")
list(REMOVE_DUPLICATES names)
list(JOIN names "\n" functions)
file(CONFIGURE OUTPUT embedded/failing_functions.cpp @ONLY CONTENT [[
#include <cuda.h>
#define QUOTED(name) #name
#define FAILING(name) \
    __attribute__((weak)) CUresult failing_##name() asm(QUOTED(name)); \
    CUresult failing_##name() { return CUDA_ERROR_NOT_SUPPORTED; }
@functions@
]])
add_library(fake_driver SHARED driver/fake_driver.cpp ${CMAKE_CURRENT_BINARY_DIR}/embedded/failing_functions.cpp)
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_include_directories(fake_driver PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(fake_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

gridlens_tests(old_gpu gridlens_cli fake_driver)
