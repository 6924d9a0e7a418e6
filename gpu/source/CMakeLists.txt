gridlens_module(source gridlens_base)
