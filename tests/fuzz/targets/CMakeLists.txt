find_package(ZLIB REQUIRED)
gridlens_module(fuzz_targets gridlens_figure gridlens_native gridlens_test_support ZLIB::ZLIB)
