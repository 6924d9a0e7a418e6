gridlens_module(device gridlens_model ${CMAKE_DL_LIBS})
# Only cuda.h's types are used: the driver itself is loaded at run time.
target_include_directories(gridlens_device SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})

# gridlens_embed_ptx(TARGET SYMBOL FILE): compiles the CUDA file to optimised PTX, and embeds that.
function(gridlens_embed_ptx target symbol source)
  cmake_path(GET source STEM name)
  set(ptx ${CMAKE_CURRENT_BINARY_DIR}/${name}.ptx)
  add_custom_command(
    OUTPUT ${ptx} DEPENDS ${source} DEPFILE ${ptx}.d
    COMMAND ${CMAKE_COMMAND} -E env --unset=NVCC_PREPEND_FLAGS
            ${CUDAToolkit_NVCC_EXECUTABLE} -ccbin ${GRIDLENS_HOST_COMPILER} -std=c++20 -arch=compute_75 -ptx -rdc=true
            --expt-relaxed-constexpr -I${PROJECT_SOURCE_DIR} -MD -MF ${ptx}.d -o ${ptx} ${source}
    VERBATIM)
  target_sources(${target} PRIVATE ${ptx})
  gridlens_embed(${target} ${symbol} ${ptx})
endfunction()

foreach(name hooks summary)
  gridlens_embed_ptx(gridlens_device gridlens_${name}_ptx ${CMAKE_CURRENT_SOURCE_DIR}/kernels/${name}.cu)
endforeach()
