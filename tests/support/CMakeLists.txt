gridlens_module(test_support gridlens_record gridlens_platform $<TARGET_NAME_IF_EXISTS:gridlens_compile> GTest::gmock)
target_compile_definitions(gridlens_test_support PRIVATE GRIDLENS_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                                                         GRIDLENS_BUILD_FOLDER="${PROJECT_BINARY_DIR}")
