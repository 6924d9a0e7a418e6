gridlens_tests(record gridlens_record)
target_include_directories(record_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
