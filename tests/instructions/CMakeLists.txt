gridlens_tests(instructions gridlens_device gridlens_probe_client)

# compile_kernels(NAME ARCHITECTURE [OPTION...]): the PTX of tests/data/device_code/NAME.cu, as NAME_ARCHITECTURE_ptx.
function(compile_kernels name architecture)
  set(source ${PROJECT_SOURCE_DIR}/tests/data/device_code/${name}.cu)
  set(ptx ${CMAKE_CURRENT_BINARY_DIR}/${name}_${architecture}.ptx)
  add_custom_command(
    OUTPUT ${ptx} DEPENDS ${source} ${PROJECT_SOURCE_DIR}/tests/data/device_code/common.h
    COMMAND ${CMAKE_COMMAND} -E env --unset=NVCC_PREPEND_FLAGS
            ${CUDAToolkit_NVCC_EXECUTABLE} -ccbin ${GRIDLENS_HOST_COMPILER} -std=c++17 -w -G -ptx
            -arch=compute_${architecture} ${ARGN} -o ${ptx} ${source}
    VERBATIM)
  target_sources(instructions_tests PRIVATE ${ptx})
  gridlens_embed(instructions_tests ${name}_${architecture}_ptx ${ptx})
endfunction()

compile_kernels(maths 75)
compile_kernels(language 75)
compile_kernels(halves 75)
compile_kernels(halves 90)
compile_kernels(together 75)
compile_kernels(together 90)
compile_kernels(refused 90 -rdc=true)
