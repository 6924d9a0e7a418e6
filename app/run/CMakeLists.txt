gridlens_module(run gridlens_explain gridlens_measure gridlens_resources gridlens_scene)

file(GLOB lessons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/lessons/*.toml)
set(pack ${CMAKE_CURRENT_BINARY_DIR}/lessons.ptx)
set(gpus ${PROJECT_SOURCE_DIR}/assets/gpus.toml)
add_custom_command(OUTPUT ${pack} COMMENT "Compiling the lessons' kernels" VERBATIM
                   COMMAND gridlens_precompile ${pack} ${CMAKE_CURRENT_BINARY_DIR}/cache ${gpus} ${lessons}
                   DEPENDS gridlens_precompile ${gpus} ${lessons})
gridlens_embed(gridlens_run gridlens_lesson_ptx ${pack})
