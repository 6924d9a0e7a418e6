gridlens_tests(layers gridlens_platform)
list(JOIN core_folders " " core)
target_compile_definitions(layers_tests PRIVATE GRIDLENS_CORE_FOLDERS="${core}")
