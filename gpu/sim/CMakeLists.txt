gridlens_module(sim gridlens_check)
