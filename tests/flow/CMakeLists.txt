gridlens_tests(flow gridlens_flow)
