gridlens_module(flow gridlens_sim)
