gridlens_tests(figure gridlens_cairo)
