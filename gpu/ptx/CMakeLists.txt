gridlens_module(ptx gridlens_core)
