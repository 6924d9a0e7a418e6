gridlens_tests(sim gridlens_sim)
