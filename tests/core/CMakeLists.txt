gridlens_tests(core gridlens_core)
