gridlens_module(model gridlens_findings)
# For cuda_occupancy.h, which is a header alone.
target_include_directories(gridlens_model SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
