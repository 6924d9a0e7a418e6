gridlens_module(launch gridlens_base)
