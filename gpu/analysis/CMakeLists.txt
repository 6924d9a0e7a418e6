gridlens_module(analysis gridlens_record)
# For cuda_occupancy.h, which is a header alone.
target_include_directories(gridlens_analysis SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
