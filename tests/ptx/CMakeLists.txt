gridlens_tests(ptx gridlens_compile)
