gridlens_tests(check gridlens_check)
