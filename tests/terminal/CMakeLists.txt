gridlens_tests(terminal gridlens_cli)
