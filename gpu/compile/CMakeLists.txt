gridlens_module(compile gridlens_platform gridlens_ptx gridlens_source)
target_compile_definitions(gridlens_compile PRIVATE
  "GRIDLENS_BUILD_NVCC=\"${CUDAToolkit_NVCC_EXECUTABLE}\";GRIDLENS_BUILD_HOST_COMPILER=\"${GRIDLENS_HOST_COMPILER}\"")
