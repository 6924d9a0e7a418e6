gridlens_module(compile gridlens_ptx)
set_source_files_properties(nvcc.cpp PROPERTIES COMPILE_DEFINITIONS
  "GRIDLENS_BUILD_NVCC=\"${CUDAToolkit_NVCC_EXECUTABLE}\";GRIDLENS_BUILD_HOST_COMPILER=\"${CMAKE_CXX_COMPILER}\"")
