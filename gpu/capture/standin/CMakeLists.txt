# The errors' names and texts are taken from the toolkit's own runtime, which gives them without a driver.
add_executable(gridlens_list_errors errors/main.cpp)
target_link_libraries(gridlens_list_errors PRIVATE CUDA::cudart)
set_target_properties(gridlens_list_errors PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(errors ${CMAKE_CURRENT_BINARY_DIR}/error_table.cpp)
add_custom_command(OUTPUT ${errors} COMMAND gridlens_list_errors ${errors} DEPENDS gridlens_list_errors VERBATIM)
set_source_files_properties(${errors} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(gridlens_error_table STATIC ${errors})
target_include_directories(gridlens_error_table PRIVATE ${PROJECT_SOURCE_DIR})

# What users' programs are linked with. It needs only the C library, so it suits any host compiler.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gridlens_standin STATIC ${sources} ${errors})
gridlens_compile_as_one(gridlens_standin)
add_dependencies(gridlens_standin gridlens_error_table)
target_include_directories(gridlens_standin PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(gridlens_standin SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(gridlens_standin PRIVATE -g0 -fno-exceptions -fno-sanitize=all -fno-lto)
set_target_properties(gridlens_standin PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
