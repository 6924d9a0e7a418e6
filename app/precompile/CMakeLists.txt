add_executable(gridlens_precompile main.cpp)
target_link_libraries(gridlens_precompile PRIVATE gridlens_compile gridlens_scene)
set_target_properties(gridlens_precompile PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB lessons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/lessons/*.toml)
set(gpus ${PROJECT_SOURCE_DIR}/assets/gpus.toml)
add_custom_command(OUTPUT ${GRIDLENS_LESSON_PACK} COMMENT "Compiling the lessons' kernels" VERBATIM
                   COMMAND gridlens_precompile ${GRIDLENS_LESSON_PACK} ${CMAKE_CURRENT_BINARY_DIR}/cache ${gpus} ${lessons}
                   DEPENDS gridlens_precompile ${gpus} ${lessons})
add_custom_target(gridlens_lesson_pack DEPENDS ${GRIDLENS_LESSON_PACK})
add_dependencies(gridlens_run gridlens_lesson_pack)
