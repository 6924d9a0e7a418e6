gridlens_module(measure gridlens_sim)
